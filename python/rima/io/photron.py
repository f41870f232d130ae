"""Photron's `.mraw`, and the `.cih` (text) or `.cihx` (XML) header that describes it."""

from __future__ import annotations

import math
import re
from functools import partial
from pathlib import Path

import numpy as np

from rima.io.blocks import Frames
from rima.io.errors import read_header_bytes, reading
from rima.io.limits import check_frame_count, check_frame_size
from rima.io.raw import Layout, RawVideo, check_length
from rima.io.unpacking import twelve_bits
from rima.io.video import Video

# The only fields that are read, by their names in a `.cih` and their places in a `.cihx`.
_FIELDS = {
    "Record Rate(fps)": "recordInfo/recordRate",
    "Save Step": "frameInfo/skipFrame",
    "Total Frame": "frameInfo/totalFrame",
    "Image Width": "imageDataInfo/resolution/width",
    "Image Height": "imageDataInfo/resolution/height",
    "Color Bit": "imageDataInfo/colorInfo/bit",
    "EffectiveBit Depth": "imageDataInfo/effectiveBit/depth",
    "EffectiveBit Side": "imageDataInfo/effectiveBit/side",
    "File Format": "imageFileInfo/fileFormat",
}
# Bits a pixel -> bits a sample, and the channels.
_PIXELS = {8: (8, ()), 12: (12, ()), 16: (16, ()), 24: (8, (3,)), 36: (12, (3,)), 48: (16, (3,))}


class Header:
    """A header's fields. Each is checked when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path):
            data = read_header_bytes(path)
            self._values = _parse_xml(data) if b"<cih" in data else _parse_text(data)
            if not self._values:
                raise ValueError("is not a Photron header: it has none of the fields of one")

    def has(self, name: str) -> bool:
        """Whether the field is there."""
        return name in self._values

    def word(self, name: str) -> str:
        """The field in lower case; empty if it is not there."""
        return self._values.get(name, "").lower()

    def number(self, name: str, default: int | None = None) -> float:
        """A positive number. No camera writes 4,000 or 4.000, and either could mean two things."""
        if default is not None and not self.has(name):
            return default
        with reading(self.path):
            if not self.has(name):
                raise ValueError(f"the field '{name}' is missing")
            text = self._values[name]
            plain = re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,12})?", text)
            if not plain or re.fullmatch(r"[0-9]{1,2}\.[0-9]{3}", text) or not float(text):
                raise ValueError(f"'{name}' must be a plain number above 0, not {text[:20]!r}")
            return float(text)

    def count(self, name: str, default: int | None = None) -> int:
        """A positive whole number."""
        number = self.number(name, default)
        with reading(self.path):
            if number % 1:
                raise ValueError(f"'{name}' must be a whole number, not {number}")
        return int(number)

    def check_against(self, video: Video) -> None:
        """Refuse an export that is shorter than the header written with it says."""
        saved_as = self.word("File Format")
        if saved_as and self.has("Total Frame"):
            is_pictures = saved_as.startswith(("bmp", "tif", "png", "jp")) and video.path.is_dir()
            if is_pictures or video.path.suffix.lower() == f".{saved_as}":
                check_length(self.count("Total Frame"), len(video))

    def capture_rate(self) -> float | None:
        """The rate of the frames that were saved, which may be every n-th of those recorded."""
        if not self.has("Record Rate(fps)"):
            return None
        return self.number("Record Rate(fps)") / self.count("Save Step", 1)


def _parse_text(data: bytes) -> dict[str, str]:
    names = {_squeezed(name): name for name in _FIELDS}
    values: dict[str, str] = {}
    for line in data.decode("utf-8-sig", "replace").splitlines():
        key, _, value = line.partition(":")
        if (name := names.get(_squeezed(key))) and value.strip():
            values.setdefault(name, value.strip())
    return values


def _squeezed(name: str) -> str:
    return "".join(name.split()).casefold()


def _parse_xml(data: bytes) -> dict[str, str]:
    """The XML lies between binary parts. Cut from its root on, it can declare no entities."""
    from xml.etree import ElementTree

    text = data[data.index(b"<cih") : data.rfind(b"</cih>") + len(b"</cih>")]
    try:
        root = ElementTree.fromstring(text.decode("utf-8", "replace"))
    except ElementTree.ParseError as error:
        raise ValueError(f"is cut off or damaged: its XML is broken ({error})") from None
    values = {name: root.findtext(place, "").strip() for name, place in _FIELDS.items()}
    return {name: value for name, value in values.items() if value}


def open_mraw(path: Path, header: Header) -> Video:
    """The frames of an `.mraw`, at the camera's own depth."""
    frames, rows, columns = map(header.count, ("Total Frame", "Image Height", "Image Width"))
    check_frame_size(rows, columns)
    check_frame_count(frames)
    if (pixel_bits := header.count("Color Bit")) not in _PIXELS:
        raise ValueError(
            f"has {pixel_bits} bits a pixel; rima reads {', '.join(map(str, _PIXELS))}"
        )
    bits, channels = _PIXELS[pixel_bits]
    shape = (rows, columns, *channels)
    frame_bytes, odd_bits = divmod(math.prod(shape) * bits, 8)
    if odd_bits:
        raise ValueError("its header is wrong: 12-bit frames need an even number of samples")
    size = path.stat().st_size
    check_length(frames, size // frame_bytes)
    if size != frames * frame_bytes:
        raise ValueError(
            f"does not fit {header.path.name}, which describes {frames * frame_bytes:,} bytes "
            f"and not {size:,}"
        )

    depth, unpack = bits, None
    layout = Layout(np.dtype("<u2" if bits == 16 else "u1"), shape)
    if bits == 12:
        layout, unpack = Layout(np.dtype("u1"), (1, frame_bytes)), partial(twelve_bits, shape=shape)
    elif bits == 16 and 8 < header.count("EffectiveBit Depth", 16) < 16:
        depth, side = header.count("EffectiveBit Depth"), header.word("EffectiveBit Side")
        if side not in ("lower", "higher"):
            raise ValueError(f"{header.path.name} must give 'EffectiveBit Side' as Lower or Higher")
        unpack = partial(_shift_down, bits=16 - depth) if side == "higher" else None
    offsets = range(0, size, frame_bytes)
    video = RawVideo(
        path, "Photron MRAW", offsets, layout, unpack=unpack, frame_shape=(rows, columns)
    )
    video.bit_depth = depth
    return video


def _shift_down(stored: Frames, bits: int) -> Frames:
    return stored >> bits

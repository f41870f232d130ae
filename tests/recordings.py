"""Writers of every kind of file that rima reads, each from the format's own description."""

import struct
from fractions import Fraction

import av
import numpy as np
import tifffile
from PIL import Image


def numbered_frames(count=40, shape=(24, 32), bits=8):
    """Smooth frames, all different and with no symmetry."""
    time, rows, columns = np.ogrid[:count, : shape[0], : shape[1]]
    wave = np.sin(time / 3 + rows / 5) + np.cos(time / 7.3 + columns / 4) + rows / shape[0]
    return np.rint((wave + 2) / 5 * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


def as_colour(frames):
    return np.repeat(frames[..., None], 3, axis=-1)


def write_video(path, frames, codec="ffv1", pixels=None, *, rate=25, times=None, **options):
    """`options` go to the encoder, but `container_options`, `title` and the array's `source`."""
    frames = iter(frames)
    first = next(frames)
    source = (
        options.pop("source", None)
        or {
            (2, 1): "gray",
            (2, 2): "gray16le",
            (3, 1): "rgb24",
            (3, 2): "rgb48le",
        }[first.ndim, first.itemsize]
    )
    container_options, title = options.pop("container_options", {}), options.pop("title", None)
    with av.open(f"file:{path}", "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate=rate, options=options)
        if title:
            container.metadata["title"] = stream.metadata["title"] = title
        stream.codec_context.height, stream.codec_context.width = first.shape[:2]
        stream.codec_context.pix_fmt = pixels or source
        number, array = 0, first
        while array is not None:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(array), format=source)
            frame.pts, frame.time_base = times[number] if times else number, Fraction(1, rate)
            container.mux(stream.encode(frame))
            number, array = number + 1, next(frames, None)
        container.mux(stream.encode())
    return path


def write_bitmap_avi(path, frames, palette=None):
    """An AVI as Windows cameras write it: bottom row first, padded rows, a palette or BGR."""

    def chunk(name, *parts):
        data = b"".join(parts)
        return name + struct.pack("<I", len(data)) + data

    count, rows, columns = frames.shape[:3]
    stored = (frames[..., ::-1] if frames.ndim == 4 else frames)[:, ::-1].reshape(count, rows, -1)
    stored = np.pad(stored, [(0, 0), (0, 0), (0, -stored.shape[2] % 4)])
    size, bits, table = stored[0].size, 24, b""
    if frames.ndim == 3:
        colours = as_colour(np.arange(256, dtype=np.uint8)) if palette is None else palette
        bits, table = 8, np.pad(colours[:, ::-1], [(0, 0), (0, 1)]).tobytes()
    main = struct.pack("<10I16x", 40000, 0, 0, 0x10, count, 0, 1, size, columns, rows)
    stream = b"vidsDIB " + struct.pack("<10I8x", 0, 0, 0, 1, 25, 0, count, size, 0, 0)
    bitmap = struct.pack("<3I2H6I", 40, columns, rows, 1, bits, 0, size, 0, 0, len(table) // 4, 0)
    streams = chunk(b"LIST", b"strl", chunk(b"strh", stream), chunk(b"strf", bitmap, table))
    movie = chunk(b"LIST", b"movi", *(chunk(b"00db", frame.tobytes()) for frame in stored))
    index = (struct.pack("<4s3I", b"00db", 0x10, 4 + n * (size + 8), size) for n in range(count))
    headers = chunk(b"LIST", b"hdrl", chunk(b"avih", main), streams)
    path.write_bytes(chunk(b"RIFF", b"AVI ", headers, movie, chunk(b"idx1", *index)))
    return path


def write_npy(path, frames):
    with path.open("wb") as file:
        np.save(file, frames)
    return path


def write_tiff(path, frames, **options):
    tifffile.imwrite(path, frames, **options)
    return path


def write_tiff_pages(path, frames, **options):
    """A page at a time, so that each page's tags lie between the frames."""
    with tifffile.TiffWriter(path) as tiff:
        for frame in frames:
            tiff.write(frame, **options)
    return path


def write_with_pillow(path, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def write_folder(path, frames, suffix=".png", **options):
    path.mkdir()
    for number, frame in enumerate(frames, 1):
        Image.fromarray(frame).save(path / f"frame {number}{suffix}", **options)
    return path


def cih_text(shape, bits=16, **fields):
    count, rows, columns = shape[:3]
    fields = {
        "Record Rate(fps)": 4000,
        "Total Frame": count,
        "Save Step": 1,
        "Image Width": columns,
        "Image Height": rows,
        "Color Bit": bits,
        "File Format": "MRaw",
        "EffectiveBit Depth": 8 if bits in (8, 24) else 12,
        "EffectiveBit Side": "Lower",
    } | {name.replace("_", " "): value for name, value in fields.items()}
    lines = (f"{name} : {value}\r\n" for name, value in fields.items())
    return "#Camera Information Header\r\n" + "".join(lines)


def cihx_bytes(shape, rate=4000, step=1):
    count, rows, columns = shape
    xml = f"""<?xml version="1.0" encoding="utf-8"?><cih>
        <deviceInfo><recordRate>1</recordRate></deviceInfo>
        <imageDataInfo><resolution><width>{columns}</width><height>{rows}</height></resolution>
        <colorInfo><type>Mono</type><bit>16</bit></colorInfo>
        <effectiveBit><depth>12</depth><side>Lower</side></effectiveBit></imageDataInfo>
        <frameInfo><totalFrame>{count}</totalFrame><skipFrame>{step}</skipFrame></frameInfo>
        <recordInfo><recordRate>{rate}</recordRate></recordInfo></cih>"""
    return b"!!! This file can not be edited. !!!" + bytes(40) + b"CIHX\xff" + xml.encode() + b"\0"


def write_mraw(path, frames, bits=None, side="Lower", **fields):
    if bits in (12, 36):
        first, second = frames.reshape(-1, 2).T.astype(np.uint32)
        (first << 12 | second).astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:].copy().tofile(
            path
        )
    else:
        bits = 8 * frames.itemsize * (3 if frames.ndim == 4 else 1)
        (frames << 4 if side == "Higher" else frames).tofile(path)
    text = cih_text(frames.shape, bits, EffectiveBit_Side=side, **fields)
    path.with_suffix(".CIH" if path.suffix.isupper() else ".cih").write_text(text, newline="")
    return path


def write_cine(path, frames, *, bits=None, rate=4000, times=None, flips=(0, 0), rotation=0):
    """`times` are seconds; an empty list leaves the timestamps out."""
    count, rows, columns = frames.shape
    size, setup = frames[0].nbytes, bytearray(10_000)
    struct.pack_into("<2sH", setup, 140, b"ST", len(setup))
    struct.pack_into("<4I", setup, 756, *flips, 0, rate)
    struct.pack_into("<i8xI", setup, 884, rotation, bits or 8 * frames.itemsize)
    times = np.arange(count) / rate if times is None else np.asarray(times)
    ticks = (np.rint(times * 2**32).astype("<u8") + (1_600_000_000 << 32)).tobytes()
    tags = struct.pack("<IHH", 8 + len(ticks), 1002, 0) + ticks if ticks else b""
    index = 84 + len(setup) + len(tags)
    with path.open("wb") as file:
        file.write(struct.pack("<2s3HiIi4I8x", b"CI", 44, 0, 1, 0, count, 0, count, 44, 84, index))
        file.write(struct.pack("<3I2H2I16x", 40, columns, rows, 1, 8 * frames.itemsize, 0, size))
        file.write(setup + tags)
        file.write((index + 8 * count + np.arange(count) * (size + 8)).astype("<i8").tobytes())
        for frame in frames:
            file.write(struct.pack("<2I", 8, size) + frame[::-1].tobytes())
    return path


def _colour(writer, *arguments, **options):
    return lambda path, frames: writer(path, as_colour(frames), *arguments, **options)


def _grey(writer, *arguments, **options):
    return lambda path, frames: writer(path, frames, *arguments, **options)


# File name -> a function that stores 8-bit grey frames there without loss.
LOSSLESS = {
    "raw.avi": _grey(write_video, "rawvideo"),
    "raw-colour.avi": _colour(write_video, "rawvideo", "bgr24"),
    "palette.avi": write_bitmap_avi,
    "bottom-up-colour.avi": _colour(write_bitmap_avi),
    "ffv1.avi": write_video,
    "ffv1.mkv": write_video,
    "ffv1-fast.mkv": _grey(write_video, rate=4000),
    "ffv1-colour.mkv": _colour(write_video, "ffv1", "bgr0"),
    "png.mov": _grey(write_video, "png"),
    "h264-rgb.mp4": _colour(write_video, "libx264rgb", qp="0", g="8"),
    "pillow.gif": write_with_pillow,
    "camera.cine": write_cine,
    "camera.mraw": write_mraw,
    "colour.mraw": _colour(write_mraw),
    "array.npy": write_npy,
    "colour.npy": _colour(write_npy),
    "fortran.npy": lambda path, frames: write_npy(path, np.asfortranarray(as_colour(frames))),
    "wide.npy": lambda path, frames: write_npy(path, frames.astype(">i4")),
    "stack.tif": write_tiff,
    "imagej.tif": _grey(write_tiff, imagej=True, truncate=True),
    "pages.tif": write_tiff_pages,
    "bare.tif": _grey(write_tiff_pages, metadata=None, rowsperstrip=5),
    "big.tif": _grey(write_tiff, bigtiff=True, compression="zlib"),
    "colour.tif": _colour(write_tiff, photometric="rgb"),
    "inverted.tif": lambda path, frames: write_tiff(path, ~frames, photometric="miniswhite"),
    "lzw.tif": _grey(write_with_pillow, compression="tiff_lzw"),
    "png": write_folder,
    "bmp": _colour(write_folder, ".BMP"),
    "tiff": _grey(write_folder, ".tif", compression="tiff_lzw"),
}

# The same for 12-bit values in uint16.
LOSSLESS_DEEP = {
    "ffv1-16.mkv": write_video,
    "ffv1-12.mkv": _grey(write_video, source="gray12le"),
    "png-colour.mov": _colour(write_video, "png", "rgb48be"),
    "camera.cine": _grey(write_cine, bits=12),
    "lower.mraw": write_mraw,
    "higher.mraw": _grey(write_mraw, side="Higher"),
    "packed.mraw": _grey(write_mraw, 12),
    "packed-colour.mraw": _colour(write_mraw, 36),
    "array.npy": write_npy,
    "stack.tif": write_tiff,
    "big-endian.tif": _grey(write_tiff, byteorder=">"),
    "lzw.tif": _grey(write_with_pillow, compression="tiff_lzw"),
    "png": write_folder,
}

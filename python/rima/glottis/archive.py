"""The `.npz` file of a segmentation: four arrays and a description in JSON."""

import io
import json
import math
import os
import tokenize
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rima._atomic import StrPath, replacing
from rima._core import __version__

FORMAT_VERSION = 1
_ARRAYS = {"runs": "<u2", "offsets": "<i8", "area": "<f8", "confidence": "<f4"}
# What zipfile, json and NumPy's header parser raise on damage, besides ValueError.
_DAMAGE = (zipfile.BadZipFile, EOFError, OSError, RuntimeError, SyntaxError, tokenize.TokenError)


def write(path: StrPath, about: dict[str, Any], arrays: Sequence[NDArray[Any]]) -> None:
    """Store the runs, offsets, areas and confidences with their description."""
    text = json.dumps({"format_version": FORMAT_VERSION, "rima_version": __version__, **about})
    members: dict[str, Any] = {"about": np.array(text.encode())}
    for (name, dtype), array in zip(_ARRAYS.items(), arrays, strict=True):
        members[name] = np.ascontiguousarray(array, dtype)
    # Runs are small already, and compressing them would take longer than finding them.
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, **members)


def read(path: StrPath) -> tuple[dict[str, Any], list[NDArray[Any]]]:
    """What `write` stored, in memory that is bounded by the file's size."""
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        try:
            with zipfile.ZipFile(file) as archive:
                about = json.loads(_member(archive, size, "about", "|S").item())
                version = about.get("format_version") if isinstance(about, dict) else None
                if version != FORMAT_VERSION:
                    raise ValueError(f"this rima reads format {FORMAT_VERSION}, not {version!r}")
                return about, [_member(archive, size, *array) for array in _ARRAYS.items()]
        except _DAMAGE as error:
            raise ValueError(f"it is damaged or no .npz file ({error})") from None


def _member(archive: zipfile.ZipFile, file_size: int, name: str, dtype: str) -> NDArray[Any]:
    # `np.load` would allocate whatever a damaged header promises.
    try:
        info = archive.getinfo(f"{name}.npy")
    except KeyError:
        raise ValueError(f"it has no array {name!r}") from None
    if info.compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{name!r} is compressed, which rima's own files never are")
    if max(info.file_size, info.compress_size) > file_size:
        raise ValueError(f"{name!r} is said to be larger than the file")
    content = archive.read(info)
    header = io.BytesIO(content)
    np.lib.format.read_magic(header)
    shape, fortran_order, stored = np.lib.format.read_array_header_1_0(header)
    if fortran_order or not stored.str.startswith(dtype):
        raise ValueError(f"{name!r} has the wrong type or order")
    if math.prod(shape) * stored.itemsize != len(content) - header.tell():
        raise ValueError(f"{name!r} does not hold the {shape} values that its header promises")
    return np.frombuffer(content, stored, offset=header.tell()).reshape(shape).copy()

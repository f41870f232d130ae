"""The user's own masks of some frames, to score a result or to calibrate on."""

from __future__ import annotations

import operator
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from rima._atomic import StrPath
from rima.glottis.masks import Masks
from rima.io.errors import reading

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Marks: TypeAlias = "Mapping[int, ArrayLike] | Masks | ArrayLike | StrPath"


def marked_frames(
    marks: Marks, frames: range, frame_shape: tuple[int, int], name: str | None = None
) -> tuple[NDArray[np.int64], Masks]:
    """The numbers of the marked frames, in order, and their masks.

    `marks` is a mapping from frame numbers to masks, a mask for each of `frames`, or a folder of
    pictures named by frame number. There, pictures named `<name>_<number>` are preferred, so that
    one folder can serve several recordings.
    """
    if isinstance(marks, str | os.PathLike):
        files = _numbered_files(Path(marks), name)
        numbers = sorted(files)
        masks = Masks.concatenate(_read_mask(files[number], frame_shape) for number in numbers)
    elif isinstance(marks, Mapping):
        if not marks:
            raise ValueError("no frame is marked")
        numbers = sorted(map(operator.index, marks))
        masks = Masks.concatenate(_checked(marks[number], frame_shape) for number in numbers)
    else:
        masks = marks if isinstance(marks, Masks) else Masks.from_dense(marks)
        if masks.shape != (len(frames), *frame_shape):
            raise ValueError(f"expected masks of {(len(frames), *frame_shape)}, got {masks.shape}")
        numbers = list(frames)
    if outside := [number for number in (numbers[0], numbers[-1]) if number not in frames]:
        raise ValueError(
            f"frame {outside[0]} is marked, but the frames are {frames.start} to {frames.stop - 1}"
        )
    return np.array(numbers, np.int64), masks


def _numbered_files(folder: Path, name: str | None) -> dict[int, Path]:
    from rima.io.listing import list_pictures

    with reading(folder):
        pictures = list_pictures(folder)
        # Tools for marking save each mask beside its frame.
        masked = {f.stem.rpartition("_")[0] for f in pictures if f.stem.endswith(("_seg", "_mask"))}
        pictures = [file for file in pictures if file.stem not in masked]
        own = [file for file in pictures if file.stem.startswith((f"{name}_", f"{name}-"))]
        files: dict[int, Path] = {}
        for file in own or pictures:
            if not (numbers := re.findall(r"\d+", file.stem)):
                raise ValueError(f"{file.name} has no frame number in its name")
            if (other := files.setdefault(int(numbers[-1]), file)) is not file:
                raise ValueError(f"{other.name} and {file.name} both mark frame {int(numbers[-1])}")
        if not files:
            raise ValueError(
                "holds no masks: PNG, BMP, JPEG or TIFF pictures named by frame number"
            )
    return files


def _read_mask(file: Path, frame_shape: tuple[int, int]) -> Masks:
    from rima.io.pictures import read_picture
    from rima.kernels import to_grey

    with reading(file):
        picture = read_picture(file)
        picture = to_grey(picture) if picture.ndim == 3 else picture
        # Half the brightest level serves 0 and 1, 0 and 255, a coloured brush and JPEG alike.
        mask = picture > picture.max() // 2
        shades = np.count_nonzero(picture > picture.max() // 10) - np.count_nonzero(mask)
        if max(shades, np.count_nonzero(mask) // 5) > mask.size // 10:
            raise ValueError("is no mask: the glottis must be bright, and all else black")
        return _checked(mask, frame_shape)


def _checked(mask: Any, frame_shape: tuple[int, int]) -> Masks:
    if np.shape(mask) != frame_shape:
        raise ValueError(f"a mask is {np.shape(mask)}, but the frames are {frame_shape}")
    return Masks.from_dense(np.asarray(mask)[None])

"""The BAGLS data, as the benchmarks read it."""

import json
import runpy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import rima


class Stack(NamedTuple):
    """One recording's stills, which are not consecutive, with the experts' masks."""

    recording: int
    camera: str
    numbers: list[int]
    video: np.ndarray
    masks: np.ndarray


def grey(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        return np.asarray(picture.convert("L"))


def stacks(data: Path) -> Iterator[Stack]:
    """Each recording under the data folder."""
    folder, recordings = data / "bagls/stills", {}
    for number in sorted(int(path.stem) for path in folder.glob("*.meta")):
        about = json.loads((folder / f"{number}.meta").read_bytes())
        recordings.setdefault((about["Video Id"], about["Camera"]), []).append(number)
    for (recording, camera), numbers in recordings.items():
        video = np.array([grey(folder / f"{number}.png") for number in numbers])
        masks = np.array([grey(folder / f"{number}_seg.png") for number in numbers]) > 127
        yield Stack(recording, camera, numbers, video, masks)


def clips(data: Path, folder: str = "clips") -> Iterator[tuple[str, np.ndarray]]:
    """The name and the frames of each clip of consecutive frames."""
    for path in sorted((data / "bagls" / folder).glob("*.mp4"), key=lambda path: int(path.stem)):
        yield path.stem, rima.open_video(path)[:]


def clip_masks(data: Path, name: str) -> dict[int, np.ndarray]:
    """The experts' masks of a clip, by frame."""
    files = sorted((data / "bagls/clip-masks").glob(f"{name}_*.png"))
    return {int(file.stem.partition("_")[2]): grey(file) > 127 for file in files}


def yardstick(data: Path) -> Callable[[np.ndarray], np.ndarray]:
    """The sketch of the default method in NumPy and OpenCV, which is kept beside the data."""
    return runpy.run_path(str(data.resolve().parent / "baselines/adaptive_opencv.py"))["segment"]

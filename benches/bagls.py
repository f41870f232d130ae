"""BAGLS's stills, grouped into their recordings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image


class Stack(NamedTuple):
    """One recording's stills, which are not consecutive, with the experts' masks."""

    recording: int
    camera: str
    numbers: list[int]
    video: np.ndarray
    masks: np.ndarray


def _grey(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        return np.asarray(picture.convert("L"))


def stacks(data: Path) -> Iterator[Stack]:
    """Each recording under the data folder."""
    folder, recordings = data / "bagls/stills", {}
    for number in sorted(int(path.stem) for path in folder.glob("*.meta")):
        about = json.loads((folder / f"{number}.meta").read_bytes())
        recordings.setdefault((about["Video Id"], about["Camera"]), []).append(number)
    for (recording, camera), numbers in recordings.items():
        video = np.array([_grey(folder / f"{number}.png") for number in numbers])
        masks = np.array([_grey(folder / f"{number}_seg.png") for number in numbers]) > 127
        yield Stack(recording, camera, numbers, video, masks)

"""From stored samples to grey frames."""

from __future__ import annotations

from typing import Any

import numpy as np

from rima import kernels
from rima.io.blocks import Frames


def bit_depth(dtype: np.dtype[Any]) -> int:
    """The depth of the grey frames that samples of this type give."""
    if dtype.kind not in "bui":
        raise ValueError(
            f"holds values of type {dtype}, but frames need whole numbers: "
            "save them as uint8 or uint16"
        )
    return 8 if dtype.itemsize == 1 else 16


def grey(samples: Frames) -> Frames:
    """Frames (n, rows, columns) of samples (n, rows, columns[, channels]), a view if possible."""
    if samples.dtype.kind == "b":
        samples = samples * np.uint8(255)
    elif samples.dtype not in (np.uint8, np.uint16):
        if samples.min() < 0 or samples.max() > 0xFFFF:
            raise ValueError("holds values outside 0 to 65,535")
        samples = samples.astype(np.uint8 if samples.itemsize == 1 else np.uint16)
    if samples.ndim == 3:
        return samples
    return samples[..., 0] if samples.shape[3] < 3 else kernels.to_grey(samples)

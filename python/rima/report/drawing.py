"""Colours, grey levels and outlines, as every picture uses them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Bytes = NDArray[np.uint8]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
LEFT, RIGHT, OUTLINE, MIDLINE = "#d55e00", "#0072b2", "#f0e442", "#56b4e9"
INK, FAINT, VOICED, NOT_FOUND, SHOWN = "#1c2430", "#9aa3ad", "#dff2ea", "#f6dde8", "#fbe9b7"
# Even steps from an edge far across the midline, through shut, to one far open.
EDGE_COLOURS = ("#9fe3ff", "#0072b2", "#000000", "#d53e00", "#ffe9a0")


def rgb(colour: str) -> Bytes:
    """Red, green and blue of "#rrggbb"."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def white_level(levels: NDArray[Any]) -> float:
    """The level to show as white: that of bright tissue, not of highlights."""
    known = levels[np.isfinite(levels)]
    return float(np.quantile(known.astype(np.float32), 0.99) * 1.1 or 1) if known.size else 1.0


def to_screen(levels: NDArray[Any], white: float) -> Bytes:
    """Grey levels from 0 to 255. The shadows, where the glottis lies, are lifted a little."""
    share = np.fmin(np.fmax(levels * np.float32(1 / white), 0), 1)
    return np.asarray(255 * share**0.8 + 0.5, np.uint8)


def colour_edges(distance: NDArray[np.float32], most: float) -> Bytes:
    """Distances from -most to most as RGB, NaN as the colour of frames not found."""
    stops = np.linspace(-most, most, len(EDGE_COLOURS))
    channels = np.array([rgb(colour) for colour in EDGE_COLOURS]).T
    colours = np.stack([np.interp(distance, stops, channel) for channel in channels], axis=-1)
    return np.where(np.isnan(colours), rgb(NOT_FOUND), colours).astype(np.uint8)


def outline(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The pixels just outside a mask, which leave even a thin slit in view."""
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:-1] |= mask[1:]
    grown[:, 1:] |= mask[:, :-1]
    grown[:, :-1] |= mask[:, 1:]
    return grown ^ mask

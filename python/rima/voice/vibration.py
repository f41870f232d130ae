"""The two folds apart: the midline, each side's area and edge, and their symmetry."""

from __future__ import annotations

import math
import operator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._core import geometry
from rima._threads import thread_count
from rima.glottis.limits import checked_fps
from rima.glottis.result import Segmentation
from rima.voice._signal import median
from rima.voice.kymogram import Kymogram, grey_blocks, sample_lines
from rima.voice.measures import SIDE_MEASURES, Measure, Measured, as_table, summarise
from rima.voice.midline import POSTERIOR_SIDES, checked_midline, checked_posterior, track_midline
from rima.voice.symmetry import LEAST_SYMMETRY_FOR_PHASE, symmetry
from rima.voice.waveform import (
    OPEN_LEVEL,
    Stretch,
    Waveform,
    checked_open_level,
    checked_stretch,
)

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from rima.glottis.masks import Masks
    from rima.voice._signal import Floats
    from rima.voice.kymogram import Frames

    Edges = NDArray[np.float32]

# The midline is fitted over three cycles of the lowest voice.
_WINDOW_S, _WINDOW_FRAMES = 0.06, 240
_MOST_POSITIONS = 1024
# Past this angle from the direction named, either end could be the posterior one.
_MOST_CERTAIN_TILT_DEG = 75


class Vibration(Measured):
    """The motion of the two vocal folds. Left and right are the patient's.

    Each measure's mean is an attribute: `phase_asymmetry`, `amplitude_symmetry`,
    `spatial_symmetry`, and those of the waveform. Arrays have time first, and are NaN in frames
    where the glottis was not found.

    Attributes:
        segmentation: What was measured.
        waveform: The area's cycles and measures.
        midline: (2, 2), the posterior and the anterior point, each (row, column): the median of
            `midlines`. NaN if the glottis never opens.
        midlines: (frames, 2, 2), the line in each frame.
        midline_source: "closure" if it was found from where the folds meet, "user" or "none".
        posterior: The side of the picture that is taken for posterior; None with a user's midline.
        mirrored: Whether the picture is taken to be a mirror image.
        left_area, right_area: (frames,), the area on each side of the midline, in pixels.
        positions: The places at which edges are measured, from 0 (posterior) to 1 (anterior).
        cycles, measures: As the waveform's, with the side measures added.
    """

    def __init__(
        self,
        segmentation: Segmentation,
        fps: float | None,
        midline: ArrayLike | None,
        posterior: str,
        mirrored: bool,
        positions: int,
        open_level: float,
        stretch: Stretch | None,
        threads: int,
    ) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self.segmentation, self.mirrored = segmentation, mirrored
        self.positions = (np.arange(positions) + 0.5) / positions
        self.posterior = posterior if midline is None else None
        area, first = segmentation.area, segmentation.first_frame
        self._found = ~np.isnan(area)
        start, stop = checked_stretch(stretch, first, len(area))
        # The cycles need the midline only for their last measure, so both are found at once.
        with ThreadPoolExecutor(1, thread_name_prefix="rima-midline") as other:
            placing = other.submit(self._place_midline, midline, posterior, fps)
            if threads == 1:
                placing.result()
            self.waveform = Waveform(
                area.copy(), fps, first, open_level, (start, stop), placing.result
            )
            placing.result()
        chosen = self.midlines[start - first : stop - first]
        opens = area[start - first : stop - first] > 0
        self.midline: Floats = median((chosen[opens] if opens.any() else chosen).T).T
        self._add_side_measures()

    def _place_midline(
        self, given: ArrayLike | None, posterior: str, fps: float | None
    ) -> Floats | None:
        """Set the midlines and the areas on their sides. Returns their lengths."""
        masks = self.segmentation.masks
        if given is None:
            window = max(round(_WINDOW_S * (fps or 0)), _WINDOW_FRAMES)
            self.midlines, sides = track_midline(masks, self._found, posterior, window)
            self.midline_source = "closure" if masks.runs.size else "none"
        else:
            self.midlines = checked_midline(given, len(masks), masks.frame_shape)
            sides = geometry.sides(masks, self.midlines.reshape(-1, 4))[:, :2]
            self.midline_source = "user"
        self.left_area, self.right_area = self._by_side(sides)
        if self.midline_source == "none":
            return None
        return np.asarray(np.hypot(*(self.midlines[:, 1] - self.midlines[:, 0]).T))

    def _by_side(self, values: NDArray[Any], frames: slice = slice(None)) -> tuple[Any, Any]:
        """Left and right from the core's last axis of the positive and the negative side."""
        values[~self._found[frames]] = np.nan
        return values[..., int(self.mirrored)], values[..., int(not self.mirrored)]

    def _add_side_measures(self) -> None:
        wave, events = self.waveform, self.waveform._events
        if events is None:
            columns = {name: np.empty(0) for name in SIDE_MEASURES}
            measures = {name: Measure.lacking(name, wave.reasons["f0_hz"]) for name in columns}
        else:
            middle, period = events["middle"] - wave.first_frame, events["usual_period"]
            columns = symmetry(self.left_area, self.right_area, middle, period)
            reasons = {}
            if (columns["amplitude_symmetry"] < LEAST_SYMMETRY_FOR_PHASE).mean() > 0.5:
                reasons["phase_asymmetry"] = "one fold hardly moves, so it has no peak to time"
            if not self.sides_are_certain:
                reasons |= dict.fromkeys(
                    ["phase_asymmetry", "spatial_symmetry"],
                    "left and right are unknown: say which end is posterior (--posterior)",
                )
            columns, measures = summarise(columns, period, reasons)
        self.measures = wave.measures | measures
        own = {name: wave.cycles[name] for name in wave.cycles.dtype.names or ()}
        self.cycles = as_table(own | columns)

    @property
    def length_px(self) -> float:
        """The length of the midline."""
        return math.dist(*self.midline)

    @property
    def tilt_deg(self) -> float:
        """The midline's anticlockwise turn from upright, where the posterior end is at the top."""
        down, right = self.midline[1] - self.midline[0]
        return math.degrees(math.atan2(right, down))

    @property
    def sides_are_certain(self) -> bool:
        """False if the glottis lies across the direction in which `posterior` was named."""
        if self.posterior is None:
            return True
        lean = (self.midline[1] - self.midline[0]) @ POSTERIOR_SIDES[self.posterior]
        return bool(lean > self.length_px * math.cos(math.radians(_MOST_CERTAIN_TILT_DEG)))

    @property
    def frames(self) -> NDArray[np.int64]:
        """Each frame's number in the source."""
        return self.waveform.frames

    @property
    def time_s(self) -> Floats:
        """Each frame's time; NaN if the capture rate is unknown."""
        return self.waveform.time_s

    def _own(self, stretch: Stretch | None) -> slice:
        first = self.segmentation.first_frame
        start, stop = checked_stretch(stretch, first, len(self.segmentation))
        return slice(start - first, stop - first)

    def edges(self, stretch: Stretch | None = None) -> tuple[Edges, Edges]:
        """`left_edge` and `right_edge` for the frames (start, stop) alone."""
        own, count = self._own(stretch), len(self.positions)
        masks = self.segmentation.masks[own]
        if self.midline_source == "none":
            reach = np.zeros((len(masks), 2 * count), np.float32)
        else:
            reach = geometry.edges(masks, self.midlines[own].reshape(-1, 4), count)
        return self._by_side(reach.reshape(-1, count, 2), own)

    @cached_property
    def _edges(self) -> tuple[Edges, Edges]:
        return self.edges()

    @property
    def left_edge(self) -> Edges:
        """(frames, positions): the left fold's distance from the midline in pixels, negative
        where it has crossed it, and 0 where the glottis is shut."""
        return self._edges[0]

    @property
    def right_edge(self) -> Edges:
        """The same for the right fold."""
        return self._edges[1]

    @cached_property
    def pvg(self) -> Edges:
        """The phonovibrogram, (frames, 2 positions), in pixels: the left edge from anterior to
        posterior, then the right edge from posterior to anterior."""
        return phonovibrogram(*self._edges)

    @property
    def pvg_positions(self) -> Floats:
        """The position of each column of `pvg`, negative on the left fold."""
        return np.concatenate([-self.positions[::-1], self.positions])

    @cached_property
    def gvg(self) -> Edges:
        """The glottovibrogram, (frames, positions): the distance between the edges, in pixels."""
        return self.left_edge + self.right_edge

    def kymogram(
        self, video: Frames | None = None, position: float = 0.5, stretch: Stretch | None = None
    ) -> Kymogram:
        """The picture on one line across the glottis, which follows the midline.

        Args:
            video: The recording that was segmented, as a `Video` or an array. Without it, the
                masks are used: 1 in the opening and 0 outside.
            position: Where the line lies, from 0 (posterior) to 1 (anterior).
            stretch: The (start, stop) of the frames. By default, all.
        """
        own, masks = self._own(stretch), self.segmentation.masks
        across, points = self.line_across(position, stretch)
        first = 0 if video is None else self.segmentation.first_frame
        levels, done = np.empty(points.shape[:2], np.float32), 0
        source = masks if video is None else video
        for block in grey_blocks(source, first + own.start, first + own.stop, masks.frame_shape):
            levels[done : done + len(block)] = sample_lines(block, points[done:][: len(block)])
            done += len(block)
        if video is None:
            levels[~self._found[own]] = np.nan
        return Kymogram(levels, across, self.frames[own], self.waveform.fps)

    def line_across(self, position: float, stretch: Stretch | None = None) -> tuple[Floats, Floats]:
        """A kymogram's samples: their distances to the left, and their points in each frame."""
        if not 0 <= position <= 1:
            raise ValueError(f"position must be from 0 (posterior) to 1 (anterior), got {position}")
        reach = 8 if self.midline_source == "none" else max(round(0.4 * self.length_px), 8)
        across = np.arange(reach, -reach - 1.0, -1)
        posterior, anterior = self.midlines[self._own(stretch)].swapaxes(0, 1)
        step = anterior - posterior
        left = step[:, ::-1] * [-1, 1] / np.hypot(*step.T)[:, None] * (-1 if self.mirrored else 1)
        return across, (posterior + position * step)[:, None] + across[:, None] * left[:, None]

    def __repr__(self) -> str:
        line = f"midline {self.length_px:.0f} px long at {self.tilt_deg:.1f}°"
        return f"<Vibration: {len(self.segmentation)} frames, {len(self.cycles)} cycles, {line}>"


def phonovibrogram(left_edge: Edges, right_edge: Edges) -> Edges:
    """The two edges opened like a book at the posterior end."""
    return np.hstack([left_edge[:, ::-1], right_edge])


def measure_vibration(
    segmentation: Segmentation | Masks | ArrayLike,
    fps: float | None = None,
    midline: ArrayLike | None = None,
    *,
    posterior: str = "top",
    mirrored: bool = False,
    positions: int = 64,
    open_level: float = OPEN_LEVEL,
    stretch: Stretch | None = None,
    threads: int | None = None,
) -> Vibration:
    """Find the midline, and measure each vocal fold's motion and the area waveform.

    Args:
        segmentation: A `Segmentation`, or masks of the shape (frames, rows, columns).
        fps: The capture rate. By default, the segmentation's.
        midline: (posterior, anterior), each (row, column), or such a pair for every frame. By
            default it is found from where the folds meet, and follows the larynx as it drifts.
        posterior: The side of the picture on which the posterior end lies: "top", "bottom", "left"
            or "right". With "top", the patient's left is on the picture's right. A midline that
            you give says this itself.
        mirrored: Whether the picture is a mirror image, which swaps left and right.
        positions: At how many places along the midline the edges are measured.
        open_level, stretch: As for `measure_waveform`.
        threads: How many cores to use, all by default. The result does not depend on it.

    >>> import rima
    >>> made = rima.simulate_larynx(200, (96, 96), tilt_deg=20)
    >>> round(measure_vibration(made.masks, made.fps).tilt_deg)
    20
    """
    checked_posterior(posterior)
    if not 1 <= operator.index(positions) <= _MOST_POSITIONS:
        raise ValueError(f"positions must be from 1 to {_MOST_POSITIONS}, got {positions}")
    if not isinstance(segmentation, Segmentation):
        segmentation = Segmentation.from_masks(segmentation, fps)
    if not len(segmentation):
        raise ValueError("there are no frames to measure")
    fps = checked_fps(fps) or segmentation.fps
    level, cores = checked_open_level(open_level), thread_count(threads)
    return Vibration(
        segmentation, fps, midline, posterior, bool(mirrored), positions, level, stretch, cores
    )

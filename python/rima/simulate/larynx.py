"""A recording, frame by frame."""

from __future__ import annotations

import math
import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rima.simulate import anatomy, motion
from rima.simulate.parameters import LarynxParameters

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.simulate.anatomy import Picture

_SMALLEST_SIDE, _LARGEST_SIDE = 16, 4096
_MOST_PIXELS = 2**33
# The view is drawn again when the larynx has drifted by one such part of a pixel.
_STEPS_PER_PIXEL = 16


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedLarynx:
    """A synthetic recording and the truth about it.

    Attributes:
        video: (frames, rows, columns), uint8, or uint16 above 8 bits.
        masks: The same shape, boolean: the pixels whose centres lie in the opening.
        area: (frames,), the pixels in each mask.
        left_area: (frames,), the exact area between the midline and the patient's left fold.
        right_area: The same for the right fold.
        midlines: (frames, 2, 2), each frame's posterior and anterior point as (row, column).
        parameters: What the recording was made from.
    """

    video: NDArray[np.uint8] | NDArray[np.uint16]
    masks: NDArray[np.bool_]
    area: NDArray[np.float64]
    left_area: NDArray[np.float64]
    right_area: NDArray[np.float64]
    midlines: NDArray[np.float64]
    parameters: LarynxParameters

    @property
    def fps(self) -> float:
        """Frames per second."""
        return self.parameters.fps

    @property
    def midline(self) -> NDArray[np.float64]:
        """The posterior and the anterior point, halfway through the recording."""
        return np.asarray(self.midlines[len(self.midlines) // 2])

    def __repr__(self) -> str:
        return f"<SimulatedLarynx of shape {self.video.shape} at {self.parameters.f0_hz:g} Hz>"


class _Stage:
    """The larynx on a canvas that reaches past the frame as far as it drifts."""

    def __init__(
        self, shape: tuple[int, int], larynx: LarynxParameters, rng: np.random.Generator
    ) -> None:
        self.shape, self.larynx = shape, larynx
        self.length = larynx.length * min(shape)
        # Off the pixel grid, so that an upright edge does not cross a whole column at once.
        self.centre = (np.array(shape) - 1) / 2 + rng.uniform(0.1, 0.4, 2)
        self.margin = math.ceil(0.55 * larynx.drift_px) + 2
        rows, columns = (slice(-self.margin, size + self.margin) for size in shape)
        along, across = self.places(rows, columns, self.centre)
        scene = anatomy.tissue(along, across, self.length, rng)
        scene += anatomy.highlights(along, across, larynx, rng)
        self.canvas = anatomy.blurred(scene, larynx.blur_px)
        full_scale = 2**larynx.bits - 1
        self.light = anatomy.illumination(shape, larynx.light_ramp) * larynx.brightness * full_scale

    def places(
        self, rows: slice, columns: slice, centre: NDArray[np.float64]
    ) -> tuple[Picture, Picture]:
        """Each pixel's place along and across the glottis."""
        down = (np.arange(rows.start, rows.stop)[:, None] - centre[0]) / self.length
        right = (np.arange(columns.start, columns.stop) - centre[1]) / self.length
        cos, sin = self.larynx.axis
        along, across = 0.5 + cos * down + sin * right, cos * right - sin * down
        return along.astype(np.float32), across.astype(np.float32)

    def background(self, shift: NDArray[np.float64]) -> Picture:
        """The closed larynx, moved by `shift` and lit."""
        (top, down), (left, right) = (divmod(float(self.margin - part), 1) for part in shift)
        seen = self.canvas[int(top) :, int(left) :][: self.shape[0] + 1, : self.shape[1] + 1]
        seen = seen[:-1] * (1 - down) + seen[1:] * down
        return np.asarray((seen[:, :-1] * (1 - right) + seen[:, 1:] * right) * self.light)


class _View:
    """The stage from one position of the endoscope."""

    def __init__(self, stage: _Stage, shift: NDArray[np.float64], widest: float) -> None:
        larynx, centre = stage.larynx, stage.centre + shift
        self.background = stage.background(shift)
        self.contrast = larynx.contrast
        self.width = larynx.width * stage.length
        self.wave_width = 0.035 * stage.length
        aside = widest * self.width + 3 * self.wave_width
        axis = np.abs(larynx.axis)
        reach = axis * stage.length / 2 + axis[::-1] * aside + 3 * larynx.blur_px + 2
        first = np.clip(centre - reach, 0, np.subtract(stage.shape, 1)).astype(int)
        last = np.clip(centre + reach + 1, first + 1, stage.shape).astype(int)
        self.box = slice(first[0], last[0]), slice(first[1], last[1])
        along, across = stage.places(*self.box, centre)
        self.across = across * stage.length
        self.spindle, wedge = anatomy.opening_profiles(along)
        self.half_gap = wedge * (larynx.gap * self.width / 2)
        self.blurs = [anatomy.blur_matrix(size, larynx.blur_px) for size in along.shape]

    def opening(self, left: float, right: float) -> tuple[NDArray[np.bool_], Picture]:
        """Within `box`: the mask, and the factor on the closed larynx's brightness."""
        to_left = self.spindle * (left * self.width) + self.half_gap - self.across
        to_right = self.spindle * (right * self.width) + self.half_gap + self.across
        cover = np.maximum(np.minimum(to_left, 0.5) + np.minimum(to_right, 0.5), 0)
        inside = np.minimum(to_left, to_right)
        # The mucosa bulges beside a moving edge and catches the light.
        bulge = np.maximum(1 - abs(inside / self.wave_width + 1.5), 0) * self.spindle
        bulge *= np.where(self.across > 0, np.float32(left), np.float32(right))
        change = self.contrast * (0.12 * bulge - cover)
        return inside > 0, 1 + self.blurs[0] @ change @ self.blurs[1].T


def _checked_size(frames: int, shape: tuple[int, int]) -> tuple[int, int, int]:
    if len(shape) != 2:
        raise ValueError(f"shape must be (rows, columns), got {shape}")
    frames, rows, columns = map(operator.index, (frames, *shape))
    if not _SMALLEST_SIDE <= min(rows, columns) <= max(rows, columns) <= _LARGEST_SIDE:
        raise ValueError(f"each side must be from {_SMALLEST_SIDE} to {_LARGEST_SIDE}, got {shape}")
    most = _MOST_PIXELS // (rows * columns)
    if not 1 <= frames <= most:
        raise ValueError(f"frames must be from 1 to {most} at this shape, got {frames}")
    return frames, rows, columns


def simulate_larynx(
    frames: int = 400, shape: tuple[int, int] = (256, 256), *, seed: int = 0, **parameters: Any
) -> SimulatedLarynx:
    """Make a recording of vibrating vocal folds, with its true masks.

    Args:
        frames: The number of frames.
        shape: (rows, columns) of a frame.
        seed: The same seed gives the same recording.
        **parameters: Any of `LarynxParameters`, such as `fps`, `f0_hz`, `gap` or `tilt_deg`.

    >>> simulate_larynx(100, (64, 48), f0_hz=220, gap=0.2).video.shape
    (100, 64, 48)
    """
    larynx = LarynxParameters(**parameters)
    size = _checked_size(frames, shape)
    scene_rng, voice_rng, drift_rng, noise_rng = np.random.default_rng(seed).spawn(4)
    stage = _Stage(size[1:], larynx, scene_rng)
    excursions = motion.fold_excursions(frames, larynx, voice_rng)
    shifts = motion.drift_path(frames, larynx.drift_px, drift_rng)
    shifts = np.round(shifts * _STEPS_PER_PIXEL) / _STEPS_PER_PIXEL
    moved = np.r_[True, np.diff(shifts, axis=0).any(axis=1)]
    widest = excursions.max() + larynx.gap

    # Fresh noise for each frame would take most of the time, so frames share one long stretch.
    full_scale, pixels = 2**larynx.bits - 1, stage.light.size
    noise = noise_rng.standard_normal(pixels + max(2**18, frames), np.float32)
    noise = noise * (larynx.noise * full_scale / 255) + 0.5
    noise_starts = noise_rng.choice(len(noise) - pixels, frames, replace=False)

    video = np.empty(size, np.uint8 if larynx.bits == 8 else np.uint16)
    masks, area = np.zeros(size, bool), np.empty(frames)
    picture = np.empty(size[1:], np.float32)
    for index, light in enumerate(np.linspace(1, 1 - larynx.fading, frames).tolist()):
        if moved[index]:
            view = _View(stage, shifts[index], widest)
        mask, shade = view.opening(*excursions[index].tolist())
        masks[index][view.box], area[index] = mask, np.count_nonzero(mask)
        np.multiply(view.background, light, out=picture)
        picture[view.box] *= shade
        picture += noise[noise_starts[index] :][:pixels].reshape(picture.shape)
        video[index] = picture.clip(0, full_scale, out=picture)

    spindle, _ = anatomy.opening_profiles(np.linspace(0, 1, 2001, dtype=np.float32))
    sides = (excursions + larynx.gap / 2) * (larynx.width * stage.length**2 * spindle.mean())
    ends = np.outer([-0.5, 0.5], larynx.axis) * stage.length
    midlines = (stage.centre + shifts)[:, None] + ends
    return SimulatedLarynx(video, masks, area, sides[:, 0], sides[:, 1], midlines, larynx)

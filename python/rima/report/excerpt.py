"""The few cycles and frames that stand for a recording. They do not grow with its length."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rima.report.drawing import outline, to_screen, white_level
from rima.report.summary import Result, waveform_of
from rima.voice import Vibration
from rima.voice.kymogram import grey_blocks, sample_lines

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.glottis import Segmentation
    from rima.report.drawing import Bytes
    from rima.voice import Waveform
    from rima.voice.kymogram import Frames

_CYCLES, _FRAMES_WITHOUT_VOICE, _MOST_FRAMES = 8, 160, 640
_PLAYED_CYCLES, _MOST_PLAYED = 3, 64
_MOST_SAMPLES = 201
_DOUBTFUL, _MOST_NOT_FOUND = 6, 2
# In a compressed file each scattered frame costs the decoding of hundreds.
_SECONDS_FOR_DOUBTFUL = 0.7
_STORED_SIDE, _SHOWN_SIDE = 224, 448


class Still(NamedTuple):
    """A part of one frame. The outline is finer than the picture by a whole factor."""

    frame: int
    picture: Bytes
    outline: NDArray[np.bool_]
    midline: list[float] | None  # x, y, x, y as shares of the picture's width and height
    caption: str


class _Crop:
    """A box around some frames' masks and midlines, thinned to a size that is cheap to store."""

    def __init__(self, vibration: Vibration, first: int, last: int) -> None:
        masks = vibration.segmentation.masks
        start, stop = np.zeros(2, int), np.array(masks.frame_shape)
        runs = masks[first:last].runs
        if not np.isnan(vibration.length_px + vibration.segmentation.area[first:last]).all():
            ends = vibration.midlines[first:last].reshape(-1, 2).astype(int)
            points = np.concatenate([ends, runs[:, :2], runs[:, ::2]])
            low, high = points.min(axis=0), points.max(axis=0) + 1
            size = np.minimum(max(int(1.6 * (high - low).max()), 48), stop)
            start = np.clip((low + high - size) // 2, 0, stop - size)
            stop = start + size
        self.vibration, self.start = vibration, start
        self.step = -(-int((stop - start).max()) // _STORED_SIDE)
        self.box = tuple(slice(*ends, self.step) for ends in zip(start, stop, strict=True))

    def still(self, index: int, levels: NDArray[Any], white: float) -> Still:
        """The still of the segmentation's frame `index`, whose part in the box is `levels`."""
        segmentation = self.vibration.segmentation
        zoom = _SHOWN_SIDE // max(levels.shape)
        mask = segmentation.masks[index][self.box].repeat(zoom, axis=0).repeat(zoom, axis=1)
        line = ((self.vibration.midlines[index] - self.start) / self.step + 0.5) / levels.shape
        area, frame = segmentation.area[index], segmentation.first_frame + index
        state = "not found" if np.isnan(area) else f"{area:,.0f} px" if area else "closed"
        midline = None if np.isnan(area + line).any() else line[:, ::-1].ravel().tolist()
        return Still(frame, to_screen(levels, white), outline(mask), midline, state)


def _typical_frames(wave: Waveform) -> tuple[range, float | None]:
    """Some cycles from the middle of the longest voiced stretch, and their period."""
    if wave.voiced:
        start, stop = max(wave.voiced, key=lambda ends: ends[1] - ends[0])
        cycles = wave.cycles[
            (wave.cycles["peak_frame"] > start) & (wave.cycles["peak_frame"] < stop)
        ]
        cycles = cycles[max(len(cycles) - _CYCLES, 0) // 2 :][:_CYCLES]
        start, stop = int(cycles["start_frame"][0]) - 1, int(cycles["end_frame"][-1]) + 3
        period = (stop - start) / len(cycles)
    else:
        start, stop = wave.stretch
        change = np.nan_to_num(
            np.diff(wave.area[start - wave.first_frame : stop - wave.first_frame])
        )
        liveliest = start + int(np.abs(change).argmax()) if change.size else start
        start = min(liveliest - _FRAMES_WITHOUT_VOICE // 2, stop - _FRAMES_WITHOUT_VOICE)
        stop, period = max(start, wave.stretch[0]) + _FRAMES_WITHOUT_VOICE, None
    if wave.stretch[1] - wave.stretch[0] <= _MOST_PLAYED:
        start, stop = wave.stretch
    return range(max(start, wave.stretch[0]), min(stop, wave.stretch[1]))[:_MOST_FRAMES], period


class Excerpt:
    """A stretch of a recording, read once for all pictures.

    Attributes:
        frames: Its numbers in the source.
        stills: Its first few cycles; none if there are no masks.
        kymogram: Its (frames, samples) levels across the middle of the glottis, at `across_px`.
    """

    def __init__(self, result: Result, video: Frames | None) -> None:
        self.result, self.wave, self.video = result, waveform_of(result), video
        self.frames, self.period = _typical_frames(self.wave)
        first = self.wave.first_frame
        self.own = slice(self.frames.start - first, self.frames.stop - first)
        self.stills: list[Still] = []
        if not isinstance(result, Vibration):
            return
        played = len(self.frames)
        if self.period and played > _MOST_PLAYED:
            played = min(round(_PLAYED_CYCLES * self.period), played)
        wanted = range(0, played, max(round(played / _MOST_PLAYED), 1))[:_MOST_PLAYED]
        crop = _Crop(result, self.own.start, self.own.start + played)
        across, points = result.line_across(0.5, (self.frames.start, self.frames.stop))
        samples = np.linspace(0, len(across) - 1, min(len(across), _MOST_SAMPLES)).astype(int)
        self.across_px, points = across[samples], points[:, samples]
        lines, parts, done = [], [], 0
        for block in self._blocks(result, self.own.start, self.own.stop):
            lines.append(sample_lines(block, points[done:][: len(block)]))
            parts += [f[crop.box].copy() for n, f in enumerate(block, done) if n in wanted]
            done += len(block)
        self.kymogram = np.concatenate(lines)
        white = white_level(np.array(parts[::8]))
        for index, levels in zip(wanted, parts, strict=True):
            self.stills.append(crop.still(self.own.start + index, levels, white))

    def _blocks(self, vibration: Vibration, start: int, stop: int) -> Iterator[NDArray[Any]]:
        return frames_to_show(vibration.segmentation, self.video, start, stop)

    def doubtful(self) -> list[Still]:
        """The least confident frames, no two from the same moment."""
        if not isinstance(self.result, Vibration) or self.result.segmentation.method == "masks":
            return []
        confidence = self.result.segmentation.confidence
        left, apart = confidence.astype(float), min(len(confidence) // (4 * _DOUBTFUL), 200)
        missing, stills = np.isnan(self.result.segmentation.area), []
        deadline = time.perf_counter() + _SECONDS_FOR_DOUBTFUL
        for rank in range(min(_DOUBTFUL, len(confidence))):
            if rank >= 2 and time.perf_counter() > deadline:
                break
            if rank == _MOST_NOT_FOUND:
                left[missing] += 2  # Doubtful outlines must not be crowded out.
            index = int(left.argmin())
            left[max(index - apart, 0) : index + apart + 1] = np.inf
            crop = _Crop(self.result, index, index + 1)
            (levels,) = (
                block[0][crop.box].copy() for block in self._blocks(self.result, index, index + 1)
            )
            still = crop.still(index, levels, white_level(levels))
            caption = f"{still.caption}, confidence {confidence[index]:.2f}"
            stills.append(still._replace(caption=caption))
        return stills


def frames_to_show(
    segmentation: Segmentation, video: Frames | None, start: int, stop: int
) -> Iterator[NDArray[Any]]:
    """Blocks of the segmentation's frames; without a video, its masks as dark on light."""
    shape, first = segmentation.masks.frame_shape, segmentation.first_frame
    if video is None:
        return (~block for block in grey_blocks(segmentation.masks, start, stop, shape))
    return grey_blocks(video, first + start, first + stop, shape)

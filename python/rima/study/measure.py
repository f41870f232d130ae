"""The job of `rima measure`: the voice's measures without segmenting again."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

import rima
from rima.glottis import Segmentation, load_segmentation
from rima.io import open_video
from rima.io.listing import natural_key
from rima.report.outputs import MeasureOptions, write_measures
from rima.study.inputs import state_of
from rima.study.outputs import describe_segmentation, write_area, write_summary
from rima.study.run import Row, Workplace
from rima.voice import Waveform, measure_waveform
from rima.voice.area_table import read_area
from rima.voice.mask_files import read_masks

_TABLES = (".csv", ".tsv", ".txt", ".dat")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_SAVED = "segmentation.npz"


def find_measurable(inputs: list[Path]) -> list[Path]:
    """The inputs, with the folders of a study's recordings in place of its folder of results."""
    return [
        found
        for path in inputs
        for found in sorted(
            (saved.parent for saved in path.glob(f"[!.]*/{_SAVED}")), key=natural_key
        )
        or [path]
    ]


def folder_stem(source: Path) -> str:
    """A name for an input's results. rima's own files go by the folder that they are in."""
    if source.name in (_SAVED, "area.csv"):
        return source.parent.name
    return source.name if source.is_dir() else source.stem


@dataclass(frozen=True)
class MeasureJob:
    """What `rima measure` was asked to do with each input."""

    options: MeasureOptions
    fps: float | None
    column: str | None
    video: Path | None

    def state(self) -> dict[str, Any]:
        """Everything beside the input that the results depend on."""
        return asdict(self) | {"video": self.video and state_of(self.video)}

    def __call__(self, source: Path, place: Workplace) -> Row:
        if source.suffix.lower() in _WORKBOOKS:
            raise ValueError("is a workbook: save the sheet as CSV")
        video = open_video(self.video, threads=place.threads) if self.video else None
        measured: Segmentation | Waveform
        if source.suffix.lower() in _TABLES:
            measured, facts = self._waveform(source)
            settings = {"column": self.column}
        else:
            measured = self._segmentation(source, place.threads)
            if measured.fps is None and video is not None:
                measured.fps, measured.fps_source = video.fps, video.fps_source
            facts, settings = describe_segmentation(measured), measured.settings
        write_area(place.folder / "area.csv", measured.area, measured.fps, measured.first_frame)
        name = folder_stem(source)
        sections, row = write_measures(
            place.folder, measured, video, self.options, name, place.threads
        )
        write_summary(place.folder, place.name, facts | {"settings": settings} | sections)
        about = {"notes": "", "settings": json.dumps(settings), "rima_version": rima.__version__}
        return facts | row | about

    def _waveform(self, source: Path) -> tuple[Waveform, Row]:
        if self.video or self.options.midline or self.options.overlay:
            raise ValueError("holds only areas, and --video, --midline and --overlay need masks")
        area, fps, first_frame = read_area(source, self.column)
        wave = measure_waveform(
            area,
            self.fps or fps,
            open_level=self.options.open_level,
            stretch=self.options.voiced,
            first_frame=first_frame,
        )
        return wave, {
            "frames": len(area),
            "first_frame": first_frame,
            "fps": wave.fps,
            "fps_source": "user" if self.fps else "timestamps" if fps else None,
            "method": "table",
            "frames_open": (abs(area) > 0).sum(),
            "frames_closed": (area == 0).sum(),
            "frames_not_found": np.isnan(area).sum(),
        }

    def _segmentation(self, source: Path, threads: int) -> Segmentation:
        source = source / _SAVED if (source / _SAVED).is_file() else source
        if source.suffix.lower() != ".npz":
            return read_masks(open_video(source, self.fps, threads=threads))
        segmentation = load_segmentation(source)
        if self.fps:
            segmentation.fps, segmentation.fps_source = self.fps, "user"
        return segmentation

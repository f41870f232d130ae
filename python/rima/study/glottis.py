"""The main job on one recording: segment it, measure the voice, and write the results."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import rima
from rima._settings import Settings
from rima.io import open_video
from rima.io.tables import plain
from rima.report.outputs import MeasureOptions, write_measures
from rima.study.inputs import state_of
from rima.study.outputs import describe_segmentation, write_area, write_summary
from rima.study.run import Row, Workplace


@dataclass(frozen=True)
class GlottisJob:
    """What `rima glottis` was asked to do with each recording."""

    method: str
    settings: Settings
    measuring: MeasureOptions
    fps: float | None = None
    roi: tuple[int, ...] | None = None
    frames: slice | None = None
    marks: Path | None = None

    def state(self) -> dict[str, Any]:
        """Everything beside the recording that the results depend on."""
        return asdict(self) | {
            "frames": str(self.frames),
            "marks": self.marks and state_of(self.marks),
        }

    def __call__(self, source: Path, place: Workplace) -> Row:
        video = open_video(source, self.fps, threads=place.threads)
        settings = self.settings
        if self.marks:
            settings = rima.calibrate(video, self.marks, self.roi, place.threads)
            settings.save(place.folder / "settings.json")
        segmentation = rima.segment_glottis(
            video,
            method=self.method,
            roi=self.roi,
            threads=place.threads,
            frames=self.frames,
            settings=settings,
            progress=place.progress,
        )
        # Saving the masks is mostly the system's work, so it goes on while the voice is measured.
        with ThreadPoolExecutor(1, thread_name_prefix="rima-saver") as saver:
            saving = saver.submit(segmentation.save, place.folder / "segmentation.npz")
            sections, measures = write_measures(
                place.folder, segmentation, video, self.measuring, source.name, place.threads
            )
            saving.result()
        write_area(
            place.folder / "area.csv", segmentation.area, segmentation.fps, segmentation.first_frame
        )
        facts = describe_segmentation(segmentation)
        recording = {
            "format": video.format,
            "frame_shape": video.frame_shape,
            "bit_depth": video.bit_depth,
            "notes": video.notes,
            "roi": self.roi,
            "settings": segmentation.settings,
        }
        write_summary(place.folder, place.name, facts | recording | sections)
        settings_text = json.dumps(plain(segmentation.settings | {"roi": self.roi}))
        about = {"settings": settings_text, "rima_version": rima.__version__}
        return facts | measures | {"notes": "; ".join(video.notes)} | about

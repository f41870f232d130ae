"""What the commands write about one recording's voice."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rima.report import summary
from rima.report.excerpt import Excerpt
from rima.report.overlay import write_overlay
from rima.report.page import write_page
from rima.report.picture import draw_picture
from rima.voice import Waveform, measure_vibration
from rima.voice.waveform import OPEN_LEVEL

if TYPE_CHECKING:
    from rima.glottis import Segmentation
    from rima.voice.kymogram import Frames


class MeasureOptions(NamedTuple):
    """How to measure, and which of the larger outputs to make."""

    midline: tuple[tuple[float, float], tuple[float, float]] | None = None
    posterior: str = "top"
    mirrored: bool = False
    open_level: float = OPEN_LEVEL
    voiced: tuple[int | None, int | None] | None = None
    report: bool = True
    overlay: bool = False


def write_measures(
    folder: Path,
    source: Segmentation | Waveform,
    video: Frames | None,
    options: MeasureOptions,
    name: str,
    threads: int | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Measure a segmentation, or take a measured waveform, and write the files about it.

    Returns its sections of `summary.json` and its cells of `cohort.csv`.
    """
    result: summary.Result
    if isinstance(source, Waveform):
        result = source
    else:
        result = measure_vibration(
            source,
            midline=options.midline,
            posterior=options.posterior,
            mirrored=options.mirrored,
            open_level=options.open_level,
            stretch=options.voiced,
            threads=threads,
        )
        if options.overlay:
            write_overlay(folder / "overlay.mp4", result, video)
    summary.write_cycles(folder / "cycles.csv", result)
    if options.report:
        excerpt = Excerpt(result, video)
        draw_picture(folder / "waveform.png", excerpt)
        write_page(folder / "report.html", excerpt, name)
    return summary.sections(result), summary.cohort_row(result)

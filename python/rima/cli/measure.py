"""`rima measure`: the voice's measures from a saved segmentation, masks or an area waveform."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rima.cli import measure_options as shared
from rima.cli.common import DEFAULT_OUT, Fps, Out, Threads, run_study
from rima.cli.glottis import in_full
from rima.glottis.limits import checked_fps


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(measure)


def measure(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="INPUT...",
            help="A segmentation.npz, its folder or a study's results; masks as a folder, "
            "TIFF stack or video; or an area waveform as CSV.",
        ),
    ],
    out: Out = DEFAULT_OUT,
    fps: Fps = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The CSV's column of areas, by name or number.")
    ] = None,
    video: Annotated[
        Path | None, Option(metavar="FILE", help="The recording, to show under the outlines.")
    ] = None,
    midline: shared.Midline = None,
    posterior: shared.Posterior = "top",
    mirrored: shared.Mirrored = False,
    open_level: shared.OpenLevel = shared.OPEN_LEVEL,
    voiced: shared.Voiced = None,
    report: shared.Report = True,
    overlay: shared.Overlay = False,
    threads: Threads = None,
) -> None:
    """Measure the voice without segmenting again.

    Each input gets a folder in DIR, and a row in DIR/cohort.csv.
    """
    from rima.study import Study
    from rima.study.measure import MeasureJob, find_measurable, folder_stem

    inputs = find_measurable(inputs)
    if video and len(inputs) > 1:
        raise ValueError("--video belongs to one input: give that one alone")
    options = shared.measure_options(
        midline, posterior, mirrored, open_level, voiced, report, overlay
    )
    job = MeasureJob(options, checked_fps(fps), column, video and video.absolute())
    study = Study("measure", job, inputs, out, job.state(), stem=folder_stem)
    run_study(study, in_full, threads=threads)

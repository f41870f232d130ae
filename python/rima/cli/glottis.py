"""`rima glottis`: from recordings to their glottal area waveforms and measures."""

import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from rima._settings import Settings
from rima.cli import measure_options as measuring
from rima.cli.common import (
    DEFAULT_OUT,
    Fps,
    Out,
    Threads,
    fact_lines,
    frame_range,
    rate_text,
    run_study,
)
from rima.glottis.limits import checked_fps
from rima.glottis.methods import settings_for
from rima.io.errors import printable

if TYPE_CHECKING:
    from rima.study import Outcome


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(glottis)


def glottis(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Recordings, or folders of them.")
    ],
    out: Out = DEFAULT_OUT,
    fps: Fps = None,
    method: Annotated[str, Option(metavar="M", help="adaptive, planar or rayleigh.")] = "adaptive",
    roi: Annotated[
        str | None,
        Option(metavar="T,L,B,R", help="A box around the glottis: top, left, bottom, right."),
    ] = None,
    frames: Annotated[
        str | None, Option(metavar="A:B", help="Only frames A to B - 1, counted from 0.")
    ] = None,
    edge_level: Annotated[
        float | None,
        Option(metavar="X", help="Where the edge lies, from the glottis (0) to the folds (1)."),
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="The method's saved settings.")
    ] = None,
    marks: Annotated[
        Path | None,
        Option(metavar="DIR", help="Calibrate on your own masks, named by frame number."),
    ] = None,
    midline: measuring.Midline = None,
    posterior: measuring.Posterior = "top",
    mirrored: measuring.Mirrored = False,
    open_level: measuring.OpenLevel = measuring.OPEN_LEVEL,
    voiced: measuring.Voiced = None,
    report: measuring.Report = True,
    overlay: measuring.Overlay = False,
    threads: Threads = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
) -> None:
    """Find the glottis in recordings and measure the voice.

    Each recording gets a folder in DIR, and a row in DIR/cohort.csv. Run again, the same command
    does only what is missing or has changed.
    """
    from rima.study import Study
    from rima.study.glottis import GlottisJob
    from rima.study.inputs import find_recordings

    recordings = find_recordings(inputs)
    if marks and (method != "adaptive" or settings or edge_level is not None):
        raise ValueError("--marks chooses the settings: drop --method, --settings and --edge-level")
    if marks and len(recordings) > 1:
        raise ValueError(
            "--marks belong to one recording: run that alone, "
            "then give its settings.json to the others with --settings"
        )
    job = GlottisJob(
        method,
        _settings(method, settings, edge_level),
        measuring.measure_options(
            midline, posterior, mirrored, open_level, voiced, report, overlay
        ),
        fps=checked_fps(fps),
        roi=None if roi is None else _box(roi),
        frames=None if frames is None else frame_range(frames, "--frames"),
        marks=marks and marks.absolute(),
    )
    study = Study("glottis", job, recordings, out, job.state())
    show = in_full if len(recordings) == 1 else in_brief
    run_study(study, show, threads=threads, scheduler=scheduler)


def _settings(method: str, saved: Path | None, edge_level: float | None) -> Settings:
    settings = settings_for(method, saved)
    if edge_level is None:
        return settings
    if "edge_level" not in settings.as_dict():
        raise ValueError(f"--edge-level does not apply to the method {method}")
    return dataclasses.replace(settings, edge_level=edge_level)  # type: ignore[call-arg]


def _box(text: str) -> tuple[int, ...]:
    """`top,left,bottom,right`."""
    if not re.fullmatch(r"\s*\d+([,\s]+\d+){3}\s*", text):
        raise ValueError(f"--roi must be top,left,bottom,right, such as 40,60,200,180, not {text}")
    top, left, bottom, right = box = tuple(map(int, re.findall(r"\d+", text)))
    if top >= bottom or left >= right:
        raise ValueError(f"--roi {text} is empty: its order is top,left,bottom,right")
    return box


def in_brief(outcome: "Outcome") -> str:
    """One line about a recording of a study."""
    row = outcome.row or {}
    facts = [f"{row['frames']} frames"]
    if row["frames_not_found"]:
        facts.append(f"glottis not found in {row['frames_not_found']}")
    if row["f0_hz"]:
        facts.append(f"{row['f0_hz']:.1f} Hz")
    if row["fps"] is None:
        facts.append("capture rate unknown (--fps supplies it)")
    facts += filter(None, [row["notes"], "up to date" if outcome.reused else None])
    return f"{outcome.input} -> {outcome.folder}: {'; '.join(facts)}"


def in_full(outcome: "Outcome") -> str:
    """A short table about one recording."""
    from rima.report.summary import terminal_lines

    row = outcome.row or {}
    counts = "{frames}: {frames_open} open, {frames_closed} closed, {frames_not_found} not found"
    facts = [
        ("Frames", counts.format_map(row)),
        ("Capture rate", rate_text(row["fps"], row["fps_source"])),
    ]
    if row["notes"]:
        facts.append(("Note", row["notes"]))
    heading = printable(f"{outcome.input} -> {outcome.folder}")
    return "\n".join([heading, fact_lines(facts), *terminal_lines(row)])

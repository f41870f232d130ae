"""`rima demo`: the main job on a simulated larynx, whose truth is known."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import typer

import rima
from rima._optional import needed_for
from rima.cli.common import Out, fact_lines, run_study
from rima.cli.glottis import in_full
from rima.glottis.methods import settings_for

if TYPE_CHECKING:
    from rima.study import Outcome, Row, Workplace

_FRAMES = 400
_RECORDING = "recording.mkv"


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(demo)


def demo(out: Out = Path("rima-demo")) -> None:
    """Try rima on a simulated recording, and see how near the truth it comes."""
    from rima.study import Study

    study = Study("demo", _simulate_and_analyse, [out / "demo"], out, {})
    run_study(study, _show)


def _simulate_and_analyse(_: Path, place: "Workplace") -> "Row":
    from rima.report.outputs import MeasureOptions
    from rima.study.glottis import GlottisJob

    larynx = rima.simulate_larynx(_FRAMES)
    _record(place.folder / _RECORDING, larynx)
    job = GlottisJob("adaptive", settings_for("adaptive", None), MeasureOptions())
    row = job(place.folder / _RECORDING, place._replace(name="simulated larynx"))
    score = rima.score(rima.load_segmentation(place.folder / "segmentation.npz"), larynx.masks)
    return row | {
        "mean_iou": score.mean_iou,
        "area_rms_error_px": score.area_mse**0.5,
        "true_max_area_px": larynx.area.max(),
        "true_f0_hz": larynx.parameters.f0_hz,
    }


def _record(path: Path, larynx: "rima.SimulatedLarynx") -> None:
    """Write a lossless video, and see that it reads back the same."""
    with needed_for("the demo"):
        import av

    _, rows, columns = larynx.video.shape
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "ffv1", round(larynx.fps), width=columns, height=rows, pix_fmt="gray"
        )
        for frame in larynx.video:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode())
    # This file is sound, so whatever is said against it is a fault.
    try:
        video = rima.open_video(path)
        is_same = video.fps == larynx.fps and np.array_equal(video, larynx.video)
    except ValueError as error:
        raise RuntimeError(f"the demo's own video is refused: {error}") from error
    if not is_same:
        raise RuntimeError("the demo's own video reads back with other frames or another rate")


def _show(outcome: "Outcome") -> str:
    row = outcome.row or {}
    facts = [
        ("Mean IoU", "{mean_iou:.3f}, where 1 is a perfect outline"),
        (
            "Area error",
            "{area_rms_error_px:.1f} px (RMS), on areas up to {true_max_area_px:.0f} px",
        ),
        ("True frequency", "{true_f0_hz:.1f} Hz"),
    ]
    return "\n".join(
        [
            in_full(outcome._replace(input=Path("A simulated larynx"))),
            "Against the truth",
            fact_lines((name, text.format_map(row)) for name, text in facts),
            f"Open {outcome.folder}/report.html in a browser to see it.",
        ]
    )

"""The options of every command that measures the voice."""

from typing import TYPE_CHECKING, Annotated

import typer

from rima.cli.common import frame_range
from rima.voice.midline import checked_posterior
from rima.voice.waveform import OPEN_LEVEL as OPEN_LEVEL
from rima.voice.waveform import checked_open_level

if TYPE_CHECKING:
    from rima.report.outputs import MeasureOptions

Midline = Annotated[
    str | None,
    typer.Option(
        metavar="ROW,COL,ROW,COL",
        help="The midline's posterior and anterior point.  [default: where the folds meet]",
    ),
]
Posterior = Annotated[
    str,
    typer.Option(
        metavar="SIDE",
        help="Where the posterior end is in the picture: top, bottom, left or right.",
    ),
]
Mirrored = Annotated[
    bool, typer.Option("--mirrored", help="The picture is a mirror image: swap left and right.")
]
OpenLevel = Annotated[
    float,
    typer.Option(metavar="SHARE", help="The share of a cycle's amplitude above which it is open."),
]
Voiced = Annotated[
    str | None,
    typer.Option(metavar="A:B", help="Measure the voice in these frames only.  [default: all]"),
]
Report = Annotated[bool, typer.Option(help="Write report.html and waveform.png.")]
Overlay = Annotated[
    bool, typer.Option("--overlay", help="Write overlay.mp4: every frame with its outline.")
]


def _points(text: str) -> tuple[tuple[float, float], tuple[float, float]]:
    try:
        row, column, last_row, last_column = map(float, text.replace(",", " ").split())
    except ValueError:
        raise ValueError(
            f"--midline takes the posterior row and column, then the anterior, got {text!r}"
        ) from None
    return (row, column), (last_row, last_column)


def measure_options(
    midline: str | None,
    posterior: str,
    mirrored: bool,
    open_level: float,
    voiced: str | None,
    report: bool,
    overlay: bool,
) -> "MeasureOptions":
    """The options as typed, checked before any work is done."""
    from rima.report.outputs import MeasureOptions

    stretch = None if voiced is None else frame_range(voiced, "--voiced")
    return MeasureOptions(
        None if midline is None else _points(midline),
        checked_posterior(posterior.lower()),
        mirrored,
        checked_open_level(open_level),
        stretch and (stretch.start, stretch.stop),
        report,
        overlay,
    )

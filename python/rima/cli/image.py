"""`rima image`."""

import dataclasses
import functools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rima.cli.common import DEFAULT_OUT, Out, Threads, run_study
from rima.image.segment import resolve
from rima.image.settings import ImageSettings
from rima.io.listing import list_pictures

if TYPE_CHECKING:
    from rima.study import Outcome

Method = Annotated[
    str | None, typer.Option(metavar="M", help="gunmm, plateau, mixture or otsu.  [default: gunmm]")
]
Classes = Annotated[
    int | None,
    typer.Option(metavar="N", help="The number of classes.  [default: as the histogram shows]"),
]
Strict = Annotated[
    bool, typer.Option("--strict", help="With plateau: a whole plateau must stay within δ.")
]


def image(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Pictures, or folders of them.")
    ],
    out: Out = DEFAULT_OUT,
    method: Method = None,
    classes: Classes = None,
    strict: Strict = False,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings that `rima tune` saved.")
    ] = None,
    channels: Annotated[
        bool, typer.Option("--channels", help="Give each colour or band its own thresholds.")
    ] = False,
    compress: Annotated[
        bool, typer.Option("--compress", help="Also write a PNG with one level for each class.")
    ] = False,
    figure: Annotated[bool, typer.Option(help="Draw the histogram beside the classes.")] = True,
    threads: Threads = None,
) -> None:
    """Segment still images by their histogram.

    Each gets a folder with labels.png, summary.json and figure.png, and a row in images.csv.
    """
    from rima.study import Study
    from rima.study.image import write_results

    chosen = choose(method, classes, strict, settings)
    options: dict[str, Any] = {"by_channel": channels, "compress": compress, "figure": figure}
    work = functools.partial(write_results, settings=chosen, **options)
    pictures = [picture for path in inputs for picture in _pictures(path)]
    study = Study("image", work, pictures, out, chosen.as_dict() | options, table="images.csv")
    run_study(study, _show, threads=threads)


def choose(
    method: str | None, classes: int | None, strict: bool, saved: Path | None
) -> ImageSettings:
    """The settings that the options amount to."""
    settings = ImageSettings.load(saved) if saved else ImageSettings()
    return resolve(
        method, classes, dataclasses.replace(settings, strict=strict or settings.strict)
    )[1]


def _pictures(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if pictures := list_pictures(path):
        return pictures
    raise ValueError(f"{path}: holds no PNG, BMP, JPEG or TIFF pictures")


def _show(outcome: "Outcome") -> str:
    row = outcome.row or {}
    text = f"{row['classes']} classes, thresholds {row['thresholds']}"
    if row["classes"] == 1:
        text = "1 class, no threshold"
    if "ratio" in row:
        loss = "no loss" if row["psnr_db"] is None else f"PSNR {row['psnr_db']:.1f} dB"
        text += f"; {row['ratio']:.1f}:1 with {row['bits']}-bit pixels, {loss}"
    return f"{outcome.input}: {text} -> {outcome.folder}"


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(image)

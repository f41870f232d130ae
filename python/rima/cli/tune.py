"""`rima tune`."""

from pathlib import Path
from typing import Annotated

import typer

from rima.cli.common import progress_bar
from rima.cli.image import Classes, Method, Strict, choose
from rima.image.settings import ImageSettings
from rima.image.tuning import tune_image
from rima.io.errors import printable
from rima.io.listing import list_pictures

_ENDINGS = ("_mask", "_seg", "_labels")


def tune(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The pictures.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="The settings to write.")
    ] = Path("image-settings.json"),
    truth: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Their segmentations, if not in FOLDER.")
    ] = None,
    method: Method = None,
    classes: Classes = None,
    strict: Strict = False,
    score: Annotated[
        str | None,
        typer.Option(metavar="S", help="dice, pri or covering.  [default: dice for masks]"),
    ] = None,
) -> None:
    """Tune `rima image` on pictures that people have segmented.

    The segmentation of a.png is a_mask.png, a_seg.png or a_labels.png, or a.png in another folder.
    It has one value or colour for each region.
    """
    start = choose(method, classes, strict, None)
    if not out.parent.is_dir():
        raise FileNotFoundError(f"cannot write {out}: there is no folder {out.parent}")
    if out.exists():
        try:
            ImageSettings.load(out)
        except ValueError:
            raise FileExistsError(
                f"{out} exists and holds no image settings, so it stays"
            ) from None
    pairs = _pairs(folder, truth or folder)
    with progress_bar() as bar:
        tuned = tune_image([*pairs], [*pairs.values()], score=score, settings=start, progress=bar)
    tuned.save(out)
    before = start.as_dict()
    changes = [
        f"{name}={value}" for name, value in tuned.as_dict().items() if value != before[name]
    ]
    found = ", ".join(changes) or "the defaults are as good as any"
    print(printable(f"{out}: tuned {tuned.method} on {len(pairs)} pictures: {found}"))


def _pairs(folder: Path, truth: Path) -> dict[Path, list[Path]]:
    """Each picture with its segmentations."""
    endings = _ENDINGS if truth.samefile(folder) else ("", *_ENDINGS)
    maps = {path.stem.casefold(): path for path in list_pictures(truth)}
    pairs = {}
    for picture in list_pictures(folder):
        name = picture.stem.casefold()
        if not name.endswith(_ENDINGS):
            pairs[picture] = [maps[name + ending] for ending in endings if name + ending in maps]
            if not pairs[picture]:
                raise ValueError(
                    f"{picture}: has no {picture.stem}_mask.png or the like in {truth}"
                )
    if not pairs:
        raise ValueError(f"{folder}: holds no PNG, BMP, JPEG or TIFF pictures")
    return pairs


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(tune)

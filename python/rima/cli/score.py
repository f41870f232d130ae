"""`rima score`: how near a result comes to the user's own masks."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import rima
from rima.cli.common import fact_lines

_WORST_FRAMES = 5


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(score)


def score(
    result: Annotated[
        Path,
        typer.Argument(metavar="RESULT", help="A segmentation.npz, or the folder that has it."),
    ],
    marks: Annotated[
        Path,
        typer.Argument(
            metavar="MARKS",
            help="A folder of masks, named by frame number; or a stack or video of all masks.",
        ),
    ],
) -> None:
    """Compare a result with your own masks."""
    from rima.voice.mask_files import read_masks

    file = result / "segmentation.npz" if result.is_dir() else result
    segmentation = rima.load_segmentation(file)
    truth = marks if marks.is_dir() else read_masks(rima.open_video(marks)).masks
    found = rima.score(segmentation, truth, name=file.resolve().parent.name)
    worst = np.argsort(found.iou, kind="stable")[:_WORST_FRAMES]
    any_open = found.marked_area.any()
    facts = [
        ("Marked frames", f"{len(found.frames)}, of which not found: {np.isnan(found.area).sum()}"),
        ("Mean IoU", f"{found.mean_iou:.3f}"),
        ("IoU of open frames", f"{found.open_iou:.3f}" if any_open else "none is marked open"),
        ("Area error (RMS)", f"{found.area_mse**0.5:.1f} px"),
        ("Worst frames", ", ".join(f"{found.frames[i]} ({found.iou[i]:.2f})" for i in worst)),
    ]
    print(fact_lines(facts))

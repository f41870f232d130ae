"""`rima info`: what rima sees in a recording."""

from pathlib import Path
from typing import Annotated

import typer

from rima.cli.common import Fps, fact_lines, rate_text
from rima.cli.failures import print_error
from rima.io import Video, open_video
from rima.io.errors import printable


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(info)


def info(
    inputs: Annotated[list[Path], typer.Argument(help="Recordings.", metavar="INPUT...")],
    fps: Fps = None,
) -> None:
    """Show a recording's size, depth and capture rate."""
    failed = False
    for path in inputs:
        try:
            print(_describe(open_video(path, fps)))
        except Exception as error:
            print_error(error)
            failed = True
    raise typer.Exit(failed)


def _describe(video: Video) -> str:
    frames, rows, columns = video.shape
    facts = [
        ("Format", video.format),
        ("Frames", str(frames)),
        ("Size", f"{rows} x {columns} (rows x columns)"),
        ("Depth", f"{video.bit_depth} bits, read as {video.dtype}"),
    ]
    facts.append(("Capture rate", rate_text(video.fps, video.fps_source)))
    if video.fps:
        facts.append(("Duration", f"{frames / video.fps:.4g} s"))
    facts += [("Note", note) for note in video.notes]
    return f"{printable(str(video.path))}\n{fact_lines(facts)}"

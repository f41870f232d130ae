"""`rima info`: what rima sees in a recording."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rima.io import Video, open_video
from rima.io.errors import EXPECTED, describe, printable

_RATE_SOURCES = {
    "user": "--fps",
    "sidecar": "the sidecar file beside it",
    "timestamps": "the frames' timestamps",
    "header": "the camera's header",
    "container": "the container",
}


def register(app: typer.Typer) -> None:
    """Add the command."""
    app.command()(info)


def info(
    inputs: Annotated[list[Path], typer.Argument(help="Recordings.", metavar="INPUT...")],
    fps: Annotated[float | None, typer.Option(help="The capture rate, in frames/s.")] = None,
) -> None:
    """Show a recording's size, depth and capture rate."""
    failed = False
    for path in inputs:
        try:
            print("\n".join(map(printable, _lines(open_video(path, fps)))))
        except EXPECTED as error:
            print(f"rima: {describe(error)}", file=sys.stderr)
            failed = True
    raise typer.Exit(failed)


def _lines(video: Video) -> list[str]:
    frames, rows, columns = video.shape
    facts = [
        ("format", video.format),
        ("frames", str(frames)),
        ("size", f"{rows} x {columns} (rows x columns)"),
        ("depth", f"{video.bit_depth} bits, read as {video.dtype}"),
    ]
    if video.fps and video.fps_source:
        facts.append(
            ("capture rate", f"{video.fps:.6g} frames/s, from {_RATE_SOURCES[video.fps_source]}")
        )
        facts.append(("duration", f"{frames / video.fps:.4g} s"))
    else:
        facts.append(("capture rate", "unknown; --fps supplies it"))
    facts += [("note", note) for note in video.notes]
    return [str(video.path), *(f"  {name:<14}{value}" for name, value in facts)]

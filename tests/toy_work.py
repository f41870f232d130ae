"""Work for tests of studies. Worker processes import it, so it is a module of its own."""

import errno
import os

import rima


def shout(source, place):
    """Write the input in capitals, or go wrong in the way that its text asks for."""
    text = source.read_text()
    (place.folder / "first.txt").write_text(text.upper())
    if text == "bad":
        rima.open_video(source)
    if text == "fault":
        raise KeyError("fault")
    if text == "crash":
        os._exit(9)
    if text == "full" and not source.with_name("room").exists():
        raise OSError(errno.ENOSPC, "No space left on device")
    (place.folder / "second.txt").write_text(text)
    return {"letters": len(text), "missing": float("nan")}

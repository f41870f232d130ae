"""Errors that name the file and the cause, on one line."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rima._faults import is_damage, is_fault, versions
from rima.io.limits import MAX_HEADER_BYTES


def explain(error: BaseException) -> str:
    """The line that a user is shown for a failure. A fault in rima is called one."""
    if not is_fault(error):
        return describe(error)
    return (
        "stopped by a fault in rima or its installation, not in the input: "
        f"{type(error).__name__}: {describe(error)} ({versions()}). "
        "`rima --traceback ...` shows where"
    )


def describe(error: BaseException) -> str:
    """The error as one line, without Python's decorations."""
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, MemoryError):
        text = f"out of memory. {error}"
    else:
        text = str(error) or type(error).__name__
    return printable(" ".join(text.splitlines()).strip())


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a terminal shows and never obeys it."""
    return "".join(ascii(letter)[1:-1] if _is_control(ord(letter)) else letter for letter in text)


def _is_control(code: int) -> bool:
    return code < 0x20 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xE000


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Start the error for a bad file with its name. A fault in rima passes through as it is."""
    try:
        yield
    except (ModuleNotFoundError, MemoryError, FileNotFoundError, PermissionError, _NamedError):
        raise
    except Exception as error:
        if is_fault(error) and not is_damage(error):
            raise
        cause = getattr(error, "strerror", None) or error
        verdict = "" if isinstance(error, ValueError) else "is damaged or cannot be read: "
        raise _NamedError(f"{path}: {verdict}{cause}") from error


class _NamedError(ValueError):
    """A ValueError that already names its file."""


def file_size(path: Path) -> int:
    """The size of an ordinary file. Reading a pipe or a device could wait for ever."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("is not an ordinary file")
    if status.st_size == 0:
        raise ValueError("the file is empty")
    return status.st_size


def read_header_bytes(path: Path) -> bytes:
    """All of a header or sidecar file."""
    if file_size(path) > MAX_HEADER_BYTES:
        raise ValueError(f"is past the limit of {MAX_HEADER_BYTES:,} bytes for a header")
    return path.read_bytes()


def mixed_sizes(name: str, shape: tuple[int, ...], first: tuple[int, ...]) -> ValueError:
    """The error for a frame of another size than the first."""
    return ValueError(
        f"has frames of mixed sizes: {name} is {shape[0]} x {shape[1]}, "
        f"but the first is {first[0]} x {first[1]}"
    )

"""Telling bad input from a fault in rima or its installation.

An error's type cannot do that alone: a bug raises `ValueError` too, and a parser raises nearly
anything on a damaged file. So where the error was raised counts as well.
"""

import re
import sys
from types import FrameType, TracebackType

# The libraries that are handed a file's bytes, and FFmpeg's and csv's own errors.
_PARSERS = re.compile(r"(PIL|tifffile|json|_csv|av\.error|numpy\.lib\._?format(_impl)?)\b")


def is_fault(error: BaseException) -> bool:
    """False for rima's refusal of an input, and for the system's: a full disk, a missing file."""
    if _is_refusal(error):
        return False
    from_system = isinstance(error, OSError) and error.errno is not None
    return is_broken_code(error) or not (from_system or isinstance(error, MemoryError))


def is_damage(error: BaseException) -> bool:
    """Whether a parser gave up on what a file holds."""
    modules = [type(error).__module__, *(_module(step.tb_frame) for step in _steps(error))]
    return any(map(_PARSERS.match, modules)) and not is_broken_code(error)


def is_broken_code(error: BaseException) -> bool:
    """Whether no input can cause this: a name or an argument is gone, or an import fails."""
    return (
        isinstance(error, ImportError | NameError | AttributeError | SystemError | Warning)
        or (
            isinstance(error, TypeError) and bool(re.search("(keyword|positional) arg", str(error)))
        )
        or any(step.tb_frame.f_code.co_name == "<module>" for step in _steps(error)[1:])
        # Pillow reports a decoder that it was built without as an OSError.
        or (error.__cause__ is not None and is_broken_code(error.__cause__))
    )


def _is_refusal(error: BaseException) -> bool:
    """Whether a `raise` in rima, or the core, turned something down."""
    import dis

    if type(error).__module__ == "rima._core":
        return True
    steps = _steps(error)
    if not steps or not re.match(r"rima\b", _module(frame := steps[-1].tb_frame)):
        return False
    is_raised = dis.opname[frame.f_code.co_code[steps[-1].tb_lasti]] == "RAISE_VARARGS"
    return is_raised and isinstance(error, ValueError | TypeError | OSError | ModuleNotFoundError)


def _steps(error: BaseException) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def trace_of(error: BaseException) -> str:
    """The traceback as text."""
    import traceback

    try:
        return "".join(traceback.format_exception(error))
    except Exception:  # To word its hints, Python may import the broken package once more.
        return "".join(traceback.format_tb(error.__traceback__))


def versions() -> str:
    """The versions of rima, Python and the libraries that rima requires."""
    import platform
    from importlib import metadata

    from rima import __version__

    found = [f"rima {__version__}", f"Python {platform.python_version()}"]
    required = (line for own in metadata.distributions(name="rima") for line in own.requires or ())
    for name in dict.fromkeys(re.split(r"[^\w-]", line)[0] for line in required if ";" not in line):
        installed = next(iter(metadata.distributions(name=name)), None)
        found.append(f"{name} {installed.version if installed else 'missing'}")
    return f"{', '.join(found)}, on {sys.platform} {platform.machine()}"

"""What every benchmark shares: its arguments, side-by-side timing, and its tables in the docs."""

import argparse
import os
import platform
import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rima._core import simd

DOCS = Path(__file__).parents[1] / "docs"


def arguments(description: str | None) -> argparse.Namespace:
    """The data folder, and whether to rewrite the docs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds bagls/, bsds/ and the rest")
    parser.add_argument("--write", action="store_true", help="put the tables into docs/")
    return parser.parse_args()


def race(*runners: Callable[[], object], seconds: float = 0.5, rounds: int = 3) -> list[float]:
    """Each runner's best time. They take turns, so that the machine's moods touch all alike."""
    best = [float("inf")] * len(runners)
    deadline = time.perf_counter() + seconds
    while rounds > 0 or time.perf_counter() < deadline:
        rounds -= 1
        for index, runner in enumerate(runners):
            start = time.perf_counter()
            runner()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def hardware() -> str:
    """The machine, for the line under a table of timings."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor()
    python = platform.python_version()
    return f"{processor}, {os.cpu_count()} cores, {simd.available()[-1]}, Python {python}"


def publish(
    name: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    write: bool,
    timed: bool = False,
) -> None:
    """Print a table and, if asked, put it between `<!-- table: name -->` and `<!-- end -->`."""
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
    if timed:
        table += f"\n\nMeasured on {hardware()}."
    print(f"\n{name}\n{table}", flush=True)
    if not write:
        return
    opening = f"<!-- table: {name} -->\n"
    for page in DOCS.glob("*.md"):
        before, found, rest = page.read_text(encoding="utf-8").partition(opening)
        if found:
            after = rest[rest.index("<!-- end -->") :]
            page.write_text(f"{before}{opening}{table}\n{after}", encoding="utf-8")
            return
    raise LookupError(f"no page in docs/ has the marker {opening!r}")

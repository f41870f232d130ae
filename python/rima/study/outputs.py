"""The files that hold one recording's results."""

from __future__ import annotations

import math
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rima
from rima.glottis import Segmentation
from rima.io.tables import write_json

FORMAT_VERSION = 1
_ROWS_AT_ONCE = 2**14


def write_area(
    path: Path, area: NDArray[np.float64], fps: float | None, first_frame: int = 0
) -> None:
    """Write `frame,time_s,area_px,status`. Unknown times and areas are empty cells."""
    # Few areas occur, so the end of a line is formatted once for each of them.
    areas, which = np.unique(area, return_inverse=True)
    endings = np.array([_ending(value) for value in areas.tolist()], object)
    frames = np.arange(first_frame, first_frame + len(area))
    line = "%d,%.10g,%s\n" if fps else "%d,%s,%s\n"
    with path.open("w", encoding="ascii", newline="") as file:
        file.write("frame,time_s,area_px,status\n")
        for start in range(0, len(frames), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            time_cells = (frames[rows] / fps).tolist() if fps else repeat("")
            values = zip(frames[rows].tolist(), time_cells, endings[which[rows]], strict=False)
            file.write("".join(map(line.__mod__, values)))


def _ending(area: float) -> str:
    if math.isnan(area):
        return ",not_found"
    return f"{area:.10g},{'open' if area else 'closed'}"


def describe_segmentation(segmentation: Segmentation) -> dict[str, Any]:
    """Flat facts, for `summary.json` and for the table of a study."""
    area = segmentation.area
    found = area[~np.isnan(area)]
    return {
        "frames": len(area),
        "first_frame": segmentation.first_frame,
        "fps": segmentation.fps,
        "fps_source": segmentation.fps_source,
        "method": segmentation.method,
        "frames_open": np.count_nonzero(found),
        "frames_closed": len(found) - np.count_nonzero(found),
        "frames_not_found": len(area) - len(found),
        "mean_area_px": found.mean() if len(found) else None,
        "max_area_px": found.max() if len(found) else None,
    }


def write_summary(folder: Path, name: str, sections: dict[str, Any]) -> None:
    """Write `summary.json`: the versions, the input's name, then `sections`."""
    heading = {"format_version": FORMAT_VERSION, "rima_version": rima.__version__, "input": name}
    write_json(folder / "summary.json", heading | sections)

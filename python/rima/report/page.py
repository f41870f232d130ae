"""The report: one HTML file that needs no network."""

from __future__ import annotations

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._atomic import StrPath, replacing
from rima._core import __version__
from rima._optional import needed_for
from rima.io.errors import printable
from rima.report import charts, drawing, summary
from rima.report.excerpt import Excerpt
from rima.voice import Vibration
from rima.voice.measures import DEFINITIONS

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.voice._signal import Floats
    from rima.voice.kymogram import Frames

_LISTED_STRETCHES = 6


def _data_url(pixels: NDArray[Any], kind: str = "png") -> str:
    """Grey or RGB pixels as an address; booleans as an outline on nothing."""
    from PIL import Image

    picture, stored, options = Image.fromarray(pixels), io.BytesIO(), {}
    if pixels.dtype == bool:
        picture = Image.fromarray(pixels.view(np.uint8))
        picture.putpalette([0, 0, 0, *drawing.rgb(drawing.OUTLINE).tolist()])
        options = {"transparency": 0, "bits": 1}
    picture.save(stored, kind, quality=72, compress_level=3, **options)
    return f"data:image/{kind};base64,{base64.b64encode(stored.getvalue()).decode()}"


def _svg_points(points: Floats, width: float, height: float) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in (points * [width, height]).tolist())


def _facts(result: summary.Result) -> dict[str, str]:
    """What a reader needs to know to trust or to repeat the measures."""
    wave = summary.waveform_of(result)
    frames, missing = len(wave.area), int(np.isnan(wave.area).sum())
    facts = {
        "Frames": f"{frames:,} from frame {wave.first_frame:,}; not found in {missing:,}",
        "Capture rate": f"{wave.fps:,.6g} frames/s" if wave.fps else "unknown; --fps supplies it",
    }
    listed = ", ".join(f"{start}:{stop}" for start, stop in wave.voiced[:_LISTED_STRETCHES])
    more = len(wave.voiced) - _LISTED_STRETCHES
    facts["Voiced"] = "no stretch was found"
    if wave.voiced:
        facts["Voiced"] = f"{summary.cycle_count(len(wave.cycles))} in frames {listed}"
        facts["Voiced"] += f" and {more:,} more stretches" if more > 0 else ""
    if wave.stretch[1] - wave.stretch[0] < frames:
        facts["Voiced"] += "; only frames {}:{} were searched".format(*wave.stretch)
    facts["Open level"] = f"{100 * wave.open_level:g}% of each cycle's amplitude above its minimum"
    if isinstance(result, Vibration):
        made = result.segmentation
        if wave.fps and wave.fps == made.fps:
            facts["Capture rate"] += f" (source: {made.fps_source})"
        settings = ", ".join(f"{name} {value}" for name, value in made.settings.items())
        method = "masks made elsewhere" if made.method == "masks" else made.method
        facts["Segmentation"] = f"{method}: {settings}"[:1000] if settings else method[:1000]
    if midline := summary.describe_midline(result):
        size = "{length_px:.0f} px long, turned {tilt_deg:z.1f}°; {source_in_words}"
        facts |= {"Midline": size.format_map(midline), "Orientation": midline["orientation"]}
    return facts


def write_page(path: StrPath, excerpt: Excerpt, name: str) -> None:
    """Write the report on an excerpt's recording."""
    with needed_for("the report"):
        import jinja2
        import PIL.Image  # noqa: F401

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": summary.figure, "url": _data_url, "points": _svg_points}
    page = environment.get_template("report.html").render(
        name=printable(name),
        version=__version__,
        facts={key: printable(text) for key, text in _facts(excerpt.result).items()},
        measures=summary.all_measures(excerpt.result),
        definitions=DEFINITIONS,
        colours=drawing,
        excerpt=excerpt,
        overview=charts.overview(excerpt),
        pitch=charts.pitch(excerpt.wave),
        detail=charts.detail(excerpt),
        vibrograms=charts.vibrograms(excerpt),
        doubtful=excerpt.doubtful(),
    )
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")


def write_report(
    path: StrPath, result: summary.Result, video: Frames | None = None, name: str = "Recording"
) -> None:
    """Write an HTML report, which stays under 5 MB however long the recording is.

    Args:
        path: The file.
        result: What `measure_vibration` or `measure_waveform` returned.
        video: The recording that was segmented. Without it, the masks stand in for the frames.
        name: The page's title.
    """
    write_page(path, Excerpt(result, video), name)

"""The job of `rima image`: the files for one picture."""

from pathlib import Path

import numpy as np

import rima
from rima._optional import needed_for
from rima.image.compression import class_means, compress_image
from rima.image.reading import load
from rima.image.result import ImageSegmentation
from rima.image.segment import segment_image
from rima.image.settings import ImageSettings
from rima.io.tables import write_json
from rima.study.run import Row, Workplace

FORMAT_VERSION = 1


def write_results(
    source: Path,
    place: Workplace,
    *,
    settings: ImageSettings,
    by_channel: bool,
    compress: bool,
    figure: bool,
) -> Row:
    """Segment a picture, fill its folder, and return its row of the table."""
    axis = -1 if by_channel else None
    image = load(source, axis)
    result = segment_image(image, threads=place.threads, settings=settings, channel_axis=axis)
    _write_labels(place.folder / "labels.png", result)
    sizes, means = class_means(np.atleast_3d(image), result.labels, result.classes)
    summary = {
        "format_version": FORMAT_VERSION,
        "rima_version": rima.__version__,
        "input": place.name,
        "shape": result.labels.shape,
        "method": result.method,
        "classes": result.classes,
        "thresholds": result.thresholds,
        "class_pixels": sizes,
        "class_means": means if by_channel else means[:, 0],
        "combinations": result.combinations if by_channel else None,
        "channels": [channel.as_dict() for channel in result.channels],
        "settings": settings.as_dict(),
    }
    listed = (
        " ".join(f"{t:.7g}" for t in channel.thresholds.tolist()) for channel in result.channels
    )
    row: Row = {
        "method": result.method,
        "classes": result.classes,
        "thresholds": " | ".join(listed),
    }
    if compress:
        packed = compress_image(image, place.folder / "compressed.png", result, channel_axis=axis)
        summary["compression"] = packed._asdict()
        row |= {"bits": packed.bits, "ratio": packed.ratio, "psnr_db": packed.psnr_db}
    write_json(place.folder / "summary.json", summary)
    if figure:
        from rima.image.figure import save_figure

        save_figure(place.folder / "figure.png", image, result)
    return row


def _write_labels(path: Path, result: ImageSegmentation) -> None:
    """Grey levels 0, 1, 2 and so on, which unlike a palette every library reads as they are."""
    with needed_for("writing pictures"):
        from PIL import Image
    if result.classes > 2**16:
        raise ValueError(
            f"its {result.classes:,} combinations are too many for a PNG: ask for fewer classes"
        )
    Image.fromarray(np.ascontiguousarray(result.labels)).save(path, compress_level=3)

"""Find the glottis in high-speed video, measure the voice, and segment still images."""

from importlib import import_module
from typing import TYPE_CHECKING

try:
    from rima._core import __version__
except ImportError as error:
    error.add_note(
        "rima's installation is broken, as its compiled core does not load: reinstall it"
    )
    raise

if TYPE_CHECKING:
    from rima import kernels, reference, report
    from rima.glottis import (
        AdaptiveSettings,
        GlottisStream,
        Masks,
        PlanarSettings,
        PlanarSteps,
        Score,
        Segmentation,
        calibrate,
        inspect_planar,
        load_segmentation,
        score,
        segment_glottis,
    )
    from rima.image import (
        Compression,
        ImageSegmentation,
        ImageSettings,
        compress_image,
        read_image,
        score_image,
        segment_image,
        tune_image,
    )
    from rima.io import Video, open_video
    from rima.simulate import LarynxParameters, SimulatedLarynx, simulate_larynx
    from rima.voice import (
        Kymogram,
        Measure,
        Vibration,
        Waveform,
        measure_vibration,
        measure_waveform,
    )

__all__ = [
    "AdaptiveSettings",
    "Compression",
    "GlottisStream",
    "ImageSegmentation",
    "ImageSettings",
    "Kymogram",
    "LarynxParameters",
    "Masks",
    "Measure",
    "PlanarSettings",
    "PlanarSteps",
    "Score",
    "Segmentation",
    "SimulatedLarynx",
    "Vibration",
    "Video",
    "Waveform",
    "__version__",
    "calibrate",
    "compress_image",
    "inspect_planar",
    "kernels",
    "load_segmentation",
    "measure_vibration",
    "measure_waveform",
    "open_video",
    "read_image",
    "reference",
    "report",
    "score",
    "score_image",
    "segment_glottis",
    "segment_image",
    "simulate_larynx",
    "tune_image",
]


_AREAS = ("io", "glottis", "voice", "image", "simulate")


def __getattr__(name: str) -> object:
    # Each part loads on first use, so that a program pays only for what it calls.
    if name in (*_AREAS, "kernels", "reference", "report"):
        return import_module(f"rima.{name}")
    for area in _AREAS if name in __all__ else ():
        if name in (module := import_module(f"rima.{area}")).__all__:
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'rima' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Find the glottis in high-speed video, measure the voice, and segment still images."""

from importlib import import_module
from types import ModuleType

from rima import kernels
from rima._core import __version__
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
from rima.voice import Kymogram, Measure, Vibration, Waveform, measure_vibration, measure_waveform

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
    "score",
    "score_image",
    "segment_glottis",
    "segment_image",
    "simulate_larynx",
    "tune_image",
]


def __getattr__(name: str) -> ModuleType:
    # Few programs need these, so they load on first use.
    if name in ("reference", "report"):
        return import_module(f"rima.{name}")
    raise AttributeError(f"module 'rima' has no attribute {name!r}")

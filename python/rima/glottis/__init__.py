"""Finding the glottis in a recording."""

from rima.glottis.adaptive import AdaptiveSettings
from rima.glottis.calibration import calibrate
from rima.glottis.masks import Masks
from rima.glottis.paper import PlanarSettings
from rima.glottis.paper_steps import PlanarSteps, inspect_planar
from rima.glottis.result import Segmentation, load_segmentation
from rima.glottis.scoring import Score, score
from rima.glottis.segment import segment_glottis
from rima.glottis.stream import GlottisStream

__all__ = [
    "AdaptiveSettings",
    "GlottisStream",
    "Masks",
    "PlanarSettings",
    "PlanarSteps",
    "Score",
    "Segmentation",
    "calibrate",
    "inspect_planar",
    "load_segmentation",
    "score",
    "segment_glottis",
]

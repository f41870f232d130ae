"""Finding the glottis in a recording."""

from rima.glottis.masks import Masks
from rima.glottis.result import Segmentation, load_segmentation

__all__ = ["Masks", "Segmentation", "load_segmentation"]

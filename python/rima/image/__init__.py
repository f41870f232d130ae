"""Segmenting still images by their histogram."""

from rima.image.compression import Compression, compress_image
from rima.image.reading import read_image
from rima.image.result import ImageSegmentation
from rima.image.scores import score_image
from rima.image.segment import segment_image
from rima.image.settings import ImageSettings
from rima.image.tuning import tune_image

__all__ = [
    "Compression",
    "ImageSegmentation",
    "ImageSettings",
    "compress_image",
    "read_image",
    "score_image",
    "segment_image",
    "tune_image",
]

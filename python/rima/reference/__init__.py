"""Every kernel and method in plain NumPy, to read beside the papers and to test the core."""

from rima.reference.geometry import mask_edges, mask_moments, mask_sides
from rima.reference.glottis import segment_glottis
from rima.reference.grey import to_grey
from rima.reference.image import segment_image
from rima.reference.median import median_filter
from rima.reference.mixture import fit_gmm
from rima.reference.network import run_network
from rima.reference.regions import label
from rima.reference.temporal import temporal_tv
from rima.reference.thresholds import classify, find_plateaus, threshold_multiotsu, threshold_otsu

__all__ = [
    "classify",
    "find_plateaus",
    "fit_gmm",
    "label",
    "mask_edges",
    "mask_moments",
    "mask_sides",
    "median_filter",
    "run_network",
    "segment_glottis",
    "segment_image",
    "temporal_tv",
    "threshold_multiotsu",
    "threshold_otsu",
    "to_grey",
]

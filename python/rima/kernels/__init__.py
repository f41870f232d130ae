"""The core's loops, on arrays."""

from rima.kernels.grey import to_grey
from rima.kernels.median import median_filter
from rima.kernels.mixture import GaussianMixture, fit_gmm
from rima.kernels.regions import label
from rima.kernels.temporal import temporal_tv
from rima.kernels.thresholds import classify, find_plateaus, threshold_multiotsu, threshold_otsu

__all__ = [
    "GaussianMixture",
    "classify",
    "find_plateaus",
    "fit_gmm",
    "label",
    "median_filter",
    "temporal_tv",
    "threshold_multiotsu",
    "threshold_otsu",
    "to_grey",
]

"""Thresholds from a histogram, and labels from thresholds."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rima._core import threshold as core
from rima._layout import in_c_order
from rima._threads import thread_count

__all__ = ["classify", "find_plateaus", "threshold_multiotsu", "threshold_otsu"]

Array = NDArray[Any]
Histogram = ArrayLike | tuple[ArrayLike, ArrayLike]

MAX_CLASSES = 256
MAX_BINS = 2**20
# Past this range, scikit-image's table of all classes no longer fits in memory.
_WIDEST_RANGE = 2**16


def classify(image: ArrayLike, thresholds: ArrayLike, *, threads: int | None = None) -> Array:
    """The number of thresholds below each pixel, as uint8: `t` parts `x <= t` from `x > t`.

    >>> classify([4, 5, 6, 200], [5, 100])
    array([0, 0, 1, 2], dtype=uint8)
    """
    pixels, transposed = in_c_order(_real(image, "image"))
    cuts = np.atleast_1d(_real(thresholds, "thresholds")).astype(np.float64)
    if cuts.ndim != 1 or len(cuts) >= MAX_CLASSES:
        raise ValueError(f"thresholds must be a list of at most 255, got shape {cuts.shape}")
    if np.isnan(cuts).any() or (cuts[1:] < cuts[:-1]).any():
        raise ValueError(f"thresholds must be numbers in rising order, got {cuts}")
    passed_by_all = 0
    if pixels.dtype in (np.uint8, np.uint16):
        passed_by_all = int(np.searchsorted(cuts, 0))
        cuts = np.minimum(cuts[passed_by_all:], np.iinfo(pixels.dtype).max).astype(pixels.dtype)
    elif pixels.size and np.isnan(pixels.max()):
        raise ValueError("image holds NaN, which belongs to no class")
    elif pixels.dtype == np.float32:
        with np.errstate(over="ignore"):
            nearest = cuts.astype(np.float32)
            cuts = np.where(nearest > cuts, np.nextafter(nearest, -np.inf), nearest)
    else:
        pixels = pixels.astype(np.float64, copy=False)
    labels = np.empty(pixels.shape, np.uint8)
    core.classify(pixels, cuts, labels, thread_count(threads))
    if passed_by_all:
        labels += passed_by_all
    return labels.T if transposed else labels


def find_plateaus(
    histogram: ArrayLike,
    *,
    window: int = 24,
    step: int = 1,
    tolerance: float = 1 / 3,
    strict: bool = False,
    strict_length: float = 0.15,
) -> NDArray[np.intp]:
    """The first and last bin of each stretch where the histogram is nearly constant, as (n, 2).

    The histogram, of counts or shares, is smoothed first. The arguments are those of
    `rima.ImageSettings`. Source: Teodorescu and Rusu, "Image Segmentation Based on G-UN-MMs and
    Heuristics", section 3.

    >>> find_plateaus([100] * 40 + [0] * 40)
    array([[ 0, 37],
           [42, 79]])
    """
    counts = _counts(histogram)
    if (counts % 1).any() or counts.sum() > 2**53:
        counts = np.rint(counts / counts.sum() * 2**40)
    window, step = (min(max(operator.index(n), 0), MAX_BINS + 1) for n in (window, step))
    found = core.plateaus(counts.astype(np.uint64), window, step, tolerance, strict, strict_length)
    return np.array(found, np.intp).reshape(-1, 2)


def threshold_otsu(
    image: ArrayLike | None = None, nbins: int = 256, *, hist: Histogram | None = None
) -> Any:
    """Otsu's threshold, as `skimage.filters.threshold_otsu` gives it. Foreground is above it.

    Args:
        image: grey levels of any shape. A constant image gives its level.
        nbins: the bins for floats. Integers have a bin for each value.
        hist: instead of an image, counts, or counts and the centres of their bins.

    >>> int(threshold_otsu([1, 2, 3, 10, 11]))
    3
    """
    if hist is None and isinstance(image, np.ndarray) and image.dtype.char in "BH" and image.ndim:
        level = core.otsu_level(in_c_order(image)[0], thread_count(None))
        if level is not None:
            return np.int64(level)
    _, levels, counts, _ = _occupied_bins(image, nbins, hist)
    if len(levels) == 1 and image is not None:
        return np.asarray(image).flat[0]
    return levels[_two_classes(levels, counts)]


def threshold_multiotsu(
    image: ArrayLike | None = None,
    classes: int = 3,
    nbins: int = 256,
    *,
    hist: Histogram | None = None,
) -> Array:
    """Thresholds for `classes` classes, as `skimage.filters.threshold_multiotsu` gives them.

    Two classes give `threshold_otsu`'s threshold. Where scikit-image's search would not end in
    practice (over 8 classes or 4,096 bins), the answer is the exact optimum. The other arguments
    are those of `threshold_otsu`.

    >>> threshold_multiotsu([1, 2, 3, 10, 11, 30, 31], 3)
    array([ 3, 11])
    """
    if not 2 <= operator.index(classes) <= MAX_CLASSES:
        raise ValueError(f"classes must be from 2 to {MAX_CLASSES}, got {classes}")
    bins, levels, counts, centres = _occupied_bins(image, nbins, hist)
    if len(levels) < classes:
        raise ValueError(f"{len(levels)} different levels cannot make {classes} classes")
    if len(levels) == classes:
        return levels[:-1]
    if classes == 2:
        return levels[[_two_classes(levels, counts)]]
    offsets = bins.astype(np.float64) - float(bins[0])
    if offsets[-1] < _WIDEST_RANGE and np.all(offsets[1:] > offsets[:-1]):
        shares = np.zeros(int(offsets[-1]) + 1, np.float32)
        shares[offsets.astype(np.intp)] = counts / counts.sum() if hist is None else counts
        if found := core.many_classes(shares, classes):
            # scikit-image may name an empty bin.
            return np.add(found, levels[0]) if centres is None else centres[bins[0] :][found]
    return levels[core.exact_classes(offsets, counts, classes)]


def _two_classes(levels: Array, counts: Array) -> int:
    single = np.promote_types(levels.dtype, np.float32) == np.float32
    return core.two_classes(levels.astype(np.float64), counts, single)


def _real(values: ArrayLike, name: str) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise TypeError(f"{name} must be real numbers, got {array.dtype}")
    return array


def _counts(histogram: ArrayLike) -> NDArray[np.float64]:
    counts = _real(histogram, "the histogram").astype(np.float64)
    if counts.ndim != 1 or not 1 <= len(counts) <= MAX_BINS:
        raise ValueError(f"a histogram is a list of 1 to {MAX_BINS:,} counts, got {counts.shape}")
    if not (counts.min() >= 0 and 0 < counts.sum() < np.inf):
        raise ValueError("a histogram's counts must be finite, not negative, and not all 0")
    return counts


def _occupied_bins(
    image: ArrayLike | None, nbins: int, hist: Histogram | None
) -> tuple[Array, Array, NDArray[np.float64], Array | None]:
    """The numbers, centres and counts of the bins that hold anything; and the centres of all bins,
    unless there is one for each integer."""
    if hist is not None and image is None:
        is_pair = isinstance(hist, tuple | list) and len(hist) == 2 and np.ndim(hist[0]) == 1
        given: Any = hist
        counts: Array = _counts(given[0] if is_pair else given)
        centres = _real(given[1], "the bin centres") if is_pair else np.arange(len(counts))
        if centres.shape != counts.shape or not np.isfinite(centres).all():
            raise ValueError(f"hist needs a finite centre for each of its {len(counts)} counts")
    elif image is None or hist is not None:
        raise ValueError("give either image or hist")
    elif (pixels := _real(image, "image")).size == 0:
        raise ValueError("image is empty")
    elif pixels.dtype.kind in "ui":
        return *_integer_bins(pixels), None
    else:
        counts, centres = _float_bins(pixels, nbins)
    (bins,) = counts.nonzero()
    return bins, centres[bins], counts[bins].astype(np.float64), centres


def _integer_bins(pixels: Array) -> tuple[Array, Array, NDArray[np.float64]]:
    low = 0
    if pixels.dtype.char not in "BH":
        low, high = int(pixels.min()), int(pixels.max())
        if high - low >= _WIDEST_RANGE or high >= 2**63:
            levels, counts = np.unique(pixels, return_counts=True)
            return levels, levels, counts.astype(np.float64)
        pixels = pixels.astype(np.uint16) - np.uint16(low % 2**16)
    histogram = core.count(in_c_order(np.atleast_1d(pixels))[0], thread_count(None))
    (bins,) = (histogram != 0).nonzero()
    return bins, bins + low if low else bins, histogram[bins].astype(np.float64)


def _float_bins(pixels: Array, nbins: int) -> tuple[Array, Array]:
    if not 2 <= operator.index(nbins) <= MAX_BINS:
        raise ValueError(f"nbins must be from 2 to {MAX_BINS:,}, got {nbins}")
    low, high = pixels.min(), pixels.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        raise ValueError("image holds NaN or infinity: pass the finite pixels alone")
    if low == high:
        return np.array([pixels.size]), np.array([low])
    counts, edges = np.histogram(pixels.view(np.uint8) if pixels.dtype == bool else pixels, nbins)
    return counts, (edges[:-1] + edges[1:]) / 2

from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from skimage import filters

from rima import kernels, read_image, reference, segment_image
from strategies import integer_arrays, layouts, seeds

shapes = st.tuples(st.integers(1, 30), st.integers(1, 150))


def lumpy(seed, size=(37, 41)):
    """Values from 0 to 255 with a few humps, some of them clipped."""
    rng = np.random.default_rng(seed)
    means, deviations = rng.uniform(0, 255, 4), rng.uniform(1, 30, 4)
    which = rng.choice(4, size, p=rng.dirichlet(np.ones(4)))
    return rng.normal(means[which], deviations[which]).clip(0, 255)


def as_type(values, dtype):
    shift, scale = {"u1": (0, 1), "u2": (10, 3), "i2": (-90, 2), "i8": (-5, 1)}.get(
        dtype, (-3, 0.01)
    )
    return ((values + shift) * scale).astype(dtype)


def variance_within(image, thresholds):
    labels = reference.classify(image, thresholds)
    return sum(
        image[labels == label].var() * np.mean(labels == label) for label in np.unique(labels)
    )


types = st.sampled_from(["u1", "u2", "i2", "i8", "f4", "f8"])


@given(integer_arrays(shapes), st.lists(st.floats(-10, 70_000) | st.integers(0, 255), max_size=9))
def test_classify_equals_the_reference(simd_level, image, thresholds):
    thresholds.sort()
    expected = reference.classify(image, thresholds)
    np.testing.assert_array_equal(kernels.classify(image, thresholds), expected, strict=True)


@given(seeds, types, layouts)
def test_classify_is_exact_at_the_threshold_for_any_type(simd_level, seed, dtype, layout):
    image = layout(as_type(lumpy(seed), dtype))
    taken = image[0, :3].astype(float)
    thresholds = np.sort([*taken, *np.nextafter(taken, -np.inf)])
    np.testing.assert_array_equal(
        kernels.classify(image, thresholds), reference.classify(image, thresholds)
    )


@settings(max_examples=300)
@given(seeds, types, layouts)
def test_otsu_equals_scikit_images(seed, dtype, layout):
    image = layout(as_type(lumpy(seed), dtype))
    found, expected = kernels.threshold_otsu(image), filters.threshold_otsu(image)
    assert (found, type(found)) == (expected, type(expected))


@given(integer_arrays(shapes))
def test_otsu_equals_scikit_images_on_extremes(simd_level, image):
    assert kernels.threshold_otsu(image) == filters.threshold_otsu(image)


@settings(max_examples=150)
@given(seeds, types, layouts, st.sampled_from([3, 4]), st.sampled_from([16, 256]))
def test_multiotsu_equals_scikit_images(seed, dtype, layout, classes, nbins):
    image = layout(as_type(lumpy(seed) / (classes - 2) ** 2, dtype))
    assume(np.count_nonzero(np.histogram(image, nbins)[0]) >= classes)
    expected = filters.threshold_multiotsu(image, classes, nbins)
    np.testing.assert_array_equal(
        kernels.threshold_multiotsu(image, classes, nbins), expected, strict=True
    )


def test_both_equal_scikit_images_on_photographs(data):
    for path in sorted((data / "bsds").glob("*.jpg")):
        image = kernels.to_grey(read_image(path))
        assert kernels.threshold_otsu(image) == filters.threshold_otsu(image)
        for classes in (3, 4):
            expected = filters.threshold_multiotsu(image, classes)
            np.testing.assert_array_equal(kernels.threshold_multiotsu(image, classes), expected)


@given(seeds)
def test_a_histogram_serves_for_the_image_even_with_empty_leading_bins(seed):
    counts = np.bincount(lumpy(seed).astype(int).ravel() + 40, minlength=400)
    for hist in counts, (counts, np.arange(400) / 7):
        assert kernels.threshold_otsu(hist=hist) == filters.threshold_otsu(hist=hist)
        np.testing.assert_array_equal(
            kernels.threshold_multiotsu(hist=hist), filters.threshold_multiotsu(hist=hist)
        )


@given(seeds, st.integers(2, 5))
def test_the_otsu_method_is_the_best_of_all_combinations(seed, classes):
    rng = np.random.default_rng(seed)
    image = rng.choice(rng.choice(60_000, 9, replace=False), (20, 20)).astype(np.uint16)
    best = min(
        combinations(np.unique(image)[:-1], classes - 1),
        key=lambda cuts: variance_within(image, cuts),
    )
    assert tuple(segment_image(image, "otsu", classes).thresholds) == best
    assert tuple(reference.threshold_multiotsu(image, classes)) == best


@given(seeds, types)
def test_two_class_multiotsu_is_otsu(seed, dtype):
    image = as_type(lumpy(seed), dtype)
    assert kernels.threshold_multiotsu(image, 2).tolist() == [kernels.threshold_otsu(image)]


@given(seeds, st.integers(9, 20))
def test_many_classes_are_exact(seed, classes):
    image = lumpy(seed).astype(np.uint8)
    found, expected = (
        module.threshold_multiotsu(image, classes) for module in (kernels, reference)
    )
    assert variance_within(image, found) == pytest.approx(variance_within(image, expected), 1e-9)


@pytest.mark.parametrize("scale", [1, 10**9])
def test_wide_ranges_need_no_quadratic_table(scale):
    ramp = np.arange(60_000) * scale
    assert (kernels.threshold_multiotsu(ramp, 5) // scale).tolist() == [11999, 23999, 35999, 47999]


def test_a_constant_image_has_its_level_as_threshold():
    assert kernels.threshold_otsu(np.full((3, 3), 7, np.uint8)) == 7
    assert kernels.threshold_otsu(np.full((3, 3), 0.25)) == 0.25
    assert reference.threshold_otsu(np.full((3, 3), 7)) == 7


def test_counts_past_32_bits_do_not_overflow():
    counts = np.zeros(256, np.int64)
    counts[[10, 11, 120, 250]] = 2**40
    assert kernels.threshold_multiotsu(hist=counts).tolist() == [11, 120]
    assert kernels.threshold_otsu(hist=counts) == 120


@given(
    seeds,
    st.integers(1, 300),
    st.integers(2, 40),
    st.integers(1, 12),
    st.floats(0.02, 2),
    st.booleans(),
)
def test_find_plateaus_equals_the_reference(seed, bins, window, step, tolerance, strict):
    counts = np.histogram(lumpy(seed, 20_000), bins, (0, 255))[0]
    options = {"window": window, "step": step, "tolerance": tolerance, "strict": strict}
    expected = reference.find_plateaus(counts, **options)
    np.testing.assert_array_equal(kernels.find_plateaus(counts, **options), expected, strict=True)


def test_only_the_strict_scan_sees_a_slow_ramp():
    ramp = np.arange(256) + 1000
    assert kernels.find_plateaus(ramp, tolerance=0.05).tolist() == [[0, 255]]
    assert kernels.find_plateaus(ramp / ramp.sum(), tolerance=0.05).tolist() == [[0, 255]]
    assert len(kernels.find_plateaus(ramp, tolerance=0.05, strict=True)) == 4


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kernels.threshold_otsu([1, np.nan]), "NaN"),
        (lambda: kernels.threshold_multiotsu([1, 2, np.inf]), "infinity"),
        (lambda: kernels.threshold_otsu([]), "empty"),
        (lambda: kernels.threshold_otsu(), "either image or hist"),
        (lambda: kernels.threshold_otsu([1, 2], hist=[1, 2]), "either image or hist"),
        (lambda: kernels.threshold_otsu(hist=[0, 0, 0]), "not all 0"),
        (lambda: kernels.threshold_otsu(hist=([1, 2], [1, 2, 3])), "centre"),
        (lambda: kernels.threshold_multiotsu([1, 2, 2]), "2 different levels cannot make 3"),
        (lambda: kernels.threshold_multiotsu([1, 2], 1), "classes must be"),
        (lambda: kernels.classify([1], [3, 2]), "rising order"),
        (lambda: kernels.classify([np.nan], [3]), "NaN"),
        (lambda: kernels.classify([1], range(256)), "at most 255"),
        (lambda: kernels.find_plateaus([1, -1, 3]), "negative"),
        (lambda: kernels.find_plateaus([1, 2], window=-1), "window"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("dtype", ["u1", "i2", "u8", "f4"])
def test_multiotsu_names_an_empty_bin_where_scikit_image_does(dtype):
    image = np.repeat([3, 100, 101, 200, 203], [50, 9, 9, 9, 9]).astype(dtype)
    # Not every NumPy lets scikit-image count uint64.
    expected = filters.threshold_multiotsu(image.astype("i8") if dtype == "u8" else image)
    np.testing.assert_array_equal(kernels.threshold_multiotsu(image), expected, strict=True)


def test_a_constant_images_threshold_has_its_type():
    image = np.full((3, 3), 7, np.uint8)
    assert type(kernels.threshold_otsu(image)) is type(filters.threshold_otsu(image))

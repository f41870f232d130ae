import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rima import ImageSettings, kernels, read_image, reference, segment_image
from rima.image.result import Gaussian, Uniform
from strategies import integer_arrays, layouts, seeds

METHODS = ["gunmm", "plateau", "mixture", "otsu"]


def stripes(levels, noise=0, shape=(96, 120), seed=0):
    """Upright stripes of equal width, and their true labels."""
    truth = np.broadcast_to(np.arange(shape[1]) * len(levels) // shape[1], shape)
    values = np.random.default_rng(seed).normal(np.array(levels)[truth], noise)
    return values.round().clip(0, 255).astype(np.uint8), truth


@st.composite
def scenes(draw, dtypes=("u1", "u1", "u2", "i4", "f4", "f8")):
    """Patches that are flat or shaded, with noise."""
    rng = np.random.default_rng(draw(seeds))
    rows, columns = draw(st.sampled_from([(33, 47), (70, 131), (100, 66)]))
    values = np.zeros((rows, columns))
    for _ in range(draw(st.integers(1, 6))):
        patch = values[rng.integers(rows) // 2 :, rng.integers(columns) :]
        patch[:] = rng.uniform(0, 200) + rng.choice([0, 90]) * np.linspace(0, 1, patch.shape[1])
    values = (values + rng.normal(10, rng.uniform(1, 12), values.shape)).clip(0, 255)
    dtype = draw(st.sampled_from(dtypes))
    scale = {"u1": 1, "u2": draw(st.sampled_from([0.5, 3.7])), "i4": -2}.get(dtype, 1 / 255)
    values = values.round() if dtype[0] == "f" else values
    return draw(layouts)((values * scale).astype(dtype))


def assert_equals_the_reference(image, method, classes=None, **options):
    found = segment_image(image, method, classes, **options)
    expected = reference.segment_image(image, method, classes, **options)
    np.testing.assert_array_equal(found.labels, expected.labels)
    return found, expected


@settings(max_examples=25)
@given(scenes(), st.sampled_from(["gunmm", "plateau", "otsu"]), st.none() | st.integers(1, 6))
def test_equals_the_reference(simd_level, image, method, classes):
    found, expected = assert_equals_the_reference(image, method, classes)
    np.testing.assert_allclose(found.thresholds, expected.thresholds, rtol=1e-12)
    assert classes in (None, found.classes)
    assert np.unique(found.labels).tolist() == list(range(found.classes))


@settings(max_examples=150)
@given(
    scenes(["u1"]),
    st.sampled_from(["gunmm", "plateau"]),
    st.builds(
        ImageSettings,
        max_classes=st.sampled_from([2, 3, 256]),
        smoothing=st.sampled_from(["none", "median_mean", "median_twice"]),
        smallest_class=st.sampled_from([0, 0.01, 0.1]),
        window=st.integers(4, 40),
        step=st.integers(1, 12),
        tolerance=st.floats(0.05, 1),
        valley_depth=st.floats(0.05, 0.9),
        valley_pull=st.floats(0, 2),
        balance=st.floats(0, 3),
    ),
)
def test_any_settings_equal_the_reference(image, method, chosen):
    assert_equals_the_reference(image, method, settings=chosen)


@given(scenes(["u1"]))
def test_the_strict_variant_equals_the_reference(image):
    assert_equals_the_reference(image, "plateau", settings=ImageSettings(strict=True))


@settings(max_examples=15)
@given(scenes(), st.none() | st.integers(2, 4))
def test_the_mixture_equals_the_reference(image, classes):
    found, expected = assert_equals_the_reference(image, "mixture", classes)
    assert found.error == pytest.approx(expected.error, rel=1e-6)


@given(
    integer_arrays(st.tuples(st.integers(1, 70), st.integers(1, 140))),
    st.sampled_from(["median_mean", "median_twice", "none"]),
)
def test_the_simd_histogram_is_the_plain_one(simd_level, image, smoothing):
    result = segment_image(image, "otsu", settings=ImageSettings(smoothing=smoothing))
    smoothed = reference.image.smooth(image.astype(np.int64), smoothing)
    counts = result.channels[0].histogram
    np.testing.assert_array_equal(counts, np.bincount(smoothed.ravel(), minlength=len(counts)))
    np.testing.assert_array_equal(result.labels, reference.classify(smoothed, result.thresholds))


@given(integer_arrays(st.tuples(st.integers(1, 12), st.integers(1, 12))), st.sampled_from(METHODS))
def test_every_method_ends_with_filled_classes_on_any_input(image, method):
    result = segment_image(image, method)
    assert np.unique(result.labels).tolist() == list(range(result.classes))


@pytest.mark.parametrize("size", [4095, 4096, 8193, 300_001])
def test_large_histograms_are_counted_exactly(simd_level, size):
    rng = np.random.default_rng(size)
    for pixels in (
        rng.integers(0, 256, size),
        np.sort(rng.integers(0, 256, size)),
        np.full(size, 255),
    ):
        counts = segment_image(pixels.astype(np.uint8)[None], "otsu").channels[0].histogram
        np.testing.assert_array_equal(counts, np.bincount(pixels, minlength=256))


def test_sixteen_bits_with_every_level_in_use():
    image = np.sort(np.random.default_rng(0).beta(0.5, 2, 10_000) * 65535).astype("u2")
    assert_equals_the_reference(image.reshape(100, 100), "plateau")
    assert_equals_the_reference(image.reshape(100, 100), "mixture")
    wide = segment_image(np.arange(2**16, dtype="u2").reshape(256, 256), classes=4)
    np.testing.assert_allclose(np.bincount(wide.labels.ravel()), 2**14, rtol=0.02)


def test_the_reference_has_the_same_defaults():
    assert ImageSettings().as_dict() == {"method": None, **reference.image.DEFAULTS}


def test_rice_gets_the_papers_two_thresholds(data):
    path = data / "pictures" / "rice.tif"
    assert segment_image(path, "plateau").thresholds.tolist() == [116, 175]
    np.testing.assert_allclose(
        segment_image(read_image(path) / 255, "plateau").thresholds * 255, [116, 175], atol=2
    )


@pytest.mark.parametrize("levels", [(0, 255), (50, 200), (0, 1), (100, 103), (10, 200, 90)])
@pytest.mark.parametrize("size", [6, 64])
def test_clean_levels_are_classes(levels, size):
    image, _ = stripes(levels, shape=(size, size))
    np.testing.assert_array_equal(
        segment_image(image).labels, np.searchsorted(np.sort(levels), image)
    )


def test_a_small_clean_object_is_a_class():
    image = np.full((400, 400), 30, np.uint8)
    image[50:60, 50:60] = 220
    assert segment_image(image).thresholds.tolist() == [125]


@pytest.mark.parametrize("seed", range(5))
def test_two_gaussians_get_one_threshold_however_they_lie(seed):
    image, _ = stripes([100, 150], 10, seed=seed)
    shuffled = np.random.default_rng(seed).permutation(image.ravel())
    for pixels in image, np.sort(shuffled), shuffled:
        (threshold,) = segment_image(pixels.reshape(image.shape)).thresholds
        assert 115 <= threshold <= 135


@given(seeds, st.integers(3, 5), st.floats(1, 9))
def test_clear_humps_of_any_weight_get_a_class_each(seed, humps, noise):
    rng = np.random.default_rng(seed)
    widths = rng.integers(10, 80, humps)
    truth = np.tile(np.repeat(np.arange(humps), widths), (100, 1))
    levels = np.linspace(30, 225, humps) + rng.uniform(-6, 6, humps)
    result = segment_image(rng.normal(levels[truth], noise).clip(0, 255).astype(np.uint8))
    assert result.classes == humps
    assert np.mean(result.labels == truth) > 0.995


@pytest.mark.parametrize(
    "change",
    [
        lambda image: image // 8,
        lambda image: image.astype(np.uint16) * 16,
        lambda image: image.astype(np.uint16) * 257,
        lambda image: (image // 8).astype(np.uint16) * 257,
        lambda image: image.astype(np.uint16) + 30_000,
        lambda image: image.astype(np.int32) * 10**6 - 10**8,
        lambda image: image.astype(np.float32) * 1e-9 - 1e-7,
        lambda image: np.dstack([image] * 3),
        lambda image: np.dstack([image] * 4).astype(np.int64),
    ],
)
def test_the_range_and_type_do_not_matter(change):
    image, truth = stripes([50, 120, 190], 10)
    changed = change(image)
    result = segment_image(changed)
    assert np.mean(result.labels == truth) > 0.999
    if changed.ndim == 2:
        assert np.mean(kernels.classify(changed, result.thresholds) == truth) > 0.95


def test_a_hot_spot_does_not_squeeze_the_rest():
    image, truth = stripes([100, 150], 8, shape=(200, 200))
    image = image.astype(np.uint16)
    image[:4, -4:] = 65535
    assert np.mean(segment_image(image).labels == truth) > 0.999


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [np.uint8(0), np.uint8(255), np.uint16(900), 0.5, -3, True])
def test_a_constant_image_has_no_threshold(method, level):
    result = segment_image(np.full((9, 7), level), method)
    assert (len(result.thresholds), result.labels.any()) == (0, False)


def test_noise_alone_is_one_class():
    assert segment_image(stripes([120], 15)[0]).classes == 1


@settings(max_examples=20)
@given(scenes(), st.sampled_from(METHODS))
def test_tiling_without_seams_changes_nothing(image, method):
    tiled = np.pad(image, [(0, 2 * length) for length in image.shape], mode="symmetric")
    np.testing.assert_array_equal(
        segment_image(tiled, method).thresholds, segment_image(image, method).thresholds
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_large_image_neither_overflows_nor_depends_on_threads(dtype):
    image = np.full((4200, 4100), 255, dtype)
    image[:60, 7:] = 20
    one, many = (segment_image(image, threads=threads) for threads in (1, 3))
    assert one.channels[0].histogram[255] > 2**24
    assert one.channels[0].histogram.sum() == image.size
    assert one.thresholds.tolist() == many.thresholds.tolist() == [137]
    assert np.array_equal(one.labels, many.labels)


def test_the_mixture_recovers_a_gaussian_and_a_uniform():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(60, 9, 60_000), rng.uniform(120, 220, 40_000)])
    result = segment_image(np.sort(values).round().astype(np.uint8).reshape(250, 400), "mixture")
    bell, block = result.components
    assert (type(bell), type(block)) == (Gaussian, Uniform)
    np.testing.assert_allclose([*bell, *block], [0.6, 60, 9, 0.4, 120, 220], rtol=0.05)
    assert result.error < 0.02
    assert 85 < result.thresholds.item() < 120


@pytest.mark.parametrize(
    ("means", "blocks"),
    [
        ([100, 150], []),
        ([30, 78, 126, 174, 222], []),
        ([128], [(20, 230)]),
        ([60, 200], [(60, 200)]),
    ],
)
def test_the_mixture_has_no_more_components_than_its_source(means, blocks):
    rng = np.random.default_rng(0)
    parts = [rng.normal(mean, 10, 20_000) for mean in means]
    parts += [rng.uniform(*block, 20_000) for block in blocks]
    image = np.sort(parts, axis=None).round().clip(0, 255).astype(np.uint8).reshape(-1, 200)
    found = segment_image(image, "mixture").components
    assert len(found) == len(parts)
    np.testing.assert_allclose([c.mean for c in found if isinstance(c, Gaussian)], means, atol=1.5)


def test_the_mixture_stops_where_it_cannot_reach_epsilon():
    image = np.random.default_rng(0).integers(0, 256, (20, 20), np.uint8)
    result = segment_image(image, "mixture", settings=ImageSettings(epsilon=1e-9, max_components=3))
    assert len(result.components) == 3
    assert result.error > 1e-9


@pytest.mark.parametrize("axis", [0, -1])
def test_channels_part_colours_of_one_grey(axis):
    _, truth = stripes([0, 1, 2])
    colours = np.array([[0, 130, 0, 9, 50], [150, 50, 0, 9, 50], [150, 50, 99, 9, 50]], np.uint8)
    image = np.moveaxis(colours[truth], -1, axis)
    found, _ = assert_equals_the_reference(image, "gunmm", channel_axis=axis)
    np.testing.assert_array_equal(found.labels, truth)
    assert [len(thresholds) for thresholds in found.thresholds] == [1, 1, 1, 0, 0]
    assert found.combinations[:, :3].tolist() == [[0, 1, 0], [1, 0, 0], [1, 0, 1]]


def test_over_256_combinations_get_wider_labels():
    image = np.random.default_rng(0).integers(0, 256, (60, 60, 5), np.uint8)
    found, _ = assert_equals_the_reference(image, "otsu", 4, channel_axis=2)
    assert found.labels.max() == found.classes - 1 > 255


@pytest.mark.parametrize("method", METHODS)
def test_the_input_is_left_alone(method):
    image, _ = stripes([50, 200], 5)
    before = image.copy()
    segment_image(image, method)
    np.testing.assert_array_equal(image, before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"source": np.array([[1, np.nan]])}, "NaN"),
        ({"source": np.array([[-1e308, 1e308]])}, "too extreme"),
        ({"source": np.zeros((0, 3))}, "shape"),
        ({"source": np.zeros(5)}, "shape"),
        ({"source": np.zeros((5, 5, 7))}, "channel_axis"),
        ({"source": np.zeros((5, 5), complex)}, "real numbers"),
        ({"source": np.ma.masked_equal(np.eye(3), 1)}, "masked"),
        ({"source": np.broadcast_to(np.uint8(0), (2**15, 2**15))}, "past the limit"),
        ({"channel_axis": 0}, "three axes"),
        ({"classes": 3}, "2 different levels after smoothing, too few for 3"),
        ({"classes": 0}, "classes must be from 1"),
        ({"classes": -2}, "classes must be from 1"),
        ({"classes": 2.5}, "whole number"),
        ({"method": "best"}, "method must be one of gunmm"),
        ({"method": "otsu", "settings": ImageSettings(method="plateau")}, "are for the method"),
        ({"settings": ImageSettings(strict=True)}, "variant of the method plateau"),
        ({"threads": 0}, "threads"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        segment_image(**{"source": stripes([0, 9])[0], **arguments})


@given(seeds, st.integers(2, 5), st.floats(2, 9), st.sampled_from([1, 16, 1 / 255]), layouts)
def test_clear_humps_of_shuffled_pixels_get_a_class_each(seed, humps, noise, gain, layout):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, humps, (90, 120))
    levels = (rng.normal(np.linspace(30, 225, humps)[truth], noise).clip(0, 255)).round() * gain
    image = layout(levels.astype({1: "u1", 16: "u2"}.get(gain, "f4")))
    found, _ = assert_equals_the_reference(image, "gunmm")
    assert found.classes == humps
    assert np.mean(found.labels == truth) > 0.98


def test_heavy_salt_and_pepper_is_still_smoothed_away():
    image, _ = stripes([100, 150], 4)
    chance = np.random.default_rng(0).random(image.shape)
    image[chance < 0.2], image[chance > 0.8] = 0, 255
    always = segment_image(image, settings=ImageSettings(smoothing="median_twice"))
    np.testing.assert_array_equal(segment_image(image).labels, always.labels)

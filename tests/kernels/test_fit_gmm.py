import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from sklearn.mixture import GaussianMixture

from rima import kernels, reference
from rima._core import simd
from strategies import layouts, seeds


def draw_mixture(rng, size, weights, means, deviations):
    which = rng.choice(len(weights), size, p=weights)
    return rng.normal(np.take(means, which), np.take(deviations, which))


@st.composite
def cases(draw):
    rng, components = np.random.default_rng(draw(seeds)), draw(st.integers(1, 5))
    size, weights = draw(st.sampled_from([30, 257, 1001, 5000])), rng.dirichlet([5] * components)
    means, deviations = rng.uniform(0, 200, components), 20 ** rng.random(components)
    samples = draw_mixture(rng, size, weights, means, deviations)
    if draw(st.booleans()):
        samples = samples.astype(np.int16)
    return draw(layouts)(samples), components


def in_order(fit):
    """Components that end on the same mean may come in either order."""
    return np.array(fit[:3])[:, np.lexsort([fit.weights, fit.means.round(5)])]


@given(cases(), st.sampled_from([0.25, 50]))
def test_equals_the_reference(simd_level, case, floor):
    found, expected = (side.fit_gmm(*case, min_variance=floor) for side in (kernels, reference))
    assert (np.diff(found.means) >= 0).all()
    np.testing.assert_allclose(in_order(found), in_order(expected), rtol=1e-6)
    assert found[3:] == expected[3:]


def test_every_simd_level_gives_the_same_bits(simd_level):
    samples = np.random.default_rng(0).gamma(2, size=5000)
    found = kernels.fit_gmm(samples, 3)
    simd.select(simd.available()[0])
    np.testing.assert_array_equal(found[:3], kernels.fit_gmm(samples, 3)[:3])


@pytest.mark.parametrize(
    "truth",
    [
        ([0.3, 0.7], [40, 150], [10, 25]),
        ([0.5, 0.5], [100, 130], [10, 10]),
        ([0.9, 0.05, 0.05], [0, 10, 20], [1, 1, 1]),
        ([0.2] * 5, [0, 8, 16, 24, 32], [1, 2, 1, 2, 1]),
        ([0.5, 0.5], [0, 1000], [0.01, 50]),
    ],
)
def test_it_is_as_likely_as_scikit_learns_fit(truth):
    samples = draw_mixture(np.random.default_rng(0), 10_000, *truth)[:, None]
    weights, means, variances, _, converged = kernels.fit_gmm(samples, len(truth[0]))
    logs = np.log(weights / np.sqrt(2 * np.pi * variances)) - (samples - means) ** 2 / variances / 2
    theirs = GaussianMixture(len(truth[0]), random_state=0).fit(samples).score(samples)
    assert converged
    assert logsumexp(logs, axis=1).mean() > theirs - 1e-4
    assert (np.abs(means - truth[1]) < 0.15 * np.array(truth[2])).all()


def test_a_far_outlier_does_not_blur_the_rest():
    samples = draw_mixture(np.random.default_rng(0), 5000, [0.5, 0.5], [0, 10], [1, 1])
    found = kernels.fit_gmm(np.append(samples, 1e6), 3)
    np.testing.assert_allclose(found.means, [0, 10, 1e6], atol=0.1)
    np.testing.assert_allclose(found.variances[:2], 1, atol=0.1)


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_the_units_do_not_matter(scale, offset):
    samples = draw_mixture(np.random.default_rng(0), 5000, [0.5, 0.5], [5, 10], [1, 1])
    plain, moved = kernels.fit_gmm(samples), kernels.fit_gmm(samples * scale + offset)
    np.testing.assert_allclose((moved.means - offset) / scale, plain.means, rtol=1e-5)
    np.testing.assert_allclose(moved.variances / scale**2, plain.variances, rtol=1e-5)


def test_spikes_stop_at_the_floor():
    found = kernels.fit_gmm([3] * 100 + [9] * 300, min_variance=0.25)
    np.testing.assert_allclose(found[:3], [[0.25, 0.75], [3, 9], [0.25, 0.25]])
    assert kernels.fit_gmm([4, 4, 4], 1).means == 4


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"samples": []}, ValueError, "fewer distinct samples"),
        ({"samples": [1] * 999}, ValueError, "fewer distinct samples"),
        ({"samples": [1, np.nan, 3]}, ValueError, "NaN"),
        ({"samples": [*range(99), np.inf, *range(99)]}, ValueError, "finite"),
        ({"samples": [-1e308, 1e308]}, ValueError, "range"),
        ({"samples": np.ones((9, 2))}, ValueError, "shape"),
        ({"samples": ["1", "2"]}, TypeError, "real numbers"),
        ({"components": 0}, ValueError, "components"),
        ({"tolerance": np.nan}, ValueError, "tolerance"),
    ],
)
def test_bad_input_is_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        kernels.fit_gmm(**{"samples": [1, 2, 3], **arguments})

"""The core's small U-Net against the reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rima
from rima._core import simd
from rima._core.glottis import network_weights, run_network
from strategies import layouts, seeds

# Of the largest output. The core sums in 32-bit floats.
TOLERANCE = 1e-4
SAME, DOWN, UP = range(3)


@st.composite
def networks(draw):
    """The floats of a network of any form that the core accepts."""
    rng = np.random.default_rng(draw(seeds))

    def dense(inputs, outputs):
        return rng.normal(0, inputs**-0.5, inputs * outputs + outputs)

    rows, columns = draw(st.sampled_from([(1, 1), (2, 2), (2, 4), (3, 3), (1, 6)]))
    channels = [draw(st.sampled_from([16, 32, 80]))]
    stem, layers = [rows, columns, channels[0]], []
    for _ in range(draw(st.integers(0, 7))):
        can_rise = len(channels) > 1 and channels[-1] == channels[-2]
        step = draw(st.sampled_from([SAME] + [DOWN] * (len(channels) < 5) + [UP] * 3 * can_rise))
        inputs = channels[-1]
        outputs = draw(st.sampled_from([inputs, inputs, 16, 48 if step == DOWN else inputs]))
        channels = [*channels[: len(channels) - [1, 0, 2][step]], outputs]
        layers.append([step, outputs, *rng.normal(0, 0.4, 9 * inputs), *dense(inputs, outputs)])
    window = 3 * (rows + 2) * (columns + 2)
    parts = [stem, [len(layers)], dense(window, stem[2]), *layers, dense(channels[-1], 16)]
    return np.concatenate(parts).astype(np.float32)


@st.composite
def pictures(draw):
    shape = draw(st.integers(6, 41)), draw(st.integers(6, 41)), 3
    scale = draw(st.sampled_from([1, 1, 0, 1e4]))
    picture = np.random.default_rng(draw(seeds)).normal(0, scale, shape)
    return draw(layouts)(picture.astype(np.float32))


@given(networks() | st.sampled_from(network_weights()), pictures())
def test_any_network_gives_the_references_cells(simd_level, floats, picture):
    expected = rima.reference.run_network(floats, picture)
    found = run_network(floats, picture)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, atol=TOLERANCE * abs(expected).max())
    simd.select(simd.available()[0])
    np.testing.assert_array_equal(run_network(floats, picture), found)
    simd.select(simd_level)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda floats: floats[:-1],
        lambda floats: np.append(floats, np.float32(0)),
        lambda floats: floats[:0],
        lambda floats: np.r_[np.float32([0, 2]), floats[2:]],
        lambda floats: np.r_[floats[:2], np.float32(np.nan), floats[3:]],
        lambda floats: np.r_[floats[:3], np.float32(1e30), floats[4:]],
    ],
)
def test_floats_that_are_no_network_are_refused(spoil):
    with pytest.raises(ValueError, match="no network"):
        run_network(spoil(network_weights()[0]), np.zeros((9, 9, 3), np.float32))

"""The intermediate results of `planar`."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import rima
from rima.reference import paper


@pytest.fixture(scope="module")
def video():
    return rima.simulate_larynx(650, (96, 80), length=0.6, light_ramp=0.5, fading=0.3).video


def test_each_step_equals_the_reference(video):
    steps = rima.inspect_planar(video)[0]
    variation = rima.reference.temporal_tv(paper.contrast_curve(video[:300])[video[:300]])
    location = paper.locate(video[:300], None)
    light = paper.illumination(location.slice_image)
    mixture = paper.fit_reflectance(paper.reflectance_histogram(location.slice_image, light), None)
    np.testing.assert_array_equal(steps.variation, variation)
    np.testing.assert_array_equal(steps.filtered, rima.reference.median_filter(variation, 9))
    assert steps.box == location.box
    np.testing.assert_array_equal(steps.slice_image, location.slice_image)
    found = steps.reflectance
    np.testing.assert_allclose(found.illumination, light, rtol=1e-9)
    np.testing.assert_allclose([found.weights, found.means, found.variances], mixture[:3], 1e-9)


@pytest.mark.parametrize("roi", [None, (10, 20, 90, 60)])
def test_the_steps_explain_the_masks(video, roi):
    arguments = {"roi": roi, "frames": slice(20, None)}
    masks = rima.segment_glottis(video, method="planar", **arguments).masks
    blocks = rima.inspect_planar(video, **arguments)
    assert [steps.frames for steps in blocks] == [range(20, 320), range(320, 620)]
    for steps in blocks:
        top, left, bottom, right = steps.box
        light, threshold = steps.reflectance.illumination[:, None], steps.reflectance.threshold
        expected = video[steps.frames, top:bottom, left:right] / light < threshold
        found = np.asarray(masks)[np.subtract(steps.frames, 20), top:bottom, left:right]
        np.testing.assert_array_equal(found, expected)


def test_the_histogram_keeps_the_stated_share_of_the_last(video):
    def histograms(history):
        blocks = rima.inspect_planar(video, settings=rima.PlanarSettings(history=history))
        return [steps.reflectance.histogram for steps in blocks]

    first, second = histograms(0)
    assert not np.allclose(first, second)
    np.testing.assert_allclose(histograms(0.4)[1], 0.4 * first + 0.6 * second)


def test_a_colour_file_gives_the_steps_of_its_grey(video, tmp_path):
    colour = np.repeat(video[:40, ..., None], 3, axis=3)
    np.save(tmp_path / "colour.npy", colour)
    for source in (colour, tmp_path / "colour.npy"):
        [steps], [grey] = rima.inspect_planar(source), rima.inspect_planar(video[:40])
        np.testing.assert_array_equal(steps.slice_image, grey.slice_image)


def test_plots_draw_on_the_axis_given(video):
    [steps], figure = rima.inspect_planar(video[:50]), Figure()
    variation, cut, light, mixture = figure.subplots(4)
    assert steps.plot_variation(variation) is variation
    np.testing.assert_array_equal(variation.images[0].get_array(), steps.filtered)
    np.testing.assert_array_equal(steps.plot_slice(cut).images[0].get_array(), steps.slice_image.T)
    line = steps.plot_illumination(light).lines[1].get_ydata()
    np.testing.assert_array_equal(line, steps.reflectance.illumination)
    assert steps.plot_mixture(mixture).lines[2].get_xdata()[0] == steps.reflectance.threshold


def test_a_blank_block_says_so():
    [steps] = rima.inspect_planar(np.zeros((5, 20, 20), np.uint8))
    assert steps.box is steps.slice_image is steps.reflectance is None
    figure = steps.plot()
    assert [text.get_text() for ax in figure.axes for text in ax.texts] == ["No glottis found"] * 3
    plt.close(figure)

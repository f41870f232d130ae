"""How near the core's glottis must be to the reference's."""

import numpy as np

import rima

# The default method works in 32-bit floats and the reference in 64, so a pixel that lies on its
# threshold can go either way, and now and then a bin of the edge rule. A frame may differ in this
# many pixels and this share of its area, and the usual frame in a quarter of that.
PIXELS, AREA_SHARE = 8, 0.01
# One such pixel moves the confidence of a mask of few pixels.
CONFIDENCE = {"adaptive": 0.05, "planar": 1e-4, "rayleigh": 1e-4}


def assert_agrees(found, expected):
    np.testing.assert_array_equal(found.status, expected.status)
    differing = (np.asarray(found.masks) != expected.masks).sum(axis=(1, 2))
    allowed = (
        PIXELS + AREA_SHARE * np.nan_to_num(expected.area) if found.method == "adaptive" else 0
    )
    assert (differing <= allowed).all(), differing
    assert np.median(differing - allowed / 4) <= 0, differing
    np.testing.assert_allclose(found.confidence, expected.confidence, atol=CONFIDENCE[found.method])


def checked_against_reference(video, **arguments):
    found = rima.segment_glottis(video, **arguments)
    assert_agrees(found, rima.reference.segment_glottis(video, **arguments))
    return found

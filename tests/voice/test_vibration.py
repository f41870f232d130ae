import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rima import Segmentation, measure_vibration, segment_glottis, simulate_larynx
from strategies import seeds

pytestmark = pytest.mark.filterwarnings("error")


def larynx(frames=200, **parameters):
    return simulate_larynx(frames, (96, 96), **{"length": 0.6} | parameters)


@pytest.mark.parametrize("tilt", [0, 5, -5, 40, -70])
@pytest.mark.parametrize("moving", [1, -1])
def test_the_motion_goes_to_the_fold_that_moves(tilt, moving):
    made = larynx(tilt_deg=tilt, amplitude_asymmetry=moving)
    vibration = measure_vibration(made.masks, made.fps)
    own, other = (vibration.left_area, vibration.right_area)[::moving]
    assert np.ptp(own) > 0.95 * (np.ptp(own) + np.ptp(other))
    assert own + other == pytest.approx(made.area)
    assert vibration.tilt_deg == pytest.approx(tilt, abs=0.6)
    assert vibration.midline == pytest.approx(made.midline, abs=2)
    assert vibration.spatial_symmetry == pytest.approx(moving, abs=0.1)
    assert "hardly moves" in vibration.reasons["phase_asymmetry"]


def test_symmetry():
    made = larynx(tilt_deg=10, width=0.25, amplitude_asymmetry=-0.3, phase_asymmetry=0.1)
    vibration = measure_vibration(made.masks, made.fps)
    assert vibration.phase_asymmetry == pytest.approx(0.1, abs=0.015)
    assert vibration.amplitude_symmetry == pytest.approx(0.7 / 1.3, abs=0.05)
    assert vibration.spatial_symmetry == pytest.approx(-0.3, abs=0.08)
    assert vibration.amplitude_to_length_px == pytest.approx(made.area.max() / 57.6, rel=0.05)


def test_the_midline_follows_drift_across_lost_frames():
    made = larynx(1500, tilt_deg=15, drift_px=25, amplitude_asymmetry=1)
    made.masks[600:900] = False
    segmentation = Segmentation.from_masks(made.masks, made.fps)
    segmentation.area[600:900] = np.nan
    vibration, seen = measure_vibration(segmentation), np.r_[:600, 900:1500]
    assert vibration.midlines[seen] == pytest.approx(made.midlines[seen], abs=2)
    assert vibration.amplitude_symmetry < 0.05
    for values in (vibration.left_area, vibration.right_area, vibration.pvg, vibration.gvg):
        assert np.isnan(values[600:900]).all()
        assert np.isfinite(values[seen]).all()


def test_stray_specks_do_not_move_the_midline():
    made = larynx(tilt_deg=10)
    made.masks[::13, 5:8, 80:83] = True
    assert measure_vibration(made.masks).midline == pytest.approx(made.midline, abs=2)


@pytest.mark.parametrize(("turns", "side"), [(1, "left"), (2, "bottom"), (3, "right")])
def test_a_turned_picture_gives_the_same_sides(turns, side):
    masks = larynx(amplitude_asymmetry=0.5, tilt_deg=4).masks
    upright = measure_vibration(masks)
    turned = measure_vibration(np.rot90(masks, turns, (1, 2)), posterior=side)
    assert turned.left_area == pytest.approx(upright.left_area, abs=0.01)
    assert turned.pvg == pytest.approx(upright.pvg, abs=0.01)


def test_a_mirrored_picture_gives_the_same_sides():
    made = larynx(amplitude_asymmetry=0.5, tilt_deg=4)
    plain, mirrored = (
        measure_vibration(made.masks[..., ::way], mirrored=way < 0) for way in (1, -1)
    )
    assert mirrored.left_edge == pytest.approx(plain.left_edge, abs=0.01)
    levels = mirrored.kymogram(made.video[..., ::-1]).levels
    assert levels == pytest.approx(plain.kymogram(made.video).levels, abs=0.01)


def test_sides_are_not_guessed_for_a_glottis_that_lies_across():
    vibration = measure_vibration(larynx(tilt_deg=86, amplitude_asymmetry=0.5).masks)
    assert vibration.tilt_deg == pytest.approx(86, abs=0.6)
    assert "posterior" in vibration.reasons["spatial_symmetry"]
    assert vibration.amplitude_symmetry == pytest.approx(1 / 3, abs=0.08)


def test_the_users_midline_and_the_arrays_layout():
    masks = np.zeros((3, 12, 20), bool)
    masks[0, 2:10, 8:13] = masks[1, 2:6, 12:14] = True
    line = [(1.5, 9.5), (9.5, 9.5)]
    vibration = measure_vibration(masks, 1000, line, positions=2)
    assert (vibration.midline_source, vibration.midline.tolist()) == ("user", list(map(list, line)))
    assert vibration.left_area.tolist() == [24, 8, 0]
    assert vibration.right_area.tolist() == [16, 0, 0]
    assert vibration.pvg.tolist() == [[3, 3, 2, 2], [0, 4, -2, 0], [0, 0, 0, 0]]
    assert vibration.gvg.tolist() == [[5, 5], [2, 0], [0, 0]]
    assert vibration.pvg_positions.tolist() == [-0.75, -0.25, 0.25, 0.75]
    assert vibration.time_s.tolist() == [0, 0.001, 0.002]


@pytest.mark.parametrize("tilt", [0, 45, 90])
def test_the_pvg_is_full_at_any_tilt(tilt):
    assert (measure_vibration(larynx(tilt_deg=tilt).masks).pvg.max(axis=0) > 0).mean() > 0.95


def test_the_kymogram_is_dark_between_the_edges():
    made = larynx(tilt_deg=30, amplitude_asymmetry=0.6, width=0.25, highlights=0)
    segmentation = Segmentation.from_masks(made.masks[50:], made.fps)
    segmentation.first_frame = 50
    vibration = measure_vibration(segmentation, positions=1)
    kymogram = vibration.kymogram(made.video, stretch=(60, 100))
    dark = (kymogram.levels < 90) & (abs(kymogram.across_px) < 13)
    assert kymogram.time_s[0] == 60 / made.fps
    assert dark.sum(axis=1) == pytest.approx(vibration.gvg[10:50, 0], abs=2)
    assert (dark @ kymogram.across_px).sum() > 0
    with pytest.raises(ValueError, match="ends before"):
        vibration.kymogram(made.video[:100])
    with pytest.raises(ValueError, match="masks are of"):
        vibration.kymogram(made.video[:, 1:])


def test_a_glottis_that_never_opens_has_no_midline():
    vibration = measure_vibration(np.zeros((50, 9, 9), bool), 4000)
    assert np.isnan(vibration.midline).all()
    assert not vibration.gvg.any()
    assert "no vibration" in vibration.reasons["amplitude_symmetry"]


@given(seeds, st.sampled_from([1, 2, 9, 300]), st.sampled_from([0.0005, 0.02, 0.5, 1]))
def test_any_masks_are_split_whole(seed, frames, density):
    rng = np.random.default_rng(seed)
    masks = rng.random((frames, *rng.integers(1, 12, 2))) < density
    vibration = measure_vibration(masks, 4000)
    assert vibration.left_area + vibration.right_area == pytest.approx(masks.sum(axis=(1, 2)))
    assert np.isfinite(vibration.pvg).all()
    assert math.isfinite(vibration.length_px) == masks.any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"midline": [(1, 1), (1, 1)]}, "a pixel apart"),
        ({"midline": [(1, 1), (900, 1)]}, "outside"),
        ({"midline": [(1, 1), (np.nan, 1)]}, "NaN"),
        ({"midline": [1, 2, 3]}, "posterior, anterior"),
        ({"posterior": "up"}, "top, bottom"),
        ({"positions": 0}, "positions"),
        ({"fps": -1}, "fps"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        measure_vibration(np.ones((3, 9, 9), bool), **arguments)


def test_the_whole_chain():
    made = simulate_larynx(400, (160, 160), f0_hz=173, tilt_deg=-12, amplitude_asymmetry=-1)
    vibration = measure_vibration(segment_glottis(made.video, made.fps))
    assert vibration.f0_hz == pytest.approx(173, rel=0.001)
    # A slit of about a pixel counts as closed, which shortens the open phase of so small a glottis.
    assert vibration.open_quotient == pytest.approx(0.581, abs=0.05)
    assert np.ptp(vibration.right_area) > 9 * np.ptp(vibration.left_area)


def test_the_result_does_not_depend_on_the_threads():
    masks = simulate_larynx(300, (64, 64), tilt_deg=9).masks
    one, two = (measure_vibration(masks, 4000, threads=threads) for threads in (1, 2))
    assert len(one.cycles) > 9
    assert one.cycles.tobytes() == two.cycles.tobytes()

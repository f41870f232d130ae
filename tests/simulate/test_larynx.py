import numpy as np
import pytest

from rima import simulate_larynx

SMALL = (96, 80)


def test_the_seed_decides_the_recording():
    first, again, other = (simulate_larynx(20, SMALL, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.video, again.video)
    assert not np.array_equal(first.video, other.video)


@pytest.mark.parametrize("shape", [(64, 48), (48, 64), (257, 129)])
@pytest.mark.parametrize("tilt", [0, 40, 90, -135])
def test_the_masks_are_dark_and_have_the_exact_area(shape, tilt):
    made = simulate_larynx(60, shape, tilt_deg=tilt, length=0.7, drift_px=3, gap=0.1)
    assert made.video.shape == made.masks.shape == (60, *shape)
    assert np.array_equal(made.area, made.masks.sum(axis=(1, 2)))
    assert made.area.sum() == pytest.approx((made.left_area + made.right_area).sum(), rel=0.05)
    widest, shut = made.area.argmax(), made.area.argmin()
    opened = made.masks[widest] & ~made.masks[shut]
    assert made.video[widest][opened].mean() < 0.6 * made.video[shut][opened].mean()


def test_the_waveform_has_the_pitch_the_open_quotient_and_the_gap():
    made = simulate_larynx(400, SMALL, f0_hz=230, open_quotient=0.45, gap=0.25)
    area = made.left_area + made.right_area
    assert np.abs(np.fft.rfft(area - area.mean())).argmax() == 23
    assert (area > area.min()).mean() == pytest.approx(0.45, abs=0.01)
    assert area.min() / area.max() == pytest.approx(0.25, abs=0.001)


@pytest.mark.parametrize(("tilt", "axis", "side"), [(0, 1, 1), (180, 1, -1), (90, 0, -1)])
def test_a_still_right_fold_leaves_the_opening_on_the_patients_left(tilt, axis, side):
    made = simulate_larynx(40, SMALL, amplitude_asymmetry=1, tilt_deg=tilt)
    places = np.argwhere(made.masks.any(axis=0))[:, axis]
    assert (side * (places - made.midline[0, axis]) > 0).all()
    assert made.area.min() == 0


def test_drift_moves_the_midline_and_the_mask_together():
    made = simulate_larynx(50, SMALL, drift_px=12, gap=1)
    moved = made.midlines[-1, 0] - made.midlines[0, 0]
    first, last = (np.argwhere(mask).mean(axis=0) for mask in made.masks[[0, -1]])
    assert np.hypot(*moved) == pytest.approx(12, abs=0.1)
    assert last - first == pytest.approx(moved, abs=1)


def test_the_camera():
    made = simulate_larynx(30, SMALL, bits=12, fading=0.5, light_ramp=0.5, width=0, noise=0)
    even = simulate_larynx(30, SMALL, bits=12, width=0, noise=4)
    assert made.video.dtype == np.uint16
    assert 255 < made.video.max() <= 4095
    assert made.video[-1].mean() / made.video[0].mean() == pytest.approx(0.5, abs=0.01)
    assert made.video[0, 71].mean() / even.video[:, 71].mean() == pytest.approx(1.25, abs=0.02)
    assert even.video[:, 40:56, 32:48].std(axis=0).mean() == pytest.approx(64, rel=0.06)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"frames": 0}, ValueError, "frames"),
        ({"frames": 10**9}, ValueError, "frames"),
        ({"shape": (4, 64)}, ValueError, "side"),
        ({"gap": float("nan")}, ValueError, "gap"),
        ({"bits": 8.5}, TypeError, "bits"),
        ({"pitch": 100}, TypeError, "pitch"),
    ],
)
def test_bad_arguments_are_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        simulate_larynx(**arguments)

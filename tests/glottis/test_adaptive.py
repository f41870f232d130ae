"""How well the adaptive method outlines hard recordings, and what its settings do."""

import numpy as np
import pytest
from PIL import Image

import rima


def iou(larynx, video=None, **arguments):
    found = rima.segment_glottis(larynx.video if video is None else video, **arguments)
    return rima.score(found, larynx.masks).mean_iou


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"tilt_deg": 40},
        {"tilt_deg": 90},
        {"tilt_deg": 180},
        {"tilt_deg": -110},
        {"frames": 10, "gap": 1},
        {"shape": (512, 512)},
        {"gap": 0.3},
        {"width": 0.6},
        {"noise": 12},
        {"contrast": 0.4},
        {"light_ramp": 0.6, "highlights": 40},
        {"brightness": 0.1, "noise": 0.5, "bits": 12},
        {"open_quotient": 0.2},
        {"frames": 14, "f0_hz": 190},
    ],
    ids=str,
)
def test_it_outlines_a_simulated_glottis(parameters):
    assert iou(rima.simulate_larynx(**{"frames": 60} | parameters)) > 0.88


def test_frames_between_which_a_sideways_larynx_jumps_are_each_found():
    larynx, rng = rima.simulate_larynx(12, gap=0.5, tilt_deg=90), np.random.default_rng(0)
    for frame, mask in zip(larynx.video, larynx.masks, strict=True):
        jump = rng.integers(-40, 40, 2)
        frame[:], mask[:] = (np.roll(each, jump, (0, 1)) for each in (frame, mask))
    assert rima.score(rima.segment_glottis(larynx.video), larynx.masks).iou.min() > 0.8


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif"])
def test_one_frame_is_enough(tmp_path, suffix):
    larynx = rima.simulate_larynx(1, gap=0.7)
    Image.fromarray(larynx.video[0]).convert("RGB").save(path := tmp_path / f"frame{suffix}")
    assert min(iou(larynx), iou(larynx, path)) > 0.88
    stream = rima.GlottisStream((256, 256))
    stream.push(larynx.video[0])
    assert stream.finish().area == rima.segment_glottis(larynx.video).area


def test_the_confidence_follows_the_iou():
    views = [{}, {"width": 0.03, "blur_px": 2}, {"length": 0.15, "noise": 9, "contrast": 0.4}]
    confidence, overlap = [], []
    for view in views:
        larynx = rima.simulate_larynx(60, gap=0.05, **view)
        found = rima.segment_glottis(larynx.video)
        confidence += [*found.confidence]
        overlap += [*rima.score(found, larynx.masks).iou]
    assert np.corrcoef(confidence, overlap)[0, 1] > 0.6
    assert np.mean(abs(np.subtract(confidence, overlap))) < 0.25


def test_key_frames_add_no_jitter_or_shimmer():
    larynx = rima.simulate_larynx(1000, f0_hz=223, gap=0.1, tilt_deg=8, drift_px=3)
    found, true = (
        rima.measure_waveform(area, 4000)
        for area in (rima.segment_glottis(larynx.video).area, larynx.area)
    )
    assert found.jitter_percent < true.jitter_percent + 0.12
    assert found.shimmer_percent < true.shimmer_percent + 0.15


def test_a_lasting_gap_is_never_called_closed():
    assert set(rima.segment_glottis(rima.simulate_larynx(60, gap=0.1).video).status) == {"open"}


def test_a_thin_slit_in_two_parts_is_found():
    masks = np.zeros((40, 128, 128), bool)
    masks[::2, 20:59, 65:67] = masks[::2, 67:110, 65:67] = True
    noise = np.random.default_rng(0).normal(0, 2, masks.shape)
    video = (np.where(masks, 30, 150) + noise).astype(np.uint8)
    assert rima.score(rima.segment_glottis(video), masks).mean_iou > 0.95


def test_drift_and_fading_leave_no_step_between_blocks():
    larynx = rima.simulate_larynx(1200, (160, 160), drift_px=20, fading=0.5, f0_hz=200)
    area = rima.segment_glottis(larynx.video).area
    cycles = area.reshape(-1, 20).sum(axis=1) / larynx.area.reshape(-1, 20).sum(axis=1)
    assert abs(np.diff(cycles)).max() < 0.04


def test_a_shadow_that_drift_makes_active_is_no_opening():
    larynx = rima.simulate_larynx(300, (192, 160), f0_hz=223, drift_px=10, seed=1)
    assert set(rima.segment_glottis(larynx.video).status[larynx.area == 0]) == {"closed"}


@pytest.mark.parametrize("tilt_deg", [20, 110])
def test_a_larynx_that_moves_after_its_model_was_made_is_followed(tilt_deg):
    larynx = rima.simulate_larynx(340, (128, 128), tilt_deg=tilt_deg)
    video, masks = larynx.video.copy(), larynx.masks.copy()
    for frames in (video, masks):
        frames[300:] = np.roll(frames[300:], (-3, 3), axis=(1, 2))
    found = rima.segment_glottis(video)
    assert "not_found" not in found.status
    assert rima.score(found, masks).iou[300:].mean() > 0.8


def test_a_motionless_glottis_is_found_in_the_users_box():
    assert iou(rima.simulate_larynx(10, gap=1), roi=(60, 100, 190, 156)) > 0.85


def test_a_dim_frame_keeps_its_area():
    larynx = rima.simulate_larynx(100)
    video, frame = larynx.video.copy(), larynx.area.argmax()
    video[frame] //= 4
    assert rima.segment_glottis(video).area[frame] == pytest.approx(larynx.area[frame], rel=0.1)


def test_no_mask_leaves_the_box():
    found = rima.segment_glottis(rima.simulate_larynx(40).video, roi=(100, 90, 140, 170))
    rows = found.masks.runs[:, 0]
    assert (rows.min(), rows.max()) == (100, 139)


def test_a_higher_sensitivity_keeps_smaller_openings():
    video = rima.simulate_larynx(60, f0_hz=70, width=0.06).video
    chosen = (rima.AdaptiveSettings(sensitivity=value) for value in (0.01, 1))
    few, many = ((rima.segment_glottis(video, settings=each).area > 0).sum() for each in chosen)
    assert few < many


def test_a_higher_edge_level_gives_wider_masks():
    video = rima.simulate_larynx(40, blur_px=2).video
    levels = (rima.AdaptiveSettings(level) for level in (0.3, 0.5, 0.6))
    areas = [rima.segment_glottis(video, settings=level).area.sum() for level in levels]
    assert areas[0] < areas[1] < areas[2]


@pytest.mark.parametrize("values", [{"edge_level": 1}, {"edge_level": "0.5"}, {"sensitivity": 0}])
def test_bad_settings_are_named(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        rima.AdaptiveSettings(**values)

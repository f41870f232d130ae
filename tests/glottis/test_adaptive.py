"""The adaptive method: the core against the reference, and what it does with hard recordings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rima
from strategies import integer_arrays, layouts, seeds

# Masks and statuses are exact. The core sums a confidence's factors in 32-bit floats.
CONFIDENCE_TOLERANCE = 1e-4


def assert_equals_reference(video, **arguments):
    found = rima.segment_glottis(video, **arguments)
    expected = rima.reference.segment_glottis(video, **arguments)
    np.testing.assert_array_equal(found.status, expected.status)
    np.testing.assert_array_equal(np.asarray(found.masks), expected.masks)
    np.testing.assert_allclose(found.confidence, expected.confidence, atol=CONFIDENCE_TOLERANCE)
    return found


def iou(larynx, video=None, **arguments):
    found = rima.segment_glottis(larynx.video if video is None else video, **arguments)
    return rima.score(found, larynx.masks).mean_iou


@st.composite
def larynges(draw):
    return rima.simulate_larynx(
        draw(st.integers(8, 40)),
        (draw(st.integers(61, 150)), draw(st.integers(61, 150))),
        seed=draw(seeds),
        f0_hz=draw(st.sampled_from([310, 530])),
        length=draw(st.sampled_from([0.5, 0.8])),
        width=draw(st.sampled_from([0.16, 0.05, 0.5])),
        tilt_deg=draw(st.integers(-180, 180)),
        gap=draw(st.sampled_from([0, 0.2])),
        drift_px=draw(st.sampled_from([0, 12])),
        noise=draw(st.sampled_from([2, 0, 9, 30])),
        bits=draw(st.sampled_from([8, 10, 16])),
    )


@st.composite
def boxes(draw, shape):
    top, left = (draw(st.integers(0, size // 2)) for size in shape)
    return top, left, draw(st.integers(top + 1, shape[0])), draw(st.integers(left + 1, shape[1]))


chosen_settings = st.builds(
    rima.AdaptiveSettings, st.sampled_from([0.5, 0.15, 0.75]), st.sampled_from([1, 0.01, 100])
)


@settings(max_examples=20)
@given(larynges(), layouts, chosen_settings, st.data())
def test_larynges_equal_the_reference(simd_level, larynx, layout, chosen, data):
    roi = data.draw(st.none() | boxes(larynx.video.shape[1:]))
    assert_equals_reference(layout(larynx.video), roi=roi, settings=chosen)


@settings(max_examples=30)
@given(
    integer_arrays(st.tuples(st.integers(2, 6), st.integers(1, 45), st.integers(1, 45))), st.data()
)
def test_any_array_equals_the_reference(simd_level, video, data):
    assert_equals_reference(video, roi=data.draw(st.none() | boxes(video.shape[1:])))


@pytest.mark.parametrize("shape", [(600, 610), (1201, 1103)])
def test_large_frames_equal_the_reference(simd_level, shape):
    larynx = rima.simulate_larynx(6, shape, f0_hz=700, tilt_deg=-30)
    assert "open" in assert_equals_reference(larynx.video).status


def test_models_are_joined_as_in_the_reference():
    voice = rima.simulate_larynx(600, (72, 72), length=0.6, drift_px=6, fading=0.4).video
    at_rest = np.repeat(voice[-1:], 300, axis=0)
    elsewhere = np.roll(voice[:120], 25, axis=2)
    found = assert_equals_reference(np.concatenate([voice, at_rest, elsewhere]))
    assert "not_found" not in found.status


def test_real_clips_equal_the_reference(data):
    for clip in ("2", "13", "365", "505"):
        video = rima.open_video(data / f"bagls/clips/{clip}.mp4")[:]
        assert "open" in assert_equals_reference(video).status


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"tilt_deg": 40},
        {"tilt_deg": 90},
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


def test_a_lasting_gap_is_never_called_closed():
    assert set(rima.segment_glottis(rima.simulate_larynx(60, gap=0.1).video).status) == {"open"}


def test_a_slit_one_pixel_wide_in_two_parts_is_found():
    masks = np.zeros((40, 128, 128), bool)
    masks[::2, 20:55, 65] = masks[::2, 70:110, 65] = True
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
        frames[300:] = np.roll(frames[300:], (-6, 7), axis=(1, 2))
    found = assert_equals_reference(video)
    assert "not_found" not in found.status
    assert rima.score(found, masks).iou[300:].mean() > 0.8


def _texture(shape):
    smooth = np.cumsum(np.cumsum(np.random.default_rng(1).normal(size=shape), axis=0), axis=1)
    return (np.sin(smooth / 6) * 100 + 128).astype(np.uint8)


@pytest.mark.parametrize("roi", [None, (30, 40, 100, 90)])
@pytest.mark.parametrize("deviation", [0, 2, 40])
def test_blank_frames_and_noise_are_not_found(deviation, roi):
    video = np.random.default_rng(0).normal(120, deviation, (40, 128, 128)).clip(0, 255)
    found = rima.segment_glottis(video.astype(np.uint8), roi=roi)
    assert np.isnan(found.area).all()
    assert not found.confidence.any()


def test_a_panning_picture_is_not_found():
    picture = _texture((200, 260))
    video = np.array([picture[:, shift : shift + 200] for shift in range(40)])
    assert set(rima.segment_glottis(video).status) == {"not_found"}


@pytest.mark.parametrize("cover", ["black", "grey", "noise", "picture"])
def test_a_hidden_stretch_is_not_found_and_the_rest_is_measured(cover):
    larynx = rima.simulate_larynx(200)
    video, hidden = larynx.video.copy(), slice(70, 110)
    video[hidden] = {
        "black": 0,
        "grey": 130,
        "noise": np.random.default_rng(0).integers(0, 256, video[hidden].shape),
        "picture": _texture(video.shape[1:]),
    }[cover]
    found = rima.segment_glottis(video)
    assert set(found.status[hidden]) == {"not_found"}
    assert np.delete(rima.score(found, larynx.masks).iou, hidden).mean() > 0.9


def test_folds_that_come_to_rest_keep_their_state():
    larynx = rima.simulate_larynx(300, (128, 128))
    for frame, status in ((larynx.area.argmin(), "closed"), (larynx.area.argmax(), "open")):
        video = np.concatenate([larynx.video, larynx.video[[frame] * 300]])
        assert set(rima.segment_glottis(video).status[300:]) == {status}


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


def test_a_higher_edge_level_gives_wider_masks():
    video = rima.simulate_larynx(40, blur_px=2).video
    levels = (rima.AdaptiveSettings(level) for level in (0.3, 0.5, 0.6))
    areas = [rima.segment_glottis(video, settings=level).area.sum() for level in levels]
    assert areas[0] < areas[1] < areas[2]


@pytest.mark.parametrize("values", [{"edge_level": 1}, {"edge_level": "0.5"}, {"sensitivity": 0}])
def test_bad_settings_are_named(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        rima.AdaptiveSettings(**values)

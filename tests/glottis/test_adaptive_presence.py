"""Whether the adaptive method sees a glottis just where and when there is one."""

import cv2
import numpy as np
import pytest

import rima

RNG_SEED = 0


def noisy(video, deviation=2):
    noise = np.random.default_rng(RNG_SEED).normal(0, deviation, np.shape(video))
    return np.rint(video + noise).clip(0, 255).astype(np.uint8)


def texture(shape):
    smooth = np.cumsum(np.cumsum(np.random.default_rng(1).normal(size=shape), axis=0), axis=1)
    return (np.sin(smooth / 6) * 100 + 128).astype(np.uint8)


@pytest.fixture(scope="module")
def larynx():
    return rima.simulate_larynx(240, f0_hz=200, seed=1)


def looped_clip(data, name, cycle, frames):
    """Whole cycles of a real clip, repeated."""
    return rima.open_video(data / f"bagls/more-clips/{name}.mp4")[:][np.arange(frames) % cycle]


@pytest.mark.parametrize("roi", [None, (30, 40, 100, 90)])
@pytest.mark.parametrize("deviation", [0, 2, 40])
def test_blank_frames_and_noise_are_not_found(deviation, roi):
    found = rima.segment_glottis(noisy(np.full((40, 128, 128), 120), deviation), roi=roi)
    assert np.isnan(found.area).all()
    assert not found.confidence.any()


def test_a_panning_picture_is_not_found():
    picture = texture((200, 260))
    video = np.array([picture[:, shift : shift + 200] for shift in range(40)])
    assert set(rima.segment_glottis(video).status) == {"not_found"}


@pytest.mark.parametrize("cover", ["black", "grey", "noise", "picture", "tissue", "patch"])
def test_a_hidden_stretch_is_not_found_and_the_rest_is_measured(larynx, cover):
    video, hidden = larynx.video.copy(), slice(70, 130)
    patched = video[hidden].copy()
    patched[:, 60:200, 100:156] = 120
    video[hidden] = {
        "black": 0,
        "grey": 130,
        "noise": np.random.default_rng(0).integers(0, 256, video[hidden].shape),
        "picture": texture(video.shape[1:]),
        "tissue": cv2.resize(video[0, 110:150, 150:185], (256, 256)),
        "patch": patched,
    }[cover]
    found = rima.segment_glottis(video)
    assert set(found.status[hidden]) == {"not_found"}
    assert np.delete(rima.score(found, larynx.masks).iou, hidden).mean() > 0.9


@pytest.mark.parametrize(("clip", "cycle"), [(460, 15), (372, 23)])
@pytest.mark.parametrize("start", [200, 320])
def test_real_tissue_that_slides_over_the_view_is_not_found(data, clip, cycle, start):
    video = looped_clip(data, clip, cycle, 900)
    _, rows, columns = video.shape
    row, column = np.argwhere(np.any(rima.segment_glottis(video[:30]).masks, 0)).mean(0).astype(int)
    fold = video[0, row - 20 : row + 20, column + 25 : column + 60]
    tissue = cv2.GaussianBlur(cv2.resize(fold, (columns, rows)), (0, 0), 3)
    edge = np.interp(range(500), [0, 100, 400, 500], [rows + 30, -30, -30, rows + 30])
    share = np.clip((np.arange(rows) - edge[:, None]) / 12 + 0.5, 0, 1)[..., None].astype("f4")
    video[start : start + 500] = video[start : start + 500] * (1 - share) + tissue * share
    status = rima.segment_glottis(video).status
    assert set(status[start + 100 : start + 400]) == {"not_found"}
    assert "not_found" not in status[:start]


@pytest.mark.parametrize(("half_width", "darkness"), [(60, 0.75), (110, 0.75), (110, 0.5)])
def test_a_breath_is_measured_or_not_found_but_never_closed(larynx, half_width, darkness):
    rows, columns = np.mgrid[:256, :256]
    top, tip = (77, 179) if half_width < 100 else (10, 230)
    wedge = (rows >= top) & (abs(columns - 128) < half_width * (tip - rows) / (tip - top))
    shade = 1 - darkness * cv2.GaussianBlur(wedge * 1.0, (0, 0), 1.5)
    video, breath = larynx.video.copy(), slice(100, 140)
    video[breath] = noisy(np.tile(video[larynx.area.argmin()] * shade, (40, 1, 1)))
    area = rima.segment_glottis(video).area[breath]
    assert (np.isnan(area) | (abs(area / wedge.sum() - 1) < 0.3)).all(), area


@pytest.mark.parametrize("place", ["corner", "dark banner", "light banner"])
def test_burnt_in_text_is_not_taken_for_the_glottis(larynx, place):
    video = larynx.video.copy()
    if place != "corner":
        video[:, :24] = 230 if place == "light banner" else 0
    for number, frame in enumerate(video):
        ink = 0 if place == "light banner" else 255
        cv2.putText(frame, f"{number:06d} {number / 4000:.5f}s", (3, 19), 0, 0.7, ink, 2)
    found = rima.segment_glottis(video)
    assert found.masks.runs[:, 0].min() > 60
    assert rima.score(found, larynx.masks).mean_iou > 0.9


@pytest.mark.parametrize(("depth", "black", "gamma"), [(0.05, 0, 1), (0.5, 0, 1), (0.2, 25, 0.7)])
def test_flicker_on_still_folds_is_no_voice(larynx, depth, black, gamma):
    light = 1 - depth * (0.5 + 0.5 * np.sin(2 * np.pi * 100 * np.arange(600) / 4000))
    still = larynx.video[larynx.area.argmax(), 40:216, 64:192] / 255
    video = noisy(black + 220 * (still * light[:, None, None]) ** gamma, 1.5)
    found = rima.segment_glottis(video, 4000)
    assert set(found.status) == {"open"}
    assert np.isnan(rima.measure_vibration(found).f0_hz)


def test_folds_that_come_to_rest_keep_their_state():
    larynx = rima.simulate_larynx(300, (128, 128))
    for frame, status in ((larynx.area.argmin(), "closed"), (larynx.area.argmax(), "open")):
        video = np.concatenate([larynx.video, larynx.video[[frame] * 300]])
        assert set(rima.segment_glottis(video).status[300:]) == {status}


def test_a_slow_colour_video_whose_larynx_moves_leaves_and_returns():
    rng, frames, masks = np.random.default_rng(3), [], []
    for seed, (width, gap) in enumerate([(0.16, 0.5), (0.6, 1), (0.2, 0.7), (0.5, 1)]):
        view = {"length": rng.uniform(0.3, 0.5), "tilt_deg": rng.uniform(-25, 25), "drift_px": 90}
        made = rima.simulate_larynx(6, (540, 720), seed=seed, width=width, gap=gap, **view)
        frames += [*made.video, np.zeros_like(made.video[0])]
        masks += [*made.masks, np.zeros_like(made.masks[0])]
    borders = ((0, 0), (0, 0), (120, 120))
    video = (np.pad(frames, borders)[..., None] * [1, 0.7, 0.6]).astype(np.uint8)
    found = rima.segment_glottis(video, fps=25)
    assert (found.status == np.tile(["open"] * 6 + ["not_found"], 4)).all()
    assert rima.score(found, np.pad(masks, borders)).iou.min() > 0.8


def test_the_real_stroboscopy_breathes_and_goes_black(data):
    found = rima.segment_glottis(data / "salazar/stroboscopy.mp4")
    assert (found.area[[0, 57, 58, 59, 61, 62, 63, 233, 386, 393, 394, 395]] > 4000).all()
    assert set(found.status[[2, 3, 4, 60, 64]]) == {"not_found"}
    assert set(found.status[[5, 253]]) == {"open"}

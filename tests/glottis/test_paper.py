"""What `planar` and `rayleigh` find."""

import numpy as np
import pytest

import rima

both_methods = pytest.mark.parametrize("method", ["planar", "rayleigh"])


def planar(video, **settings):
    return rima.segment_glottis(video, method="planar", settings=rima.PlanarSettings(**settings))


def iou(result, truth):
    masks = np.asarray(result.masks)
    return (masks & truth).sum() / (masks | truth).sum()


def drawn(rows, tissue=150, glottis=30):
    """A slit over these rows that opens and shuts, and its masks."""
    half_width = 8 * np.sin(0.5 * np.arange(60))[:, None, None]
    masks = np.isin(np.arange(160), rows)[:, None] & (np.abs(np.arange(160) - 80) < half_width)
    noise = np.random.default_rng(0).integers(0, 3, masks.shape)
    return (np.where(masks, glottis, tissue) + noise).astype(np.uint8), masks


@pytest.fixture(scope="module")
def larynx():
    return rima.simulate_larynx(100, light_ramp=0.5)


def test_planar_beats_the_baseline_under_a_ramp_of_light(larynx):
    found, baseline = planar(larynx.video), rima.segment_glottis(larynx.video, method="rayleigh")
    assert iou(found, larynx.masks) > 0.9
    assert 0.4 < iou(baseline, larynx.masks) < 0.8
    assert (found.status[larynx.area == 0] == "closed").all()


def test_the_planar_light_finds_a_glottis_that_no_one_threshold_can():
    video, masks = drawn(range(30, 130), tissue=200, glottis=100)
    video = (video * np.linspace(0.3, 1.2, 160)[:, None]).astype(np.uint8)
    assert video[masks].max() > video[:, 30:130][~masks[:, 30:130]].min()
    assert iou(planar(video, k=0), masks) > 0.95


def test_the_median_joins_a_glottis_in_two_parts():
    video, masks = drawn([*range(50, 79), *range(81, 110)])
    assert iou(planar(video, median_size=1), masks) < 0.55
    assert iou(planar(video), masks) > 0.95


def test_a_lower_threshold_joins_parts_that_move_unequally():
    video, masks = drawn(range(40, 120))
    video[:, 72:88] = np.maximum(video[:, 72:88], 90)
    assert iou(planar(video), masks) < 0.5
    assert iou(planar(video, k=0.3), masks) > 0.9


def test_the_contrast_transform_finds_a_faint_glottis_beside_a_twinkling_highlight():
    video, masks = drawn(range(60, 120), tissue=120, glottis=90)
    video[:, 10:30, 70:90] = 180
    video[::2, 10:30, 70:90] = 255
    assert iou(planar(video, contrast_transform=False), masks) == 0
    assert iou(planar(video), masks) > 0.95


@pytest.mark.parametrize("roi", [(77, 120, 178, 136), (50, 110, 200, 190)])
def test_a_box_tight_or_loose_keeps_a_busier_place_out(larynx, roi):
    video = larynx.video.copy()
    video[::2, 100:130, 20:50], video[1::2, 100:130, 20:50] = 0, 255
    assert iou(planar(video), larynx.masks) == 0
    assert iou(rima.segment_glottis(video, method="planar", roi=roi), larynx.masks) > 0.9


def test_a_loose_box_does_not_lose_a_small_glottis():
    video = rima.simulate_larynx(1250, (56, 48), length=0.6, drift_px=4, fading=0.3).video[:50]
    options = {"method": "planar", "roi": (5, 6, 50, 40)}
    boxed = rima.segment_glottis(video, **options)
    assert np.corrcoef(boxed.area, planar(video).area)[0, 1] > 0.95
    np.testing.assert_array_equal(boxed.area, rima.reference.segment_glottis(video, **options).area)


def test_the_box_follows_the_glottis_from_block_to_block():
    video, masks = (np.tile(array, (10, 1, 1)) for array in drawn(range(50, 110)))
    for array in (video, masks):
        array[300:] = np.roll(array[300:], 40, axis=2)
    assert iou(planar(video), masks) > 0.95


def test_a_steady_recording_gets_steady_areas():
    block = rima.simulate_larynx(300, (96, 80), length=0.6).video
    sums = planar(np.tile(block, (6, 1, 1))).area.reshape(6, -1).sum(axis=1)
    np.testing.assert_allclose(sums, sums[0], rtol=0.01)


@pytest.mark.parametrize("clip", [102, 153, 198, 546])
def test_a_slow_fit_does_not_creep_from_block_to_block(data, clip):
    frames = rima.open_video(data / "bagls" / "clips" / f"{clip}.mp4")[:30]
    sums = planar(np.tile(frames, (30, 1, 1))).area.reshape(3, -1).sum(axis=1)
    np.testing.assert_allclose(sums, sums[0], rtol=0.01)


def test_twelve_bits_give_the_areas_of_eight(larynx):
    deep = planar(larynx.video.astype(np.uint16) << 4)
    np.testing.assert_array_equal(deep.area, planar(larynx.video).area)


@both_methods
@pytest.mark.parametrize("roi", [None, (20, 30, 80, 70)])
@pytest.mark.parametrize("kind", ["black", "white", "noise", "frozen", "still", "fading"])
def test_no_motion_is_not_found(method, roi, kind):
    still = rima.simulate_larynx(40, (100, 100), gap=1, noise=6).video
    video = {
        "black": np.zeros_like(still),
        "white": np.full_like(still, 255),
        "noise": np.random.default_rng(0).integers(0, 256, still.shape, np.uint8),
        "frozen": still[[0] * 40],
        "still": still,
        "fading": (still * np.linspace(1, 0.3, 40)[:, None, None]).astype(np.uint8),
    }[kind]
    result = rima.segment_glottis(video, method=method, roi=roi)
    assert (result.status == "not_found").all()
    assert np.isnan(result.area).all()


@both_methods
def test_blank_frames_among_good_ones_are_not_found(method, larynx):
    video = larynx.video.copy()
    video[10], video[50], video[90] = 0, 255, video[90] // 32
    status = rima.segment_glottis(video, method=method).status
    assert np.flatnonzero(status == "not_found").tolist() == [10, 50, 90]


def test_settings_are_saved_and_used_again(larynx, tmp_path):
    settings = rima.PlanarSettings(k=np.float32(0.5), median_size=np.int64(5))
    settings.save(tmp_path / "planar.json")
    result = rima.segment_glottis(larynx.video, method="planar", settings=tmp_path / "planar.json")
    assert result.settings == settings.as_dict()


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("k", float("nan"), ValueError),
        ("k", "1", TypeError),
        ("median_size", 8, ValueError),
        ("median_size", 9.0, TypeError),
        ("history", 1, ValueError),
        ("contrast_transform", "no", TypeError),
    ],
)
def test_a_bad_setting_is_named(name, value, error):
    with pytest.raises(error, match=f"{name} must be"):
        rima.PlanarSettings(**{name: value})

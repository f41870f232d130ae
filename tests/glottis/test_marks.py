"""Scoring against the user's masks, and calibrating on them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import rima
from rima.cli import main


@pytest.fixture(scope="module")
def larynx():
    return rima.simulate_larynx(340, (128, 128), length=0.6, blur_px=1.5)


def save_marks(folder, masks, names):
    folder.mkdir()
    for frame, name in names.items():
        Image.fromarray(masks[frame]).save(folder / name)
    return folder


@given(arrays(bool, st.tuples(st.just(2), *3 * [st.integers(1, 6)])))
def test_iou_equals_that_of_the_dense_masks(pair):
    first, second = pair
    found = rima.score(rima.Segmentation.from_masks(first), second)
    shared, union = (first & second).sum(axis=(1, 2)), (first | second).sum(axis=(1, 2))
    np.testing.assert_allclose(found.iou, np.where(union, shared / np.maximum(union, 1), 1))
    errors = first.sum(axis=(1, 2)) - second.sum(axis=(1, 2))
    assert found.area_mse == pytest.approx(np.mean(errors**2))


def test_a_frame_not_found_counts_as_empty():
    marks = {0: np.zeros((20, 20), bool), 1: np.eye(20, dtype=bool)}
    found = rima.score(rima.segment_glottis(np.zeros((2, 20, 20), np.uint8)), marks)
    assert (found.iou.tolist(), found.open_iou, found.area_mse) == ([1, 0], 0, 200)


def test_marks_count_frames_of_the_recording_not_of_the_range(larynx, tmp_path):
    folder = save_marks(tmp_path / "marks", larynx.masks, {105: "cam2_0105_seg.PNG", 99: "99.bmp"})
    part = rima.segment_glottis(larynx.video, frames=slice(90, 200))
    found = rima.score(part, folder)
    assert found.frames.tolist() == [99, 105]
    assert found.marked_area.tolist() == larynx.area[[99, 105]].tolist()
    assert found.area.tolist() == part.area[[9, 15]].tolist()


def test_one_folder_can_serve_several_recordings(larynx, tmp_path):
    folder = save_marks(tmp_path / "marks", larynx.masks, {3: "a_3.png", 4: "ab_3.png"})
    result = rima.Segmentation.from_masks(larynx.masks)
    assert rima.score(result, folder, name="a").iou.tolist() == [1]
    with pytest.raises(ValueError, match="both mark frame 3"):
        rima.score(result, folder)


@pytest.mark.parametrize(
    ("name", "picture", "cause"),
    [
        ("mask.png", np.zeros((128, 128), np.uint8), "no frame number"),
        ("340.png", np.zeros((128, 128), np.uint8), "frames are 0 to 339"),
        ("1.png", np.zeros((128, 64), np.uint8), r"\(128, 64\)"),
        ("1.png", ~np.eye(128, dtype=bool), "no mask"),
        ("1.png", rima.simulate_larynx(2, (128, 128)).video[0], "no mask"),
    ],
)
def test_bad_marks_are_refused_with_the_cause(larynx, tmp_path, name, picture, cause):
    folder = save_marks(tmp_path / "marks", [picture], {0: name})
    with pytest.raises(ValueError, match=cause):
        rima.score(rima.Segmentation.from_masks(larynx.masks), folder)


def test_calibration_learns_a_narrower_way_of_marking(larynx, tmp_path):
    narrow = larynx.masks & np.roll(larynx.masks, 1, axis=2) & np.roll(larynx.masks, -1, axis=2)
    marked = np.argsort(larynx.area, kind="stable")[[200, 240, 280, 320, 339]]
    settings = rima.calibrate(larynx.video, {frame: narrow[frame] for frame in [*marked, 330]})
    settings.save(tmp_path / "camera.json")
    before = rima.score(rima.segment_glottis(larynx.video), narrow)
    after = rima.score(
        rima.segment_glottis(larynx.video, settings=tmp_path / "camera.json"), narrow
    )
    assert settings.edge_level < 0.45
    assert after.open_iou > before.open_iou + 0.05


def test_calibration_reads_only_the_blocks_with_marks(larynx):
    class LazyFrames:
        """Slices as an HDF5 data set does."""

        def __len__(self):
            return 3000

        def __getitem__(self, frames):
            assert isinstance(frames, slice) and frames.stop <= 300
            return larynx.video[frames]

    marks = {frame: larynx.masks[frame] for frame in range(0, 20, 4)}
    assert rima.calibrate(LazyFrames(), marks) == rima.calibrate(larynx.video, marks)


def test_calibration_refuses_marks_that_cannot_teach(larynx):
    frame = larynx.area.argmax()
    with pytest.raises(ValueError, match="do not match"):
        rima.calibrate(larynx.video[:40], {frame % 40: np.roll(larynx.masks[frame], 40, axis=1)})
    with pytest.raises(ValueError, match="at least one open frame"):
        rima.calibrate(larynx.video, {0: np.zeros((128, 128), bool)})


def test_the_command_prints_the_score(larynx, tmp_path, capsys):
    rima.Segmentation.from_masks(larynx.masks).save(tmp_path / "segmentation.npz")
    frame = int(larynx.area.argmax())
    half = larynx.masks[frame] & (np.arange(128) % 2 == 0)[:, None]
    folder = save_marks(tmp_path / "marks", [half], {0: f"{frame}.png"})
    with pytest.raises(SystemExit, match="0"):
        main(["score", str(tmp_path), str(folder)])
    assert f"{half.sum() / larynx.area[frame]:.3f}" in capsys.readouterr().out

import numpy as np
import pytest
from hypothesis import given
from PIL import Image
from scipy import ndimage
from sklearn.metrics import rand_score

from rima import ImageSettings, score_image, segment_image, tune_image
from rima.cli import main
from strategies import seeds


def example(seed):
    """Four clear stripes, of which people see two objects."""
    stripe = np.tile(np.arange(80) // 20, (50, 1))
    levels = np.array([20, 60, 180, 220])[stripe]
    return np.random.default_rng(seed).normal(levels, 4).astype(np.uint8), stripe // 2 + 1


@given(seeds)
def test_scores_follow_their_definitions(seed):
    labels, truth = np.random.default_rng(seed).integers(0, 3, (2, 9, 8))
    parts = sum(ndimage.label(labels == k)[0] + 100 * k * (labels == k) for k in range(3))
    true_masks = [truth == value for value in np.unique(truth)]
    masks = [parts == value for value in np.unique(parts)]
    covering = sum(a.mean() * max((a & b).sum() / (a | b).sum() for b in masks) for a in true_masks)
    sides = [labels > 0, labels > 1, labels <= 0, labels <= 1]
    dice = max(2 * (side & (truth > 0)).sum() / (side.sum() + (truth > 0).sum()) for side in sides)
    expected = {"pri": rand_score(parts.ravel(), truth.ravel()), "covering": covering, "dice": dice}
    assert score_image(labels, [truth, truth]) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["gunmm", "mixture"])
def test_tuning_helps_on_another_image_and_survives_saving(tmp_path, method):
    images, truths = zip(*map(example, range(2)), strict=True)
    tuned = tune_image(images, truths, method)
    tuned.save(tmp_path / "tuned.json")
    assert ImageSettings.load(tmp_path / "tuned.json") == tuned
    image, truth = example(9)
    after = segment_image(image, settings=tmp_path / "tuned.json")
    assert after.method == method
    assert score_image(after.labels, truth)["pri"] > 0.97
    assert score_image(segment_image(image, method).labels, truth)["pri"] < 0.9


def test_the_command_tunes_on_masks_and_overwrites_nothing_else(tmp_path, capsys):
    image, truth = example(0)
    Image.fromarray(image).save(tmp_path / "a.png")
    Image.fromarray(truth == 2).save(tmp_path / "A_MASK.png")
    for out, status in ("tuned.json", 0), ("tuned.json", 0), ("a.png", 1):
        with pytest.raises(SystemExit) as ending:
            main(["tune", str(tmp_path), "-o", str(tmp_path / out)])
        assert ending.value.code == status
    assert "holds no image settings" in capsys.readouterr().err
    result = segment_image(tmp_path / "a.png", settings=tmp_path / "tuned.json")
    np.testing.assert_array_equal(result.labels, truth - 1)


def test_tuning_refuses_what_does_not_match():
    image, truth = example(0)
    with pytest.raises(ValueError, match="1 images and 2 segmentations"):
        tune_image([image], [truth, truth])
    with pytest.raises(ValueError, match="true segmentation is"):
        tune_image([image], [truth.T])
    with pytest.raises(ValueError, match="Dice needs a mask"):
        tune_image([image], [truth], score="dice")


@pytest.mark.parametrize(
    "values",
    [
        {"window": 1},
        {"step": -1},
        {"tolerance": float("nan")},
        {"epsilon": "0.1"},
        {"strict": 1},
        {"smoothing": "blur"},
        {"max_components": 10**30},
    ],
)
def test_bad_settings_are_refused_by_name(values):
    with pytest.raises((ValueError, TypeError), match=next(iter(values))):
        ImageSettings(**values)

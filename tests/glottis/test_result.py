import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from rima import Segmentation, load_segmentation


@pytest.fixture
def result():
    dense = np.zeros((3, 5, 6), bool)
    dense[0, 1:4, 2:4] = True
    result = Segmentation.from_masks(dense, fps=4000)
    result.area[2], result.confidence[2] = np.nan, 0
    result.first_frame, result.settings = 8, {"edge_level": 0.5}
    return result


@pytest.fixture
def saved(result, tmp_path):
    result.save(tmp_path / "saved.npz")
    return tmp_path / "saved.npz"


def assert_same(found, expected):
    for name in ("area", "status", "confidence", "masks", "frames", "time_s"):
        assert_array_equal(getattr(found, name), getattr(expected, name), strict=True)
    for name in ("fps", "fps_source", "method", "settings"):
        assert getattr(found, name) == getattr(expected, name)


def test_a_result_knows_its_statuses_and_times(result):
    assert result.status.tolist() == ["open", "closed", "not_found"]
    assert result.area[:2].tolist() == [6, 0]
    assert result.time_s.tolist() == [8 / 4000, 9 / 4000, 10 / 4000]
    assert np.isnan(Segmentation.from_masks(result.masks).time_s).all()


@pytest.mark.parametrize("name", ["a.npz", "no suffix"])
def test_a_saved_result_comes_back_the_same(result, tmp_path, name):
    result.save(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert_same(load_segmentation(tmp_path / name), result)


def test_a_failed_save_leaves_the_old_file(result, saved, monkeypatch):
    def full_disk(file, **_):
        file.write(b"half")
        raise OSError("no space left")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError, match="no space"):
        result.save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_only_consecutive_parts_are_joined(result):
    with pytest.raises(ValueError, match="starts at frame 8, not at 11"):
        Segmentation.concatenate([result, result])


def described(about, **changes):
    return np.array(json.dumps(json.loads(about.item()) | changes).encode())


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("about", lambda about: described(about, format_version=2), "format 1, not 2"),
        ("about", lambda about: described(about, frame_shape=[10**6, 6]), "8192"),
        ("about", lambda about: described(about, fps=-1), "fps"),
        ("about", lambda about: described(about, method=None), "incomplete"),
        ("about", lambda _: np.array(b"[" * 100_000), "damaged"),
        ("runs", lambda runs: runs.astype(object), "wrong type"),
        ("runs", lambda runs: runs + 9, "outside the frame"),
        ("area", lambda area: area + 1, "not those of its masks"),
        ("confidence", lambda confidence: confidence[1:], "number of frames"),
    ],
)
def test_wrong_content_is_named(saved, name, change, cause):
    with np.load(saved) as file:
        members = dict(file)
    np.savez(saved, **members | {name: change(members[name])})
    with pytest.raises(ValueError, match=f"saved.npz: .*{cause}"):
        load_segmentation(saved)


def test_other_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError):
        load_segmentation(tmp_path / "other.npz")
    np.savez(tmp_path / "other.npz", video=np.zeros(3))
    with pytest.raises(ValueError, match=r"other\.npz: .*no array 'about'"):
        load_segmentation(tmp_path / "other.npz")


patches = st.binary(max_size=4) | st.sampled_from([b"\xff\xff\xff\x7f", b"9999999999", b"-1"])
damages = st.tuples(st.integers(0, 2000), patches, st.booleans())


def damaged(content, damage):
    at, patch, cut = damage
    at %= len(content)
    return content[:at] + patch + (b"" if cut else content[at + len(patch) :])


def loaded_or_refused(path):
    tracemalloc.start()
    try:
        return load_segmentation(path)
    except ValueError as error:
        assert str(error).startswith(f"{path}: cannot be read as a segmentation: ")
        return None
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2_000_000


@settings(max_examples=300)
@given(damage=damages)
def test_a_damaged_file_is_refused_or_unharmed(result, saved, damage):
    path = saved.with_name("damaged.npz")
    path.write_bytes(damaged(saved.read_bytes(), damage))
    if (found := loaded_or_refused(path)) is not None:
        assert_same(found, result)


@settings(max_examples=300)
@given(damage=damages, member=st.integers(0, 4))
def test_damage_under_a_right_checksum_is_refused_or_consistent(saved, damage, member):
    content = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(content, "w") as target:
        for index, name in enumerate(source.namelist()):
            whole = source.read(name)
            target.writestr(name, damaged(whole, damage) if index == member else whole)
    path = saved.with_name("damaged.npz")
    path.write_bytes(content.getvalue())
    if (found := loaded_or_refused(path)) is not None:
        assert_array_equal(np.asarray(found.masks).sum(axis=(1, 2)), np.nan_to_num(found.area))

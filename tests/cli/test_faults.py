"""A fault in rima or its installation is never blamed on the user's file."""

import os
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

import recordings as write
import rima
from command import PROGRAM, read_table, rima_status

FRAMES = write.numbered_frames(40)
FAULT = "fault in rima or its installation"


@pytest.fixture(autouse=True)
def in_folder_of_sound_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.mkv", "b.mkv"):
        write.write_video(Path(name), FRAMES)
    write.write_tiff(Path("a.tif"), FRAMES)
    Image.fromarray(FRAMES[0]).save("a.png")


def assert_is_one_line_of_a_fault(capsys, cause):
    (line,) = capsys.readouterr().err.splitlines()
    for part in (FAULT, cause, f"av {av.__version__}", f"rima {rima.__version__}", "--traceback"):
        assert part in line
    assert "damaged" not in line and "cannot be read" not in line


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


class PanicException(BaseException):
    """As PyO3's, which is no Exception."""


@pytest.mark.parametrize("command", ["info", "glottis"])
@pytest.mark.parametrize(
    "kind",
    [TypeError, ValueError, AttributeError, NameError, KeyError, ImportError, PanicException],
)
def test_a_library_that_has_changed(monkeypatch, capsys, command, kind):
    monkeypatch.setattr(av, "open", raising(kind("it changed")))
    with pytest.raises(kind, match=r"^'?it changed"):
        rima.open_video("a.mkv")
    assert rima_status(command, "a.mkv") == 1
    assert_is_one_line_of_a_fault(capsys, kind.__name__)


def test_an_argument_that_a_parser_itself_refuses(monkeypatch, capsys):
    monkeypatch.setattr("rima.io.tiff.TiffFile", lambda file, **_: tifffile.TiffFile(file, gone=1))
    assert rima_status("info", "a.tif") == 1
    assert_is_one_line_of_a_fault(capsys, "gone")


def test_pillow_without_a_decoder(monkeypatch, capsys):
    monkeypatch.delattr(Image.core, "zip_decoder")
    assert rima_status("image", "a.png") == 1
    assert_is_one_line_of_a_fault(capsys, "zip")


def test_a_saved_result_is_not_blamed(monkeypatch, capsys):
    rima.segment_glottis(FRAMES).save("a.npz")
    monkeypatch.setattr(np.lib.format, "read_magic", lambda: None)
    assert rima_status("measure", "a.npz") == 1
    assert_is_one_line_of_a_fault(capsys, "TypeError")


def test_a_value_error_that_rima_did_not_mean(monkeypatch, capsys):
    monkeypatch.setattr("rima.io.container._claimed_rate", lambda *_: (25, True, None))
    assert rima_status("glottis", "a.mkv") == 1
    assert_is_one_line_of_a_fault(capsys, "too many values to unpack")


def test_what_the_core_refuses_is_no_fault(capsys):
    assert rima_status("image", "a.png", "--classes", 999) == 1
    assert FAULT not in capsys.readouterr().err


@pytest.mark.parametrize(
    "code",
    [
        "raise ImportError('libavcodec.so: cannot open shared object file')",
        "raise OSError(5, 'libavcodec.so')",
        "raise ValueError('libavcodec.so: size changed')",
        "import av.libavcodec",
    ],
)
def test_a_broken_library_in_worker_processes_with_its_traceback(code):
    Path("broken/av").mkdir(parents=True)
    Path("broken/av/__init__.py").write_text(code)
    paths = os.pathsep.join([str(Path("broken").absolute()), os.environ["PYTHONPATH"]])
    words = [*PROGRAM, "--traceback", "glottis", "a.mkv", "b.mkv", "-o", "out", "--threads", "2"]
    run = subprocess.run(
        words, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": paths}
    )
    assert run.returncode == 1
    assert run.stderr.count(f'av{os.sep}__init__.py", line 1') == run.stderr.count(FAULT) == 2
    for row in read_table("out/cohort.csv"):
        assert FAULT in row["error"] and "libavcodec" in row["error"]


def test_the_switch_also_shows_why_a_file_was_refused(capsys):
    os.truncate("a.mkv", 900)
    assert rima_status("info", "a.mkv", "--traceback") == 1
    *trace, line = capsys.readouterr().err.splitlines()
    assert line.startswith("rima: a.mkv: is cut off") and "in check_ending" in "".join(trace)

"""`rima measure`."""

import csv
import json

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

import rima
from rima.cli import main


@pytest.fixture(scope="module")
def made():
    return rima.simulate_larynx(160, (64, 48), length=0.9, tilt_deg=7, amplitude_asymmetry=0.5)


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def measure(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["measure", *arguments, "-o", "out", "--threads", "1"])
    return stopped.value.code


def summary(tmp_path, name):
    return json.loads((tmp_path / "out" / name / "summary.json").read_text())


def write_lossy(path, frames):
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 25, width=48, height=64)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode())


def test_every_kind_of_input_gives_the_same_voice(tmp_path, made, capsys):
    levels = made.masks * np.uint8(255)
    rima.Segmentation.from_masks(made.masks).save("saved.npz")
    tifffile.imwrite("stack.tif", levels)
    write_lossy("lossy.mp4", levels)
    (tmp_path / "folder").mkdir()
    for index, mask in enumerate(made.masks):
        Image.fromarray(mask).save(f"folder/{index}_seg.png")
    np.savetxt("wave.CSV", made.area)
    inputs = ["saved.npz", "stack.tif", "lossy.mp4", "folder", "wave.CSV"]
    assert measure(*inputs, "--fps", "4000", "--no-report") == 0
    rows = list(csv.DictReader((tmp_path / "out/cohort.csv").read_text().splitlines()))
    assert [float(row["f0_hz"]) for row in rows] == pytest.approx([190] * 5, rel=0.002)
    assert [float(row["spatial_symmetry"]) for row in rows[:4]] == pytest.approx([0.5] * 4, abs=0.1)
    assert "needs masks" in rows[4]["not_measured"]
    assert capsys.readouterr().out.count("Hz") == 5
    assert not list(tmp_path.glob("out/*/report.html"))


def test_the_options_reach_the_measures(tmp_path, made):
    (tmp_path / "first").mkdir()
    rima.Segmentation.from_masks(made.masks, made.fps).save("first/segmentation.npz")
    np.save("recording.npy", made.video)
    midline = ",".join(map(str, made.midline.ravel()))
    options = ["--midline", midline, "--mirrored", "--open-level", "0.5", "--voiced", "40:"]
    assert measure("first", "--video", "recording.npy", "--overlay", *options) == 0
    written = summary(tmp_path, "first")
    assert written["measures"]["spatial_symmetry"]["mean"] == pytest.approx(-0.5, abs=0.03)
    assert written["measures"]["open_quotient"]["mean"] == pytest.approx(0.4, abs=0.02)
    assert written["voiced"]["stretches"][0][0] >= 40
    assert (written["midline"]["source"], written["rima_version"]) == ("user", rima.__version__)
    names = {path.name for path in (tmp_path / "out/first").iterdir()}
    assert names >= {"area.csv", "cycles.csv", "report.html", "waveform.png", "overlay.mp4"}

    assert measure("out/first/area.csv") == 0
    assert summary(tmp_path, "first-2")["fps"] == made.fps


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["recording.npy"], "not masks"),
        (["wave.xlsx"], "save the sheet as CSV"),
        (["wave.csv", "--overlay"], "need masks"),
        (["wave.csv", "--voiced", "900:"], "outside"),
        (["wave.csv", "--midline", "1,2"], "--midline"),
        (["wave.csv", "--posterior", "up"], "top, bottom"),
    ],
)
def test_bad_input_gets_one_line(made, capsys, arguments, cause):
    np.save("recording.npy", made.video)
    np.savetxt("wave.csv", made.area)
    assert measure(*arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_whole_study_is_measured_again_from_its_results(tmp_path, made):
    for name in ("b10", "b2"):
        (tmp_path / "results" / name).mkdir(parents=True)
        rima.Segmentation.from_masks(made.masks).save(f"results/{name}/segmentation.npz")
    assert not measure("results", "--no-report")
    rows = csv.DictReader((tmp_path / "out" / "cohort.csv").read_text().splitlines())
    assert [(row["folder"], row["status"]) for row in rows] == [("b2", "ok"), ("b10", "ok")]


@pytest.mark.parametrize("marks", ["stack.tif", "pairs"])
def test_scoring_on_a_stack_or_on_masks_beside_their_frames(tmp_path, made, capsys, marks):
    rima.Segmentation.from_masks(made.masks).save("saved.npz")
    tifffile.imwrite("stack.tif", made.masks * np.uint8(255))
    (tmp_path / "pairs").mkdir()
    Image.fromarray(made.video[12]).save("pairs/12.png")
    Image.fromarray(made.masks[12]).save("pairs/12_seg.png")
    with pytest.raises(SystemExit):
        main(["score", "saved.npz", marks])
    assert "Mean IoU               1.000" in capsys.readouterr().out

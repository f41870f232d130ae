import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import recordings as write
import rima
from command import PROGRAM, read_table, rima_status

LARYNX = rima.simulate_larynx(120, (96, 80), f0_hz=210)
QUICK = ("-o", "out", "--no-report", "--threads", 1)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write.write_video(Path("a.avi"), LARYNX.video, "rawvideo")


def areas(name="a"):
    return [float(row["area_px"] or "nan") for row in read_table(f"out/{name}/area.csv")]


def summary(name="a"):
    return json.loads(Path("out", name, "summary.json").read_text(), parse_constant=pytest.fail)


def test_the_main_job_writes_every_output(capsys):
    assert rima_status("glottis", "a.avi", "-o", "out", "--fps", 4000, "--overlay") == 0
    assert sorted(path.name for path in Path("out/a").glob("[!.]*")) == [
        "area.csv",
        "cycles.csv",
        "overlay.mp4",
        "report.html",
        "segmentation.npz",
        "summary.json",
        "waveform.png",
    ]
    expected = rima.segment_glottis(LARYNX.video, fps=4000)
    rows = read_table("out/a/area.csv")
    assert list(rows[0]) == ["frame", "time_s", "area_px", "status"]
    assert [(row["frame"], row["time_s"]) for row in rows[:2]] == [("0", "0"), ("1", "0.00025")]
    assert [row["status"] for row in rows] == list(expected.status)
    np.testing.assert_array_equal(areas(), expected.area)
    saved = rima.load_segmentation("out/a/segmentation.npz")
    np.testing.assert_array_equal(saved.masks, expected.masks)
    facts = summary()
    assert (facts["fps"], facts["fps_source"], facts["frames"]) == (4000, "user", 120)
    (row,) = read_table("out/cohort.csv")
    assert float(row["f0_hz"]) == pytest.approx(210, rel=0.02)
    assert facts["rima_version"] == row["rima_version"] == rima.__version__
    assert "Hz" in capsys.readouterr().out


def test_without_a_rate_times_and_hertz_stay_empty(capsys):
    assert rima_status("glottis", "a.avi", *QUICK) == 0
    assert {row["time_s"] for row in read_table("out/a/area.csv")} == {""}
    assert summary()["fps"] is None
    assert read_table("out/cohort.csv")[0]["f0_hz"] == ""
    assert "--fps" in capsys.readouterr().out
    assert not list(Path("out/a").glob("*.html")) + list(Path("out/a").glob("*.png"))


def test_frames_without_a_glottis_have_no_area():
    np.save("blank.npy", np.full((40, 64, 64), 90, np.uint8))
    assert rima_status("glottis", "blank.npy", "-o", "out") == 0
    rows = read_table("out/blank/area.csv")
    assert {(row["area_px"], row["status"]) for row in rows} == {("", "not_found")}
    assert summary("blank")["mean_area_px"] is None


def test_every_lossless_container_gives_the_same_areas():
    Path("study").mkdir()
    for name, writer in write.LOSSLESS.items():
        writer(Path("study", name), LARYNX.video[:40])
    assert rima_status("glottis", "study", *QUICK) == 0
    rows, expected = read_table("out/cohort.csv"), rima.segment_glottis(LARYNX.video[:40]).area
    assert len(rows) == len(write.LOSSLESS) and np.nanmax(expected) > 0
    for row in rows:
        np.testing.assert_array_equal(areas(row["folder"]), expected)


def test_a_range_a_box_and_a_method():
    options = ("--frames", "30:90", "--roi", "5,6,90,70", "--method", "planar", "--fps", 2000)
    assert rima_status("glottis", "a.avi", *QUICK, *options) == 0
    expected = rima.segment_glottis(LARYNX.video[30:90], method="planar", roi=(5, 6, 90, 70))
    np.testing.assert_array_equal(areas(), expected.area)
    first = read_table("out/a/area.csv")[0]
    assert (first["frame"], first["time_s"]) == ("30", "0.015")


def test_the_edge_level_and_saved_settings_redo_the_work():
    rima.AdaptiveSettings(edge_level=0.7).save("wide.json")
    totals = []
    for options in (["--edge-level", 0.3], ["--settings", "wide.json"]):
        assert rima_status("glottis", "a.avi", *QUICK, *options) == 0
        totals.append(np.nansum(areas()))
    assert 0 < totals[0] < totals[1]
    assert summary()["settings"]["edge_level"] == 0.7


def test_marks_give_settings_that_can_be_used_again():
    Path("marks").mkdir()
    for frame in np.argsort(LARYNX.area)[-40::10]:
        Image.fromarray(LARYNX.masks[frame]).save(f"marks/{frame}.png")
    assert rima_status("glottis", "a.avi", *QUICK, "--marks", "marks") == 0
    again = rima.segment_glottis("a.avi", settings="out/a/settings.json")
    np.testing.assert_array_equal(areas(), again.area)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("missing.avi", "missing.avi: No such file"),
        ("a.avi --frames 5", "--frames must be A:B"),
        ("a.avi --frames 500:600", "a.avi: too few frames"),
        ("a.avi --roi 1,2,3", "--roi must be"),
        ("a.avi --roi 50,2,3,40", "is empty"),
        ("a.avi --roi 0,0,500,500", "a.avi: "),
        ("a.avi --fps 0", "fps must be"),
        ("a.avi --method best", "method must be one of"),
        ("a.avi --edge-level 7", "edge_level"),
        ("a.avi --method planar --edge-level 0.5", "does not apply"),
        ("a.avi --settings a.avi", "cannot be read as"),
        ("a.avi b.avi --marks .", "one recording"),
        ("a.avi --marks nowhere", "nowhere"),
        ("a.avi -o a.avi", "a.avi is a file"),
    ],
)
def test_bad_input_gets_one_line(capfd, words, cause):
    assert rima_status("glottis", *QUICK, *words.split()) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith("rima: ") and cause in line
    assert not Path("out/a").exists()


def test_no_patient_detail_reaches_an_output_and_names_stay_text(capsys):
    path = Path("a.avi").rename("=1+1 <b>é.avi")
    meta = {"Patient": {"Last name": "Zyxwv"}, "Video": {"Frames per second [Hz]": 4000}}
    path.with_suffix(".meta").write_text(json.dumps(meta))
    assert rima_status("glottis", path, "-o", "out") == rima_status("info", path) == 0
    assert "Zyxwv" not in capsys.readouterr().out
    assert not any(b"Zyxwv" in file.read_bytes() for file in Path("out").rglob("*.*"))
    (row,) = read_table("out/cohort.csv")
    assert (row["input"], row["fps"]) == (f"'{path}", "4000")
    assert "1+1 &lt;b&gt;é" in Path("out", path.stem, "report.html").read_text(encoding="utf-8")


def test_info_says_where_the_rate_came_from(capsys):
    write.write_mraw(Path("b.mraw"), write.numbered_frames(7, bits=12))
    assert rima_status("info", "a.avi", "missing.avi", "b.mraw") == 1
    printed = capsys.readouterr()
    for fact in ("120", "96 x 80", "8 bits", "unknown", "12 bits", "4000 frames/s", "sidecar"):
        assert fact in printed.out
    assert printed.err == "rima: missing.avi: No such file or directory\n"


def test_a_progress_bar_shows_on_a_terminal_only():
    words = [*PROGRAM, "glottis", "a.avi", "--no-report", "-o"]
    assert subprocess.run([*words, "piped"], capture_output=True, check=True).stderr == b""
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([*words, "out"], stderr=terminal, env=environment, check=True)
    assert b"100%" in os.read(screen, 2**16)
    os.close(screen)
    os.close(terminal)


def test_the_demo_comes_near_the_truth(capsys):
    assert rima_status("demo", "-o", "out") == 0
    (row,) = read_table("out/cohort.csv")
    assert float(row["mean_iou"]) > 0.8
    assert f"{float(row['mean_iou']):.3f}" in capsys.readouterr().out
    assert Path("out/demo/report.html").exists()
    assert (summary("demo")["format"], row["fps_source"]) == ("Matroska, ffv1", "container")


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("rima.io.greying.Greying.__call__", lambda _, frame: frame.to_ndarray()[None, ::-1]),
        ("rima.io.packets._FORMATS", "avi"),
        ("rima.io.container.LOWEST_CAPTURE_RATE", np.inf),
    ],
    ids=["upside down", "refused", "no rate"],
)
def test_the_demo_fails_if_reading_video_is_broken(monkeypatch, capsys, name, broken):
    monkeypatch.setattr("rima.cli.demo._FRAMES", 20)
    monkeypatch.setattr(name, broken)
    assert rima_status("demo", "-o", "out") == 1
    assert "fault in rima or its installation" in capsys.readouterr().err


def test_help_loads_no_heavy_library():
    words = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], "--help"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numpy" in loaded and "glottis" in result.stdout
    assert not loaded & {"av", "PIL", "tifffile", "matplotlib", "jinja2", "rich", "distributed"}

import json
import os
from pathlib import Path

import pytest

import recordings as write
from command import read_table
from rima.study import Study, folders
from rima.study.inputs import find_recordings
from toy_work import shout


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, text="text"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def run(*inputs, threads=1, out="out", command="shout", **settings):
    study = Study(command, shout, inputs, Path(out), settings)
    outcomes = {outcome.input: outcome for outcome in study.run(threads)}
    study.write_table()
    return [outcomes[path] for path in study.inputs]


def table(name="out/cohort.csv"):
    return read_table(name)


def visible(folder="out"):
    assert not list(Path(folder).rglob(".rima-partial*"))
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_bad_input_gets_its_reason_and_the_others_finish(threads):
    inputs = [put("a.in"), put("b.in", "bad"), put("c.in", "fault"), Path("d.in"), put("e.in")]
    run(*inputs, threads=threads)
    rows = table()
    assert [row["status"] for row in rows] == ["ok", "failed", "failed", "failed", "ok"]
    assert rows[0] == dict(input="a.in", folder="a", status="ok", error="", letters="4", missing="")  # noqa: C408
    assert rows[1]["error"].startswith("b.in: is not a recording")
    assert "KeyError" in rows[2]["error"]
    assert rows[3]["error"] == "d.in: No such file or directory"
    assert visible() == ["a", "cohort.csv", "e"]


def test_an_input_that_crashes_its_process_takes_no_other_with_it():
    inputs = [put(f"{number}.in", "crash" if number == 1 else "text") for number in range(5)]
    failed = [outcome.input.name for outcome in run(*inputs, threads=2) if outcome.error]
    assert failed == ["1.in"]
    assert visible() == ["0", "2", "3", "4", "cohort.csv"]


def test_inputs_of_one_name_never_share_a_folder():
    first, second, third = put("x/a.in", "1"), put("y/a.in", "2"), put("x/A.other", "3")
    assert [outcome.folder.name for outcome in run(first, second)] == ["a", "a-2"]
    assert [outcome.folder.name for outcome in run(third, second)] == ["A-3", "a-2"]
    assert run(first, command="other")[0].folder.name == "a-4"
    texts = [Path("out", name, "second.txt").read_text() for name in ("a", "a-2", "A-3")]
    assert texts == ["1", "2", "3"]


def test_two_runs_at_once_never_share_a_folder():
    one, other = (
        Study("shout", shout, [put("0.in"), put(f"{x}/a.in", x)], Path("out"), {}) for x in "xy"
    )
    waiting = one.run(1)
    next(waiting)
    assert list(other.run(1))[-1].folder.name == "a"
    assert next(waiting).folder.name == "a-2"


def test_one_file_named_twice_is_one_input():
    assert len(run(put("x/a.in"), Path("x/../x/a.in").absolute())) == 1


def test_the_table_keeps_the_rows_of_earlier_runs():
    run(put("10.in"), put("9.in"))
    run(put("2.in"), put("9.in", "changed"))
    assert [(row["input"], row["letters"]) for row in table()] == [
        ("2.in", "4"),
        ("9.in", "7"),
        ("10.in", "4"),
    ]


def test_the_table_drops_the_old_numbers_of_an_input_that_has_since_failed():
    run(put("a.in"))
    run(put("a.in", "bad"))
    run(put("b.in"))
    assert [row["input"] for row in table()] == ["b.in"]
    assert Path("out/a/second.txt").read_text() == "text"


def test_only_what_changed_is_redone():
    inputs = put("a.in"), put("b.in"), put("c.in"), put("d.in")
    run(*inputs, level=1)
    before = inputs[0].stat()
    put("a.in", "txet")
    os.utime(inputs[0], ns=(before.st_atime_ns, before.st_mtime_ns + 1))
    put("b.meta", "{}")
    Path("out/c/second.txt").unlink()
    assert [outcome.reused for outcome in run(*inputs, level=1)] == [False, False, False, True]
    assert Path("out/a/first.txt").read_text() == "TXET"
    assert not any(outcome.reused for outcome in run(*inputs, level=2))
    assert visible() == ["a", "b", "c", "cohort.csv", "d"]


def test_after_a_full_disk_the_same_run_goes_on():
    inputs = put("a.in"), put("b.in", "full")
    assert run(*inputs)[1].error == "b.in: No space left on device"
    assert visible() == ["a", "cohort.csv"]
    put("room")
    assert [(outcome.reused, outcome.error) for outcome in run(*inputs)] == [
        (True, None),
        (False, None),
    ]


@pytest.mark.parametrize("step", range(11))
def test_a_run_may_stop_at_any_step_of_replacing_results(monkeypatch, step):
    run(put("a.in", "old"))
    steps = iter(range(step))

    def stopping(action):
        def act(*arguments, **options):
            if next(steps, None) is None:
                raise KeyboardInterrupt
            return action(*arguments, **options)

        return act

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stopping(Path.replace))
        patch.setattr(Path, "unlink", stopping(Path.unlink))
        with pytest.raises(KeyboardInterrupt):
            run(put("a.in", "newer"))
    assert len({path.read_text().lower() for path in Path("out/a").glob("[!.]*")}) <= 1
    run(Path("a.in"))
    assert sorted(path.name for path in Path("out/a").glob("[!.]*")) == ["first.txt", "second.txt"]
    assert [row["letters"] for row in table()] == ["5"]
    assert not Path("out/cohort-2.csv").exists()


def test_files_that_rima_did_not_write_are_left_alone():
    mine = [put(name, "mine") for name in ("out/a/first.txt", "out/b", "out/cohort.csv")]
    for _ in range(2):
        run(put("a.in"), put("b.in"))
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert [row["folder"] for row in table("out/cohort-2.csv")] == ["a-2", "b-2"]


def test_edits_and_additions_survive_a_rerun():
    run(put("a.in"))
    put("out/a/first.txt", "edited")
    put("out/a/notes.txt", "added")
    put("out/cohort.csv", "edited")
    run(put("a.in", "new"))
    texts = {path.name: path.read_text() for path in Path("out/a").glob("*.txt")}
    assert texts == {
        "first.txt": "NEW",
        "second.txt": "new",
        "first-edited.txt": "edited",
        "notes.txt": "added",
    }
    assert Path("out/cohort.csv").read_text() == "edited"


def test_a_users_file_under_a_name_that_rima_needs_stops_that_input():
    run(put("a.in"))
    record = json.loads(Path("out/a", folders.RECORD).read_text())
    del record["files"]["second.txt"]
    put(f"out/a/{folders.RECORD}", json.dumps(record))
    assert "second.txt is in the way" in run(put("a.in", "new"))[0].error
    assert Path("out/a/second.txt").read_text() == "text"


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 2}', "[" * 9999])
def test_a_folder_whose_record_is_unreadable_is_not_rimas(text):
    run(put("a.in"))
    put(f"out/a/{folders.RECORD}", text)
    assert run(Path("a.in"))[0].folder.name == "a-2"


def test_odd_names_stay_text_and_stay_inside_the_folder():
    names = ["=1+1.in", "@a.in", "a;-1.in", ". .in", "cohort.csv.in", "é" * 125 + ".in", 'a,"\n.in']
    assert not any(outcome.error for outcome in run(*map(put, names)))
    rows = table()
    assert [row["input"] for row in rows[:3]] == ["'=1+1.in", "'@a.in", "a;'-1.in"]
    assert [row["folder"] for row in rows[3:5]] == ["input", "cohort.csv-2"]
    assert (rows[5]["input"], len(rows)) == (names[5], 7)


def test_a_folder_is_searched_for_recordings():
    frames = write.numbered_frames(5)
    for name in ("10.AVI", "2.mp4", "2.meta", "._2.mp4", "x.png", "y.png", "notes.txt", "w.bld"):
        put(f"study/{name}")
    put("study/deep/er/a.mraw"), put("study/deep/er/a.cihx"), put("study/deep/er/alone.cih")
    write.write_folder(Path("study/frames"), frames, ".tif")
    put("study/frames/frames.cih")
    Path("study/stacks").mkdir()
    write.write_tiff(Path("study/stacks/a.tif"), frames), put("study/stacks/bad.tif")
    put("study/out/a/overlay.mp4"), put(f"study/out/a/{folders.RECORD}")
    Path("study/deep/loop").symlink_to("..")
    assert [str(path.relative_to("study")) for path in find_recordings([Path("study")])] == [
        "2.mp4",
        "10.AVI",
        "deep/er/a.mraw",
        "deep/er/alone.cih",
        "frames",
        "stacks/a.tif",
        "stacks/bad.tif",
        "w.bld",
    ]
    assert find_recordings([Path("study/frames")]) == [Path("study/frames")]

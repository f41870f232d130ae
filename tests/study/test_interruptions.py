"""Whole commands, with real processes that are killed or run out of room."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

import rima
from command import PROGRAM, read_table, rima_status

RECORDINGS = 8
OUTPUTS = {"area.csv", "cycles.csv", "segmentation.npz", "summary.json"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The words of a command but for its output folder, and the table of an undisturbed run."""
    folder = tmp_path_factory.mktemp("study")
    for seed in range(RECORDINGS):
        video = rima.simulate_larynx(40, (64, 64), f0_hz=200 + 100 * seed % 300, seed=seed).video
        np.save(folder / f"{seed}.npy", np.tile(video, (75, 1, 1)))
    (folder / "bad.avi").write_text("not a video")
    words = ["glottis", str(folder), "--fps", "4000", "--no-report", "-o"]
    out = tmp_path_factory.mktemp("undisturbed")
    assert rima_status(*words, out, "--threads", 1) == 1
    table = (out / "cohort.csv").read_text()
    assert table.count(",ok,") == RECORDINGS
    return words, table


@contextmanager
def started(*words, **options):
    with subprocess.Popen(list(map(str, words)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    return result


def finished(out):
    folders = [folder for folder in out.glob("[!.]*") if folder.is_dir()]
    for folder in folders:
        assert {path.name for path in folder.glob("[!.]*")} == OUTPUTS
    return folders


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_the_same_command_goes_on(study, tmp_path, stop):
    words, table = study
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(*PROGRAM, *words, tmp_path, "--threads", 2, **pipes) as command:
        wait_for(lambda: finished(tmp_path))
        command.send_signal(stop)
        # The pipes close only once the worker processes have ended too.
        _, errors = command.communicate(timeout=30)
    assert command.returncode != 0 and b"Traceback" not in errors
    kept = {folder: (folder / "area.csv").stat().st_mtime_ns for folder in finished(tmp_path)}
    assert rima_status(*words, tmp_path, "--threads", 1) == 1
    assert (tmp_path / "cohort.csv").read_text() == table
    assert kept == {folder: (folder / "area.csv").stat().st_mtime_ns for folder in kept}
    assert not list(tmp_path.glob(".rima-partial*"))


def test_after_running_out_of_room_the_same_command_goes_on(study, tmp_path):
    words, table = study
    result = subprocess.run(
        [*PROGRAM, *words, tmp_path, "--threads", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, len(result.stderr.splitlines())) == (1, RECORDINGS + 1)
    assert not finished(tmp_path)
    assert {row["status"] for row in read_table(tmp_path / "cohort.csv")} == {"failed"}
    rima_status(*words, tmp_path, "--threads", 1)
    assert (tmp_path / "cohort.csv").read_text() == table


def test_a_cluster_that_loses_a_worker_gives_the_local_table(study, tmp_path):
    distributed = pytest.importorskip("distributed")
    words, table = study
    out, address_file = tmp_path / "out", tmp_path / "scheduler.json"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    with ExitStack() as stack:

        def dask(*words):
            return stack.enter_context(started(sys.executable, "-m", "dask", *words, **quietly))

        dask("scheduler", *loopback, "--port", 0, "--scheduler-file", address_file)
        wait_for(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        address = json.loads(address_file.read_text())["address"]
        options = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
        doomed = dask("worker", address, *loopback, *options, "--name", "doomed")
        dask("worker", address, *loopback, *options)
        client = stack.enter_context(distributed.Client(address))
        client.wait_for_workers(2, timeout=60)
        workers = client.scheduler_info()["workers"]
        (target,) = (place for place, worker in workers.items() if worker["name"] == "doomed")

        command = stack.enter_context(started(*PROGRAM, *words, out, "--scheduler", address))
        wait_for(lambda: client.processing([target])[target])
        doomed.kill()
        assert len(finished(out)) < RECORDINGS
        assert command.wait(timeout=90) == 1
    assert (out / "cohort.csv").read_text() == table
    assert len(finished(out)) == RECORDINGS
    assert not list(Path(out).glob(".rima-partial*"))

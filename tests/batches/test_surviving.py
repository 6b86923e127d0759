"""Crashes, hangs and kills, of real processes."""

import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial

import pytest

from batch_driver import results_in, until
from phosa.batches.batch import Batch
from phosa.batches.outcomes import Status
from phosa.formats.placing import workspace
from phosa.formats.project_file import load_project
from phosa.formats.result_folder import read_result


def command(*arguments, **options):
    # A shell that runs the tests in the background ignores Ctrl+C, and its children would inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen([sys.executable, "-m", *map(str, arguments)], text=True, preexec_fn=heeding, **options)


def test_no_crash_hang_bug_or_pipe_stops_the_rest(photos, engine, tmp_path):
    photos("in/a.png", "in/bug.png", "in/crash.png", "in/stuck.png", "in/z.png")
    os.mkfifo(tmp_path / "in/pipe.png")
    outcomes = {each.photo.stem: each for each in Batch(tmp_path / "in", tmp_path / "out", time_limit_s=2).run()}
    for name, words in {"bug": "bug of ours", "crash": "crashed", "stuck": "limit of 2 s", "pipe": "a pipe"}.items():
        assert words in outcomes[name].problem and f"{name}.png" in outcomes[name].problem
    assert "ZeroDivisionError" in outcomes["bug"].traceback
    assert results_in(tmp_path / "out") == ["a", "z"] and not engine.running


def test_leaving_the_loop_ends_the_engine(photos, engine, tmp_path):
    photos("in/a.png", "in/b.png", "in/stuck.png")
    for outcome in Batch(tmp_path / "in", tmp_path / "out").outcomes():
        assert outcome.status is Status.RECONSTRUCTED
        break
    assert not engine.running


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_stopped_run_leaves_no_process_and_the_next_carries_on(interrupted, phosa, photos, engine, tmp_path):
    photos("in/a.png", "in/b.png", "in/c-held.png")
    with command("phosa", "reconstruct", "in", "--out", "out", stderr=subprocess.PIPE, process_group=0) as run:
        until(lambda: len(list(tmp_path.glob("out/[ab]"))) == 2 and "c-held.png" in engine.fitted)
        os.killpg(run.pid, signal.SIGINT) if interrupted else run.kill()
        errors = run.stderr.read().splitlines()
    if interrupted:
        assert run.returncode == 130 and len(errors) == 1 and "Stopped" in errors[0]
    until(lambda: not engine.running)
    for name in ("a", "c-held"):  # as if the kill had come while they were written
        with workspace(tmp_path / "out" / name) as staged:
            pass
        (staged / "meshes").mkdir(parents=True)
    (engine.folder / "released").touch()
    assert "1 reconstructed, 2 already done" in phosa("reconstruct in --out out").out
    assert engine.fitted == ["a.png", "b.png", "c-held.png", "c-held.png"]
    assert results_in(tmp_path / "out") == ["a", "b", "c-held"]


@pytest.mark.parametrize("victim", ["batch", "engine"])
def test_kills_at_random_moments_leave_whole_results_and_no_process(victim, phosa, photos, engine, tmp_path):
    photos(*(f"in/{number}.png" for number in range(12)))
    moments = random.Random(0)
    for seed in range(3):  # each run replaces the results of the last
        fits = len(engine.fitted)
        with command("phosa", "reconstruct", "in", "--out", "out", "--force", "--seed", seed) as run:
            until(lambda: len(engine.fitted) >= fits + 3)  # noqa: B023
            time.sleep(moments.uniform(0, 0.1))
            for pid in [run.pid] if victim == "batch" else engine.running:
                os.kill(pid, signal.SIGKILL)
        until(lambda: not engine.running)
        for folder in tmp_path.glob("out/[0-9]*"):
            result = read_result(folder)
            assert all((folder / name).stat().st_size for name in result.files)
            assert load_project(result.project).settings.seed == result.provenance.settings.seed
    assert phosa("reconstruct in --out out --force --seed 2").code == 0
    assert results_in(tmp_path / "out") == sorted(map(str, range(12)))


def test_a_full_disk_ends_the_run_with_one_line_and_the_next_carries_on(phosa, photos, engine, tmp_path):
    def fsync(_):
        if (tmp_path / "out/0").exists() or (tmp_path / "out/1").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    photos(*(f"in/{number}.png" for number in range(6)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        run = phosa("reconstruct in --out out")
    assert run.code == 1 and len(run.errors) == 1 and "Free some space" in run.errors[0] and len(engine.fitted) < 6
    assert "5 reconstructed, 1 already done" in phosa("reconstruct in --out out").out
    assert results_in(tmp_path / "out") == list("012345")


def test_a_crash_or_a_hang_in_reading_or_drawing_costs_only_that_photo(photos, engine, tmp_path):
    expected = {
        "read-crash": "Reading it crashed",
        "draw-crash": "Drawing it crashed",
        "read-stuck": "Reading it took",
        "draw-stuck": "Drawing it took",
    }
    photos(*(f"in/{name}.png" for name in (*expected, "z")))
    outcomes = {each.photo.stem: each for each in Batch(tmp_path / "in", tmp_path / "out", time_limit_s=2).run()}
    assert all(words in outcomes[name].problem for name, words in expected.items())
    assert results_in(tmp_path / "out") == ["z"] and not engine.running


@pytest.fixture
def cluster(engine, tmp_path_factory):
    """A scheduler and two workers on loopback. The workers' folder is not the client's."""
    pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    shared = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:

        def start(role, *arguments):
            process = command(f"distributed.cli.dask_{role}", *shared, *arguments, cwd=folder)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", "scheduler.json")
        address = json.loads(until(lambda: (file := folder / "scheduler.json").exists() and file.read_text()))[
            "address"
        ]
        options = "--nthreads", 2, "--no-nanny", "--local-directory", folder
        yield address, scheduler, [start("worker", address, *options) for _ in range(2)]


def test_a_cluster_survives_a_lost_worker_and_names_a_lost_scheduler(cluster, phosa, photos, engine, tmp_path):
    from distributed import Client

    address, scheduler, workers = cluster
    with Client(address) as client:
        client.wait_for_workers(2, timeout=120)
    photos(*(f"in/{number}-held.png" for number in range(6)))
    (tmp_path / "in/bad.png").write_text("no photo")
    arguments = "phosa", "reconstruct", "in", "--out", "out", "--scheduler", address
    with command(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        until(lambda: len(engine.fitted) == 2)
        workers[0].kill()
        (engine.folder / "released").touch()
        out, errors = run.communicate(timeout=120)
    assert "6 reconstructed, 1 failed" in out and errors.count("\n") == 1 and "bad.png is not an image" in errors
    assert results_in(tmp_path / "out") == [f"{number}-held" for number in range(6)]
    assert len(engine.started) == 2 and not engine.running
    assert "6 already done" in phosa("reconstruct in --out out").out

    (engine.folder / "released").unlink()
    with command(*arguments, "--seed", 1, "--force", stderr=subprocess.PIPE) as run:
        until(lambda: engine.running)
        scheduler.kill()
        assert "was lost" in run.communicate(timeout=120)[1].splitlines()[-1] and run.returncode == 1

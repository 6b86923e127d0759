"""Crashes, hangs and kills, of real processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest

from batch_driver import results_in, until
from phosa.batches.batch import Batch
from phosa.batches.outcomes import Status
from phosa.results.placing import workspace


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

"""Fixtures for the tests of batches, whose child processes run the stand-ins of `stand_in_engine/`."""

import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from PIL import Image

from phosa.cli import main

TESTS = Path(__file__).parent


def until(condition, limit_s=120):
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class StandIn:
    def __init__(self, folder):
        self.folder = folder

    def said(self, word):
        """The process and the rest of each line of the log that has the word."""
        lines = log.read_text().splitlines() if (log := self.folder / "log").exists() else []
        return [(int(pid), rest) for pid, what, rest in (line.split(" ", 2) for line in lines) if what == word]

    @property
    def started(self):
        return [choices for _, choices in self.said("start")]

    @property
    def fitted(self):
        return sorted(name for _, name in self.said("fit"))

    @property
    def running(self):
        return [pid for pid, _ in (*self.said("start"), *self.said("draw")) if is_running(pid)]


@pytest.fixture
def engine(monkeypatch, tmp_path_factory):
    stand_in = StandIn(tmp_path_factory.mktemp("engine"))
    monkeypatch.setenv("STAND_IN_FOLDER", str(stand_in.folder))
    monkeypatch.setenv("PYTHONPATH", f"{TESTS / 'stand_in_engine'}{os.pathsep}{TESTS}", prepend=os.pathsep)
    yield stand_in
    until(lambda: not stand_in.running, 10)


@pytest.fixture
def phosa(engine, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["phosa", *command.split(" ")])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, errors=err.splitlines())

    return run


@pytest.fixture
def photos(tmp_path):
    """The stand-in's confidence in a photo grows with the length of its name."""

    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (96, 64), (len(name), 0, 0)).save(tmp_path / name, "PNG")

    return make


def results_in(out):
    """Hidden ones too, which would be litter."""
    return sorted(path.name for path in out.iterdir() if path.name not in ("gallery.html", "summary.csv"))

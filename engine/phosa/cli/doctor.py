"""`phosa doctor`: what works on this machine, and the fix for what does not. It uses no network."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final, Literal, TypeAlias

from typer import Exit

from phosa.cli import options
from phosa.cli.console import counted, say
from phosa.model.errors import PhosaError

# Photos can be reconstructed in spite of a note. A fault stops them, or leaves something of the user's out.
Findings: TypeAlias = Iterator[tuple[Literal["ok", "note", "fault"], str]]

_STYLES: Final = {"ok": None, "note": "yellow", "fault": "red"}
_WINDOW_TIME_LIMIT_S: Final = 60


def doctor(models: options.Models = None) -> None:
    """Check the device, the window, the models and the library, and say how to fix each problem."""
    from phosa.library.resources import home_folder

    checks: dict[str, Callable[[], Findings]] = {
        "System": _system,
        "Device": _device,
        "Window": _window,
        "FFmpeg": _ffmpeg,
        "Folder": lambda: _folder(home_folder()),
        "Models": lambda: _models(models or home_folder() / "models"),
        "Library": _library,
    }
    states = set()
    for topic, check in checks.items():
        for state, text in _caught(check):
            states.add(state)
            say(f"{topic:<9}{state:<7}{text}", _STYLES[state])
    if "fault" in states:
        raise Exit(1)


def _caught(check: Callable[[], Findings]) -> Findings:
    try:
        yield from check()
    except PhosaError as error:
        yield "fault", str(error)
    except (ImportError, OSError) as error:  # a package, or a library that one loads
        yield "fault", f"{error}. Install PHOSA Studio again, in a new virtual environment."


def _system() -> Findings:
    import platform
    from importlib.metadata import version

    yield "ok", f"PHOSA Studio {version('phosa-studio')}, Python {platform.python_version()}, {platform.platform()}"


def _device() -> Findings:
    import shutil

    import torch

    from phosa.fitting.devices import choose_device
    from phosa.model.snapshot import Download, Notice

    news: list[Download | Notice] = []
    if choose_device("auto", news.append) == "cuda":
        yield "ok", f"{torch.cuda.get_device_name()}, with torch {torch.__version__}"
        return
    yield "ok", f"The CPU, with {counted(torch.get_num_threads(), 'thread')} and torch {torch.__version__}"
    yield from (("note", each.text) for each in news if isinstance(each, Notice))
    if not news and shutil.which("nvidia-smi"):
        yield "note", "An NVIDIA driver is here, but torch finds no GPU. Install its CUDA build and phosa-studio[cuda]."


def _window() -> Findings:
    """In a process of its own, which a display or a driver may abort."""
    import subprocess
    import sys

    command = [sys.executable, "-P", "-m", "phosa_gui.check"]
    try:
        run = subprocess.run(command, capture_output=True, errors="replace", timeout=_WINDOW_TIME_LIMIT_S)
    except subprocess.TimeoutExpired:
        yield "note", "The display does not answer. Check DISPLAY, or log in to the desktop again."
        return
    if run.returncode:
        yield "note", " ".join(run.stderr.split()) or "Starting OpenGL crashed. Update the graphics driver."
    else:
        yield "ok", run.stdout.strip()


def _ffmpeg() -> Findings:
    import imageio_ffmpeg

    try:
        yield "ok", f"Version {imageio_ffmpeg.get_ffmpeg_version()}, for HEIC photos and turntable videos"
    except (RuntimeError, OSError):
        yield "note", "HEIC photos and turntable videos need FFmpeg. Install it, so that the command ffmpeg runs."


def _folder(home: Path) -> Findings:
    import tempfile

    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        yield "fault", f"Cannot write in {home}: {error.strerror}. Set PHOSA_HOME to a folder that you can write to."
    else:
        yield "ok", f"{home} holds your library and settings"


def _models(folder: Path) -> Findings:
    from phosa.model.snapshot import Download, Notice
    from phosa.perception.downloads import missing_models

    news: list[Download | Notice] = []
    if missing := missing_models(folder, news.append):
        yield "note", f"Not yet here: {', '.join(missing)}. Run `phosa models download`, or copy them to {folder}."
    else:
        yield "ok", f"All are here and load, from {folder} or Hugging Face's cache"
    yield from (("note", each.text) for each in news if isinstance(each, Notice))


def _library() -> Findings:
    from phosa.library.library import Library

    library = Library()
    problems, names = library.problems(), library.categories
    own = sum(not library.is_built_in(name) for name in names)
    yield from (("fault", problem) for problem in problems)
    if not problems:
        yield "ok", f"{counted(len(names), 'category', 'categories')}, {own} of them yours"

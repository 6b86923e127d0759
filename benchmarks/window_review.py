"""The filmstrip and the forced choice, over thousands of copies of the example's result. Run it as `window.py` is."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from window import Session, rest, wait_until

from phosa.formats.choices import CHOICES_FILE, Study, trials_of
from phosa.formats.result_folder import SCENE_JSON, list_results
from phosa.model.edits import SetSize
from phosa_gui.display import start_application
from phosa_gui.judging.ballot import Answer
from phosa_gui.judging.window import JudgingWindow

STEPS = 10


def copies(scratch: Path, count: int) -> tuple[Path, Path]:
    """Two runs. Their large files are links, so they take little room."""
    subprocess.run([sys.executable, "-m", "phosa", "demo", "--out", scratch / "demo"], check=True, capture_output=True)
    (result,) = list_results(scratch / "demo")
    text, stem = (result.folder / SCENE_JSON).read_text(), result.project.stem
    for run, ending in (("a", ""), ("b", "\n")):
        for name in (f"{number:05}" for number in range(count)):
            folder = shutil.copytree(result.folder, scratch / run / name, copy_function=os.link)
            (folder / result.project.name).rename(folder / f"{name}.phosa")
            (folder / SCENE_JSON).unlink()
            (folder / SCENE_JSON).write_text(text.replace(f'"{stem}.', f'"{name}.') + ending)
    return scratch / "a", scratch / "b"


def timed(start: Callable[[], object], done: Callable[[], object]) -> float:
    started_s = time.perf_counter()
    start()
    wait_until(done)
    return time.perf_counter() - started_s


def filmstrip(out: Path) -> dict[str, float]:
    session = Session()
    window, review, document = session.window, session.window.review, session.document

    def drawn() -> bool:
        return review.on_show and any(each > session.steps[-1][0] for each in session.view.times_s)

    figures = {"Folder to its first photo, s": timed(lambda: window.files.open(out), drawn)}
    steps_s = [timed(window.commands["accept"].trigger, drawn) for _ in range(STEPS)]
    figures["Accept to the next photo, median, s"] = np.median(steps_s)
    window.review_pane.state.setCurrentText("To review")
    rest()
    figures["Longest stall, s"], figures["Longest stall, its own CPU time, s"] = session.longest_stall_ms() / 1000
    document.edit(SetSize(document.scene.contacts[0].person, 1.9), label="size")
    figures["A correction to the next photo, s"] = timed(window.commands["next_photo"].trigger, drawn)
    figures["From there until its files are rewritten, s"] = timed(int, lambda: not window.files.corrections.writing)
    window.close_unasked()
    return figures


def forced_choice(first: Path, other: Path) -> dict[str, float]:
    started_s = time.perf_counter()
    study = Study(trials_of(first, [other]), first / CHOICES_FILE)
    figures = {"Pairing two runs, s": time.perf_counter() - started_s}
    window = JudgingWindow(study)
    timed(window.show, lambda: window.views.ready)
    choices_s = [timed(window.answers[Answer.EQUAL].trigger, lambda: window.views.ready) for _ in range(STEPS)]
    window.close()
    return figures | {"A choice to the next pair, median, s": np.median(choices_s)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=3000)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PHOSA_HOME"] = scratch
        first, other = copies(Path(scratch), max(parser.parse_args().photos, STEPS + 2))
        start_application()
        for figure, value in (filmstrip(first) | forced_choice(first, other)).items():
            print(f"{figure:46}{value:8.2f}")


if __name__ == "__main__":
    main()

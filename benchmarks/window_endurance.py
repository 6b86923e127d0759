"""The studio, with its real engine, under random actions, photo after photo, and kills. It needs a display."""

import argparse
import gc
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import window_cases
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from phosa.formats.project_file import save_project
from phosa.library.example import example_files
from phosa.model.edits import TurnAround
from phosa_gui.display import start_application
from phosa_gui.engine_client import ENGINE_COMMAND
from phosa_gui.fit import State
from phosa_gui.main_window import MainWindow

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from killed_studio import faults_after_a_kill
from odd_scenes import odd_projects
from random_user import RandomUser, until, wait

Figure = tuple[str, str, float]  # with its target
ROUND = 250  # actions, which leave fewer undo steps than the studio keeps
ROUNDS = ("ordinary", "no people", "no objects", "every term off", "ordinary", "nothing", "crowd", "ordinary")


def open_and_fit(window: MainWindow, *files: Path) -> None:
    before = window.document.version
    window.files.open(*files)
    until(lambda: window.document.version is not before and window.fit.state is State.IDLE)


def random_actions(window: MainWindow, folder: Path, count: int, seed: int) -> Iterator[Figure]:
    open_and_fit(window, *example_files())
    projects, user = odd_projects(window.document.project), RandomUser(window, folder / "user", seed)
    rounds = max(len(ROUNDS), -(-count // ROUND))
    for number in range(rounds):
        known = len(user.faults)
        user.play(projects[name := ROUNDS[number % len(ROUNDS)]], count // rounds)
        print(f"Round {number + 1} of {rounds}: {name}", *user.faults[known:], sep="\n", file=sys.stderr)
    yield "Random actions", "", user.done.total()
    yield f"  different commands among them, of {len(window.commands)}", "", len(user.commands_run)
    yield "  exceptions, and undos that did not return", "<= 0", len(user.faults)


def photo_after_photo(window: MainWindow, folder: Path, count: int) -> Iterator[Figure]:
    """Each is fitted, corrected, saved and opened again. The first fifth fill the caches."""
    sizes_mb = []
    for number in range(count):
        open_and_fit(window, *window_cases.rider(folder, seed=number))
        window.document.select("bicycle-1")
        window.document.edit(TurnAround("bicycle-1"), label="turn")
        until(lambda: window.fit.state is State.IDLE)
        save_project(window.document.project, folder / "rider.phosa")
        window.document.history.undo()
        open_and_fit(window, folder / "rider.phosa")
        window.document.select("bicycle-1")
        wait(0.5)
        sizes_mb.append([psutil.Process(pid).memory_info().rss / 1e6 for pid in (None, window.engine.pid)])
        print(f"Photo {number + 1} of {count}:", *np.round(sizes_mb[-1]), "MB", file=sys.stderr)
    yield "Photos", "", count
    for name, settled_mb in zip(("window", "engine"), np.transpose(sizes_mb[count // 5 :]), strict=True):
        slope_mb = np.polyfit(range(len(settled_mb)), settled_mb, 1)[0]
        yield f"  the {name}'s memory at the end, MB", "", settled_mb[-1]
        yield "    and its growth for each photo, MB", "<= 1" if count >= 50 else "", max(slope_mb, 0)


def kills(window: MainWindow, folder: Path, count: int, seed: int) -> Iterator[Figure]:
    open_and_fit(window, *example_files())
    save_project(window.document.project, project := folder / "killed.phosa")
    chance = random.Random(seed)
    faults = [fault for _ in range(count) for fault in faults_after_a_kill(project, chance, ENGINE_COMMAND)]
    yield "Studios killed while saving and autosaving", "", count
    yield "  lost saves, and engines left behind", "<= 0", len(faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("--actions", 2000), ("--photos", 50), ("--kills", 20), ("--seed", 0)):
        parser.add_argument(name, type=int, default=usual, help=f"{usual} unless given")
    asked = parser.parse_args()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    with window_cases.fresh_home() as folder:
        start_application()
        window = MainWindow()
        window.loaded.connect(gc.freeze)  # as `app.main` does
        window.show()
        for count, figures in (
            (asked.photos, photo_after_photo(window, folder, asked.photos)),
            (asked.kills, kills(window, folder, asked.kills, asked.seed)),
            # Last, since it leaves the window in any state, and the others wait for a finished fit.
            (asked.actions, random_actions(window, folder, asked.actions, asked.seed)),
        ):
            for what, target, value in figures if count else ():
                print(f"{what:52}{target:>8}{value:10.{0 if isinstance(value, int) else 1}f}", flush=True)
        window.close_unasked()


if __name__ == "__main__":
    main()

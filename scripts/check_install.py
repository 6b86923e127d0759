"""Installs the last commit as a stranger would, with an empty home folder, and uses it. See docs/installing.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIME_LIMIT_S = 3600
# These would let the installation find the checkout, or the real user's library, models and caches.
_LEFT_OUT = ("PYTHONPATH", "VIRTUAL_ENV", "PHOSA_HOME", "HF_HOME", "HF_HUB_CACHE", "NUMBA_CACHE_DIR", "XDG_")

# The installed `phosa-studio`, until its engine is up and the 3D view has the many shades of a lit scene.
_STUDIO = """
import os, sys, traceback
from importlib.metadata import entry_points
from PIL import ImageQt
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

def look():
    [window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    if window.engine.ready and not ImageQt.fromqpixmap(window.scene_view.grab()).getcolors(1000):
        window.grab().save("studio.png")
        window.close()
    else:
        QTimer.singleShot(500, look)

sys.excepthook = lambda *error: traceback.print_exception(*error) or os._exit(1)  # Qt would carry on
run = QApplication.exec
QApplication.exec = lambda _: look() or run()
sys.exit(entry_points(group="gui_scripts")["phosa-studio"].load()())
"""
_INSTALLED_FILES = """
from importlib.metadata import files
print(sorted(f"{each} {each.hash.value}" for each in files("phosa-studio") if each.hash and "-info" not in str(each)))
"""


class Stranger:
    def __init__(self, folder: Path) -> None:
        self.folder, self.clone = folder, folder / "clone"
        (home := folder / "home").mkdir()
        self._variables = {name: value for name, value in os.environ.items() if not name.startswith(_LEFT_OUT)}
        self._variables |= {"HOME": str(home), "USERPROFILE": str(home)}
        self.run(folder, "git", "clone", "--quiet", ROOT, self.clone)

    def run(self, folder: Path, *command: str | Path, **variables: str) -> str:
        """Returns its standard output. A failure ends the check."""
        print("$", *(word for word in command if "\n" not in str(word)), flush=True)
        done = subprocess.run(
            command, cwd=folder, env=self._variables | variables, stdout=subprocess.PIPE, timeout=TIME_LIMIT_S
        )
        if done.returncode:
            sys.exit(f"{done.stdout.decode(errors='replace')}\nFailed, with status {done.returncode}.")
        return done.stdout.decode(errors="replace")


def check_scripts(stranger: Stranger, python: str, tests: list[str]) -> None:
    """Both commands of the README. With no display, the first runs the example."""
    stranger.run(stranger.clone, "scripts/start", PYTHON=python, DISPLAY="", WAYLAND_DISPLAY="")
    _require_a_scene(stranger.clone / "out/demo/example")
    print(stranger.run(stranger.clone, "scripts/test", *tests).splitlines()[-1])
    shutil.rmtree(stranger.clone / ".venv")


def check_package(stranger: Stranger, python: str, folder: Path) -> None:
    folder.mkdir()
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip, display = (programs / "python", "-m", "pip", "--quiet"), ["xvfb-run", "-a"] * (sys.platform == "linux")
    stranger.run(folder, python, "-m", "venv", "venv")
    stranger.run(folder, *pip, "install", f"git+{stranger.clone.as_uri()}")
    from_git = stranger.run(folder, programs / "python", "-c", _INSTALLED_FILES)
    stranger.run(folder, *pip, "wheel", "--no-deps", stranger.clone)
    stranger.run(folder, *pip, "install", "--no-deps", "--force-reinstall", *folder.glob("*.whl"))
    if stranger.run(folder, programs / "python", "-c", _INSTALLED_FILES) != from_git:
        sys.exit("The wheel and the git URL install different files.")

    print(stranger.run(folder, *display, programs / "phosa", "doctor"))
    shutil.copy(stranger.clone / "resources/example/example.jpg", folder)
    print(stranger.run(folder, programs / "phosa", "reconstruct", "example.jpg", "--out", "scenes"))
    _require_a_scene(folder / "scenes/example")
    stranger.run(folder, *display, programs / "python", "-c", _STUDIO, "scenes/example/example.phosa")


def _require_a_scene(result: Path) -> None:
    found = {each["category"] for each in json.loads((result / "scene.json").read_bytes())["instances"]}
    if not found >= {"person", "bicycle"}:
        sys.exit(f"{result} lacks the example's cyclist.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=[sys.executable], metavar="PYTHON", help="each is tried in turn")
    parser.add_argument("--scripts", nargs="*", metavar="TEST", help="try the scripts instead, with all or these tests")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="phosa-") as temporary:
        (folder := (options.keep or Path(temporary)).absolute() / "a stranger's café").mkdir(parents=True)
        stranger = Stranger(folder)
        for number, python in enumerate(options.pythons, start=1):
            if options.scripts is None:
                check_package(stranger, python, folder / str(number))
            else:
                check_scripts(stranger, python, options.scripts)
    print("All of it works.")


if __name__ == "__main__":
    main()

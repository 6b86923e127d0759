"""The window's speed while a fit runs: `xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/window.py [PHOTO]`.

With no photo it fits the built-in example.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from phosa.library.example import example_files
from phosa.library.resources import home_folder
from phosa_gui.display import start_application
from phosa_gui.fit import State
from phosa_gui.main_window import MainWindow

# The real entry point, which reports when its event loop is first free after a paint.
FIRST_PAINT = """
import os
from PySide6.QtCore import QTimer
import phosa_gui.panels.welcome as welcome
welcome.Welcome.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
from phosa_gui.app import main
main([])
"""


class Paints(QObject):
    def __init__(self, widget: QObject) -> None:
        super().__init__(widget)
        self.times_s: list[float] = []
        widget.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self.times_s.append(time.perf_counter())
        return False


def wait_until(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=20)
    timer.timeout.connect(lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()


def start_time_s() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True)
    return time.perf_counter() - started


def measure(photo: Path, annotations: Path | None) -> dict[str, str]:
    application = start_application()  # first, since Xvfb restarts whenever its last client leaves
    figures = {"Start to a usable window": f"{sorted(start_time_s() for _ in range(3))[1]:.2f} s"}

    window = MainWindow()
    window.fit.failed.connect(lambda reason: (print(reason, file=sys.stderr), os._exit(1)))
    window.show()
    wait_until(lambda: window.engine.ready and window.scene_view.renderer)

    beats_s: list[float] = []
    heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats_s.append(time.perf_counter()))
    heart.start()
    steps_s: list[float] = []
    window.document.changed.connect(lambda: window.document.scene.instances and steps_s.append(time.perf_counter()))
    views = {"overlay": Paints(window.photo_view), "3D view": Paints(window.scene_view.renderer.canvas)}

    opened_s, opened_cpu_s = time.perf_counter(), time.process_time()
    window.files.open(photo, annotations)
    wait_until(lambda: window.document.project and window.fit.state is State.IDLE)
    share = (time.process_time() - opened_cpu_s) / (time.perf_counter() - opened_s)
    wait_until(lambda: time.perf_counter() > steps_s[-1] + 1)  # for the fine pictures that follow the fit

    figures["Photo on screen"] = f"{views['overlay'].times_s[0] - opened_s:.2f} s"
    figures["Longest stall"] = f"{1000 * max(after - before for before, after in pairwise(beats_s)):.0f} ms"
    live_s = steps_s[-1] - steps_s[0]
    figures["Steps of the fit"] = f"{len(steps_s) / live_s:.1f} a second"
    for name, paints in views.items():
        updates = sum(steps_s[0] <= each <= steps_s[-1] for each in paints.times_s)
        figures[f"Live updates, {name}"] = f"{updates / live_s:.1f} a second"
    figures["The window's share of a core"] = f"{share:.0%}"
    window.close()
    application.processEvents()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--annotations", type=Path)
    options = parser.parse_args()
    files = (options.photo, options.annotations) if options.photo else example_files()
    with tempfile.TemporaryDirectory() as home:  # default settings, and the user's own models
        (models := home_folder() / "models").mkdir(parents=True, exist_ok=True)
        Path(home, "models").symlink_to(models)
        os.environ["PHOSA_HOME"] = home
        for name, figure in measure(*files).items():
            print(f"{name:32}{figure}")


if __name__ == "__main__":
    main()

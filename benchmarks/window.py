"""The window's speed while a fit runs: `xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/window.py`.

It measures the built-in example, a 48-megapixel copy of it, and one with 20 instances; or else a photo that you name.
"""

import argparse
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import window_cases
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from phosa.library.example import example_files
from phosa.model.corrections import Pin
from phosa.model.edits import ChooseExemplar, Place, SetPin
from phosa.model.messages import Alternatives
from phosa.model.scene import Scene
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


TARGETS = {
    "Start to a usable window, s": "<= 2",
    "Photo on screen, s": "<= 0.3",
    "Longest stall, ms": "<= 100",
    "Longest stall, its own CPU time, ms": "",  # what is left when other programs leave it a core
    "Steps of the fit, a second": "",
    "Overlay updates, a second": ">= 10",
    "3D updates, a second": ">= 10",
    "Step to the overlay, median, ms": "<= 100",  # what the window adds: it cannot update between steps
    "Term switch to a changed pose, ms": "<= 200",
    "Moved object to a changed pose, ms": "<= 200",
    "Pin to a changed pose, ms": "<= 200",
    "Exemplars ranked, s": "",
    "Exemplar to its fitted pose, s": "<= 1",
    "Longest stall while editing, ms": "<= 100",
    "The window's share of a core, %": "",
}
REST_S = 1.5  # for the fine pictures that follow a fit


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


def rest(seconds: float = REST_S) -> None:
    until_s = time.perf_counter() + seconds
    wait_until(lambda: time.perf_counter() > until_s)


def has_moved(scene: Scene, before: Scene) -> bool:
    return any(
        now.shape is not then.shape
        or not np.allclose(now.translation_m, then.translation_m, rtol=0, atol=1e-4)
        or not np.allclose(now.angles_rad, then.angles_rad, rtol=0, atol=1e-4)
        for now, then in zip(scene.instances, before.instances, strict=True)
        if now is not then
    )


class Session:
    """One window, with a clock on its event loop, its paints and the steps of its fit."""

    def __init__(self) -> None:
        self.window = window = MainWindow()
        self.document = window.document
        for part in (window.fit, window.files):
            part.failed.connect(lambda reason: (print(reason, file=sys.stderr), os._exit(1)))
        window.loaded.connect(gc.freeze)  # as `app.main` does
        window.show()
        wait_until(lambda: window.engine.ready and window.scene_view.renderer)
        rest()  # as a user who chooses a photo does
        self.overlay, self.view = Paints(window.photo_view), Paints(window.scene_view.renderer.canvas)
        self.glimpse = Paints(window.glimpse)
        self.beats_s: list[tuple[float, float]] = []  # by the clock, and in this thread's CPU time
        self.steps: list[tuple[float, Scene]] = []
        heart = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
        heart.timeout.connect(lambda: self.beats_s.append((time.perf_counter(), time.thread_time())))
        heart.start()
        self.document.changed.connect(lambda: self.steps.append((time.perf_counter(), self.document.scene)))

    def longest_stall_ms(self) -> np.ndarray:
        """By both clocks, since it was last asked."""
        beats_s, self.beats_s = self.beats_s, []
        return 1000 * np.diff(beats_s, axis=0).max(axis=0)

    def wait_for_fit(self) -> None:
        wait_until(lambda: self.document.project and self.window.fit.state is State.IDLE)

    def first_fit(self, photo: Path, annotations: Path | None) -> dict[str, float]:
        opened_s, opened_cpu_s = time.perf_counter(), time.process_time()
        self.window.files.open(photo, annotations)
        self.wait_for_fit()
        share = (time.process_time() - opened_cpu_s) / (time.perf_counter() - opened_s)
        rest()
        steps_s = [at_s for at_s, scene in self.steps if scene.instances]
        if len(steps_s) < 2:
            sys.exit(f"Nothing in {photo} was reconstructed, so there is nothing to measure.")

        lags_s = [min(each for each in self.overlay.times_s if each > step_s) - step_s for step_s in steps_s]

        def rate(times_s: list[float]) -> float:
            return sum(steps_s[0] <= each <= steps_s[-1] for each in times_s) / (steps_s[-1] - steps_s[0])

        stall_ms, own_stall_ms = self.longest_stall_ms()
        return {
            "Photo on screen, s": min(self.glimpse.times_s + self.overlay.times_s) - opened_s,
            "Longest stall, ms": stall_ms,
            "Longest stall, its own CPU time, ms": own_stall_ms,
            "Steps of the fit, a second": rate(steps_s),
            "Overlay updates, a second": rate(self.overlay.times_s),
            "3D updates, a second": rate(self.view.times_s),
            "Step to the overlay, median, ms": 1000 * np.median(lags_s),
            "The window's share of a core, %": 100 * share,
        }

    def response_s(self, gesture: Callable[[], object], to_the_end: bool = False) -> float:
        """Until the 3D view paints a pose that the fit has changed, or its last. The gesture is then undone."""
        self.steps.clear()
        started_s = time.perf_counter()
        gesture()
        edited = self.document.scene
        self.wait_for_fit()
        rest()
        moved_s = [at_s for at_s, scene in self.steps if has_moved(scene, edited)]
        arrived_s = self.steps[-1][0] if to_the_end else min(moved_s, default=np.inf)
        painted_s = min((each for each in self.view.times_s if each > arrived_s), default=np.nan)
        self.document.history.undo()
        rest()
        return painted_s - started_s

    def corrections(self) -> dict[str, float]:
        scene, edit = self.document.scene, self.document.edit
        if not scene.contacts:
            return {}
        contact = next((each for each in scene.contacts if "palm" in each.body_part), scene.contacts[0])
        person, thing = scene.instance(contact.person), scene.instance(contact.object)
        move = Place(thing.id, thing.rotation, thing.translation_m + np.array([0.0, 0.0, 0.2]), thing.scale)
        palm_m = person.shape.display.vertices_m[person.shape.parts[contact.body_part][0]]
        pin = Pin(person.id, tuple(palm_m), thing.id, tuple(thing.shape.display.vertices_m[0]))
        switch = self.window.workspace.terms.rows["interaction"].switch
        figures = {
            "Term switch to a changed pose, ms": 1000 * self.response_s(switch.click),
            "Moved object to a changed pose, ms": 1000 * self.response_s(lambda: edit(move, label="move")),
            "Pin to a changed pose, ms": 1000 * self.response_s(lambda: edit(SetPin(pin), label="pin")),
        }
        ranked, asked_s = [], time.perf_counter()
        self.window.engine.ask(Alternatives(scene, thing.id), ranked.append)
        wait_until(lambda: ranked)
        figures["Exemplars ranked, s"] = time.perf_counter() - asked_s
        other = next(poses[0].instance for poses in ranked[0] if poses[0].instance.shape.name != thing.shape.name)
        change = ChooseExemplar(other)
        figures["Exemplar to its fitted pose, s"] = self.response_s(lambda: edit(change, label="exemplar"), True)
        return figures | {"Longest stall while editing, ms": self.longest_stall_ms()[0]}


def measure(photo: Path, annotations: Path | None) -> dict[str, float]:
    start_s = sorted(start_time_s() for _ in range(3))[1]
    session = Session()
    figures = {"Start to a usable window, s": start_s} | session.first_fit(photo, annotations) | session.corrections()
    session.window.close_unasked()
    return figures


def main() -> None:
    cases = {"example": lambda _: example_files(), "48mp": window_cases.enlarged, "20": window_cases.crowded}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--annotations", type=Path)
    parser.add_argument("--only", choices=cases, help="one of the built-in cases")
    options = parser.parse_args()
    if options.photo:
        cases = {options.photo.stem[-9:]: lambda _: (options.photo, options.annotations)}
    elif options.only:
        cases = {options.only: cases[options.only]}
    with window_cases.fresh_home() as home:
        start_application()  # first, since Xvfb restarts whenever its last client leaves
        columns = {name: measure(*make(home)) for name, make in cases.items()}
    print(f"{'':36}{'target':>8}", *(f"{name:>10}" for name in columns))
    for figure, target in TARGETS.items():
        values = (column.get(figure, np.nan) for column in columns.values())
        print(f"{figure:36}{target:>8}", *(f"{value:10.{2 if figure.endswith(', s') else 0}f}" for value in values))


if __name__ == "__main__":
    main()

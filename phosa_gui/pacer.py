"""Turns a flood of changes into redraws at a pace that leaves the window responsive and the engine its cores."""

import math
import time
from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QObject, Qt, QTimer

LIVE_PERIOD_S: Final = 0.08
_GESTURE_PERIOD_S: Final = 1 / 60
_REST_AFTER_GESTURE_MS: Final = 200
_REST_AFTER_STEP_MS: Final = 700


class Pacer(QObject):
    """After a redraw it rests `rest_per_work` times as long, which bounds a slow one's share of a core."""

    def __init__(
        self, parent: QObject, redraw: Callable[[], None], period_s: float = LIVE_PERIOD_S, rest_per_work: float = 1.0
    ) -> None:
        super().__init__(parent)
        self._redraw, self._period_s, self._rest_per_work = redraw, period_s, rest_per_work
        self._due_s = 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._run)

    def request(self) -> None:
        """At once after a quiet spell. Any number of requests made before the redraw share it."""
        if not self._timer.isActive():
            self._timer.start(max(0, math.ceil(1000 * (self._due_s - time.monotonic()))))

    def _run(self) -> None:
        start_s, start_cpu_s = time.monotonic(), time.process_time()
        self._redraw()
        work_s = min(time.monotonic() - start_s, time.process_time() - start_cpu_s)
        # Every pacer keeps to the same beat, so that Qt puts their redraws on screen together.
        beat = math.ceil((time.monotonic() + self._rest_per_work * work_s) / self._period_s)
        self._due_s = beat * self._period_s
        if self._timer.isActive():  # the redraw asked for another
            self._timer.stop()
            self.request()


class Refiner(QObject):
    """Draws quick drafts while things change, and one fine picture once they have come to rest."""

    def __init__(self, parent: QObject, draw: Callable[[bool], None]) -> None:
        super().__init__(parent)
        self._draw = draw
        self._live = Pacer(self, self._draft)
        self._prompt = Pacer(self, self._draft, period_s=_GESTURE_PERIOD_S, rest_per_work=0.0)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(lambda: draw(True))

    def follow(self) -> None:
        """For a change that the engine made."""
        self._rest.stop()
        self._rest.setInterval(_REST_AFTER_STEP_MS)
        self._live.request()

    def respond(self) -> None:
        """For a change that the user made, and is watching."""
        self._rest.stop()
        self._rest.setInterval(_REST_AFTER_GESTURE_MS)
        self._prompt.request()

    def _draft(self) -> None:
        self._rest.start()  # first, since drawing may ask for another draft
        self._draw(False)

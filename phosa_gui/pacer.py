"""Turns a flood of changes into redraws at a pace that leaves the window responsive and the engine its cores."""

import math
import time
from collections.abc import Callable
from typing import ClassVar, Final

from PySide6.QtCore import QObject, Qt, QTimer

LIVE_PERIOD_S: Final = 1 / 15
_GESTURE_PERIOD_S: Final = 1 / 60
_REST_AFTER_GESTURE_MS: Final = 200
_REST_AFTER_STEP_MS: Final = 700
_LONG_TURN_S: Final = 0.025
_BREATH_S: Final = 0.008


class _Turn(QTimer):
    """A single shot that waits if others have just kept the window busy, so that input is handled in between."""

    _busy_s: ClassVar[tuple[float, float]] = (0.0, 0.0)  # the start and end of the latest unbroken run of them

    def __init__(self, parent: QObject, work: Callable[[], None]) -> None:
        super().__init__(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._work = work
        self.timeout.connect(self._take)

    def start_at(self, due_s: float) -> None:
        self.start(max(0, math.ceil(1000 * (due_s - time.monotonic()))))

    def _take(self) -> None:
        now_s, (since_s, until_s) = time.monotonic(), _Turn._busy_s
        if now_s >= until_s + _BREATH_S:
            since_s = now_s
        elif until_s - since_s > _LONG_TURN_S:
            self.start_at(until_s + _BREATH_S)
            return
        self._work()
        _Turn._busy_s = since_s, time.monotonic()


class Pacer(QObject):
    """After a redraw it rests `rest_per_work` times as long, which bounds a slow one's share of a core."""

    def __init__(
        self, parent: QObject, redraw: Callable[[], None], period_s: float = LIVE_PERIOD_S, rest_per_work: float = 1.0
    ) -> None:
        super().__init__(parent)
        self._redraw, self._period_s, self._rest_per_work = redraw, period_s, rest_per_work
        self._due_s = 0.0
        self._timer = _Turn(self, self._run)

    def request(self) -> None:
        """At once after a quiet spell. Any number of requests made before the redraw share it."""
        if not self._timer.isActive():
            self._timer.start_at(self._due_s)

    def cancel(self) -> None:
        self._timer.stop()

    def _run(self) -> None:
        start_s, start_cpu_s = time.monotonic(), time.process_time()
        self._redraw()
        work_s = min(time.monotonic() - start_s, time.process_time() - start_cpu_s)
        # Every pacer keeps to the same beat, so that Qt puts their redraws on screen together. Counting from the
        # start of the beat, a redraw does not lose the next one for having waited its turn in this one.
        beat = start_s // self._period_s + (1 + self._rest_per_work) * work_s // self._period_s + 1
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
        self._rest = _Turn(self, lambda: draw(True))
        self._rest_ms = _REST_AFTER_STEP_MS

    def follow(self) -> None:
        """For a change that the engine made."""
        self._rest.stop()
        self._rest_ms = _REST_AFTER_STEP_MS
        self._live.request()

    def respond(self) -> None:
        """For a change that the user made, and is watching."""
        self._rest.stop()
        self._rest_ms = _REST_AFTER_GESTURE_MS
        self._prompt.request()

    def refine(self) -> None:
        """For a fine picture that has left some detail to the next."""
        self._rest.start(0)

    def _draft(self) -> None:
        self._live.cancel()  # an edit asks both pacers, and one draft answers both
        self._prompt.cancel()
        self._rest.start(self._rest_ms)  # first, since drawing may ask for another draft
        self._draw(False)

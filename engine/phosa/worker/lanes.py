"""Threads that each do one kind of work, and work that can be called off while it runs."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

_current = threading.local()


class _Cancelled(BaseException):
    """Not an `Exception`, so that no library takes it for a failure of its own."""


def stop_if_cancelled(*_: object) -> None:
    """Slow work calls this often."""
    if (cancelled := getattr(_current, "cancelled", None)) and cancelled.is_set():
        raise _Cancelled


class Lane:
    def __init__(self, name: str, threads: int = 1) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], object], threading.Event]] = SimpleQueue()
        for _ in range(threads):
            threading.Thread(target=self._work, name=name, daemon=True).start()

    def do(self, job: Callable[[], object], cancelled: threading.Event) -> None:
        """The job must report its own failures."""
        self._jobs.put((job, cancelled))

    def _work(self) -> None:
        while True:
            job, _current.cancelled = self._jobs.get()
            with suppress(_Cancelled):
                stop_if_cancelled()
                job()
            del job  # or its photo would stay in memory until the next

"""Slow work off the GUI thread."""

import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from phosa.library.atomic import explained
from phosa.model.errors import PhosaError

Result = TypeVar("Result")


class Background(QObject):
    """Does its jobs one at a time, in order, and hands each result back on the GUI thread."""

    failed = Signal(str)

    _done = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(max_workers=1)
        self._closed = False
        self.jobs = 0
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        self.jobs += 1
        self._pool.submit(work).add_done_callback(lambda future: self._done.emit(future, then))

    def close(self, finish: bool = False) -> None:
        """`finish` does the jobs that are waiting, too."""
        self._closed = True
        self._pool.shutdown(cancel_futures=not finish)

    def _deliver(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        self.jobs -= 1
        if self._closed:
            return
        if (error := future.exception()) is None:
            then(future.result())
        else:
            self.failed.emit(explain(error))


def explain(error: BaseException) -> str:
    """For the user. A bug's traceback goes to the terminal."""
    if isinstance(error, PhosaError | OSError):
        return str(explained(error) if isinstance(error, OSError) else error)
    traceback.print_exception(error)
    return f"The studio hit a bug ({error!r}). Save your work under a new name, and start it again."

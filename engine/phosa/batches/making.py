"""From a job to the files of its result, in memory. Two threads at it draw one photo's while the next is fitted."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Protocol, TypeVar

from phosa.batches import TICK_S
from phosa.batches.engine_process import EngineProcess
from phosa.batches.messages import Job, Listener, PassedOver, TooSlowError
from phosa.formats.photo import decode_photo
from phosa.results.folder import result_files
from phosa.results.provenance import finished_project

T = TypeVar("T")


@dataclass(frozen=True)
class Made:
    files: dict[str, bytes]
    seconds: dict[str, float]  # by stage, with "start" for the engine, "read" for the photo and "files"


def make(job: Job, engine: EngineProcess, listen: Listener) -> Made | PassedOver:
    started = time.perf_counter()
    photo = _within(job.time_limit_s, "Reading it", partial(decode_photo, job.content, job.path))
    read_s = time.perf_counter() - started
    warming_up = _warm_up()
    fitted, start_s = engine.fit(photo, job, listen)
    if isinstance(fitted, PassedOver):
        return fitted
    warming_up.join()
    started, snapshot = time.perf_counter(), fitted.snapshot
    project = finished_project(
        photo, snapshot, job.settings, job.annotations, fitted.models_used, job.library_fingerprint
    )
    files = _within(job.time_limit_s, "Drawing it", partial(result_files, project))
    return Made(files, {"start": start_s, "read": read_s, **snapshot.seconds, "files": time.perf_counter() - started})


def _within(limit_s: float, doing: str, work: Callable[[], T]) -> T:
    """Past the limit its thread is left behind, since none can be stopped. It writes nothing, and holds up no exit."""

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    result: Future[T] = Future()
    threading.Thread(target=run, name="phosa-batch-files", daemon=True).start()
    waited_s = 0.0
    while not wait([result], TICK_S).done:
        if (waited_s := waited_s + TICK_S) >= limit_s:
            raise TooSlowError.after(doing, limit_s)
    return result.result()


@cache
def _warm_up() -> threading.Thread:
    """Loads what draws the pictures while the engine starts."""

    def load() -> None:
        from phosa.pictures.views import warm_up

        with suppress(OSError):  # Numba's cache, on a full disk: what it has compiled still works
            warm_up()

    (thread := threading.Thread(target=load, name="phosa-batch-warm-up")).start()
    return thread


class Workers(Protocol):
    def submit(self, job: Job) -> Future[Made | PassedOver]: ...

    def capacity(self) -> int:
        """How many jobs should be under way at once. Any more would only take memory."""


class _ThisMachine:
    def __init__(self, listen: Listener) -> None:
        self._listen, self.engine = listen, EngineProcess()
        self.threads = ThreadPoolExecutor(self.capacity(), "phosa-batch")

    def submit(self, job: Job) -> Future[Made | PassedOver]:
        return self.threads.submit(make, job, self.engine, self._listen)

    def capacity(self) -> int:
        return 2


@contextmanager
def this_machine(listen: Listener) -> Iterator[Workers]:
    machine = _ThisMachine(listen)
    with machine.threads:
        try:
            yield machine
        finally:
            machine.engine.close()

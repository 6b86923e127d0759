"""From a job to the files of its result, in memory. Two threads at it draw one photo's while the next is fitted."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from phosa.batches.engine_process import EngineProcess
from phosa.batches.messages import Job, Listener, PassedOver
from phosa.formats.photo import decode_photo
from phosa.results.folder import result_files
from phosa.results.provenance import finished_project


@dataclass(frozen=True)
class Made:
    files: dict[str, bytes]
    seconds: dict[str, float]  # by stage, with "start" for the engine, "read" for the photo and "files"


def make(job: Job, engine: EngineProcess, listen: Listener) -> Made | PassedOver:
    started = time.perf_counter()
    photo = decode_photo(job.content, job.path)
    read_s = time.perf_counter() - started
    warming_up = _warm_up()
    fitted, start_s = engine.fit(photo, job, listen)
    if isinstance(fitted, PassedOver):
        return fitted
    warming_up.join()
    started, snapshot = time.perf_counter(), fitted.snapshot
    files = result_files(
        finished_project(photo, snapshot, job.settings, job.annotations, fitted.models_used, job.library_fingerprint)
    )
    return Made(files, {"start": start_s, "read": read_s, **snapshot.seconds, "files": time.perf_counter() - started})


@cache
def _warm_up() -> threading.Thread:
    """Loads what draws the pictures while the engine starts."""

    def load() -> None:
        from phosa.pictures.views import warm_up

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

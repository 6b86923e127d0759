"""From a job to the files of its result, in memory. Two threads at it draw one photo's while the next is fitted."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from phosa.batches.children import Child
from phosa.batches.messages import Job, Listener, PassedOver
from phosa.model.snapshot import Notice
from phosa.results.provenance import finished_project


@dataclass(frozen=True)
class Made:
    files: dict[str, bytes]
    seconds: dict[str, float]  # by stage, with "start" for the children, "read" for the photo and "files"


class Maker:
    def __init__(self) -> None:
        self._fitting, self._drawing = Child("fitting"), Child("drawing")

    def make(self, job: Job, listen: Listener) -> Made | PassedOver:
        read = self._drawing.ask(job, "Reading it", job.time_limit_s, listen)
        if doubt := read.value.doubt_about(job.settings.focal_px):
            listen(Notice(doubt))
        # A copy of the photo, which dies once it is sent, so that the engine does not keep it during the next fit.
        fit = self._fitting.ask((replace(read.value), replace(job, content=b"")), "Its fit", job.time_limit_s, listen)
        if isinstance(fit.value, PassedOver):
            return fit.value
        snapshot = fit.value.snapshot
        project = finished_project(
            read.value, snapshot, job.settings, job.annotations, fit.value.models_used, job.library_fingerprint
        )
        drawn = self._drawing.ask(project, "Drawing it", job.time_limit_s, listen)
        start_s = read.start_s + fit.start_s + drawn.start_s
        return Made(drawn.value, {"start": start_s, "read": read.work_s, **snapshot.seconds, "files": drawn.work_s})

    def close(self) -> None:
        self._fitting.close()
        self._drawing.close()


class Workers(Protocol):
    def submit(self, job: Job) -> Future[Made | PassedOver]: ...

    def capacity(self) -> int:
        """How many jobs should be under way at once. Any more would only take memory."""


class _ThisMachine:
    def __init__(self, listen: Listener) -> None:
        self._listen, self.maker = listen, Maker()
        self.threads = ThreadPoolExecutor(self.capacity(), "phosa-batch")

    def submit(self, job: Job) -> Future[Made | PassedOver]:
        return self.threads.submit(self.maker.make, job, self._listen)

    def capacity(self) -> int:
        return 2


@contextmanager
def this_machine(listen: Listener) -> Iterator[Workers]:
    machine = _ThisMachine(listen)
    with machine.threads:
        try:
            yield machine
        finally:
            machine.maker.close()

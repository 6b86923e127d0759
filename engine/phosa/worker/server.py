"""The engine's loop: take requests between the steps of a fit."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from queue import SimpleQueue
from typing import NoReturn, TypeAlias, assert_never

from phosa.formats.atomic import write_atomically
from phosa.model.errors import PhosaError
from phosa.model.messages import Advance, Failed, Finished, Reply, Request, Run, Stepped, Stop, Write, Written
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.model.settings import Settings
from phosa.model.snapshot import Snapshot, Stage
from phosa.results.folder import encode_overlay, write_result
from phosa.results.provenance import finished_project

Reconstruct: TypeAlias = Callable[[Photo, Settings, Sequence[Annotation] | None], Iterator[Snapshot]]


class Server:
    def __init__(
        self,
        reconstruct: Reconstruct,
        reply: Callable[[Reply], None],
        models_used: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self._reconstruct = reconstruct
        self._reply = reply
        self._models_used = models_used
        self._fit: Iterator[Reply] | None = None
        self._steps_left: int | None = None  # None for no limit

    def serve(self, requests: SimpleQueue[Request]) -> NoReturn:
        while True:
            if self._fit is None or self._steps_left == 0 or not requests.empty():
                self._take(requests.get())
            elif (reply := next(self._fit, None)) is None:
                self._fit = None
            else:
                self._reply(reply)
                if self._steps_left is not None:
                    self._steps_left -= 1

    def _take(self, request: Request) -> None:
        match request:
            case Run():
                self._fit, self._steps_left = self._run(request), None
            case Stop():
                self._fit = None
            case Advance(steps):
                self._steps_left = steps
            case Write():
                self._reply(_write(request))
            case _:
                assert_never(request)

    def _run(self, run: Run) -> Iterator[Reply]:
        try:
            for snapshot in self._reconstruct(run.photo, run.settings, run.annotations):
                if snapshot.stage is Stage.DONE:
                    project = finished_project(run.photo, snapshot, run.settings, run.annotations, self._models_used())
                    yield Finished(run.revision, snapshot, project.versions, project.annotations_sha256)
                else:
                    yield Stepped(run.revision, snapshot)
        except Exception as error:
            yield Failed(run.revision, _explain(error))


def _write(request: Write) -> Written:
    try:
        if request.what == "result":
            write_result(request.project, request.path)
        else:
            write_atomically(request.path, encode_overlay(request.project))
    except Exception as error:
        return Written(request.path, _explain(error))
    return Written(request.path)


def _explain(error: Exception) -> str:
    if isinstance(error, PhosaError | OSError):
        return str(error)
    traceback.print_exception(error)
    return f"The engine hit a bug ({error!r}). Help > Engine log has the details."

"""The engine's loop. It only hands out work, so a request never waits for a step of the fit or for a network."""

import gc
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, NoReturn, assert_never

from phosa.library.atomic import explained
from phosa.model import messages as m
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON, Annotation, Observation
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.model.snapshot import Stage
from phosa.results.export import export
from phosa.results.folder import rewrite_result, write_result
from phosa.results.provenance import finished_project
from phosa.worker.lanes import Lane, stop_if_cancelled

if TYPE_CHECKING:
    from phosa.fitting.pipeline import Engine


class Server:
    def __init__(self, engine: "Engine", reply: Callable[[m.Reply], None]) -> None:
        self._engine, self._reply = engine, reply
        # A fit takes one step at a time. The second thread lets the next fit start while a dropped one ends its step.
        self._solver = Lane("solver", threads=2)
        self._networks, self._writer = Lane("networks"), Lane("writer")
        self._searches, self._composer = Lane("searches"), Lane("composer")
        self._finisher, self._rewriter = Lane("finisher"), Lane("rewriter")
        self._maker, self._making_stopped = Lane("maker"), threading.Event()
        self._fit: _Fit | None = None
        self._questions_forgotten, self._writing_stopped = threading.Event(), threading.Event()

    def load_networks(self) -> None:
        """While other work goes on. A download waits until a photo needs it, and so does the news of a failure."""

        def load() -> None:
            with suppress(Exception):
                if self._engine.perceiver.downloaded:
                    self._engine.perceiver.load()
            gc.freeze()

        self._networks.do(load, threading.Event())

    def serve(self, requests: SimpleQueue[m.Request]) -> NoReturn:
        while True:
            self._take(requests.get())

    def _take(self, request: m.Request) -> None:
        match request:
            case m.Run():
                self._take(m.Stop())
                self._fit = _Fit(self._engine, request, self._reply, self._solver, self._networks)
                self._fit.advance(request.steps)
            case m.Stop():
                if self._fit:
                    self._fit.cancelled.set()
                self._fit = None
            case m.Advance(steps):
                if self._fit:
                    self._fit.advance(steps)
            case m.Ask(_, question):
                lane = {m.Alternatives: self._searches, m.Compose: self._composer}.get(type(question), self._networks)
                lane.do(partial(self._answer, request), self._questions_forgotten)
            case m.Forget():
                self._questions_forgotten.set()
                self._questions_forgotten = threading.Event()
            case m.Write():
                self._writer.do(partial(self._write, request), self._writing_stopped)
            case m.Rewrite(project) if project.scene.finished:
                self._rewriter.do(partial(self._rewrite, request), threading.Event())
            case m.Rewrite(project):
                lane = self._finisher if all(map(_needs_no_network, project.scene.pending)) else self._networks
                lane.do(partial(self._finish, request), threading.Event())
            case m.StopWriting():
                self._writing_stopped.set()
                self._writing_stopped = threading.Event()
            case m.Make():
                self._maker.do(partial(self._make, request), self._making_stopped)
            case m.StopMaking():
                self._making_stopped.set()
                self._making_stopped = threading.Event()
            case _:
                assert_never(request)

    def _answer(self, ask: m.Ask) -> None:
        try:
            self._reply(m.Answered(ask.ticket, self._work_out(ask.question)))
        except Exception as error:
            self._reply(m.Answered(ask.ticket, None, _explain(error)))

    def _work_out(self, question: m.Question) -> object:
        match question:
            case m.Alternatives(scene, instance_id):
                return self._engine.alternatives(scene, instance_id)
            case m.Outline(photo, box, include_px, exclude_px):
                return self._engine.perceiver.outline(photo, box, include_px, exclude_px)
            case m.Prepare(photo):
                self._engine.perceiver.prepare(photo)
                return None
            case m.Compose(photo, scene, settings):
                seen = (*(each.observation for each in scene.instances), *filter(_needs_no_network, scene.pending))
                scene = Scene(scene.camera, occluders=scene.occluders, pending=seen)
                for snapshot in self._engine.resume(photo, scene, replace(_built_in(settings), recipe="independent")):
                    stop_if_cancelled()
                    scene = snapshot.scene
                return scene
        assert_never(question)

    def _make(self, request: m.Make) -> None:
        from phosa.shapes.importing import make_shape  # slow to load, and most runs import no mesh

        def progress(share: float) -> None:
            stop_if_cancelled()
            self._reply(m.Making(request.ticket, share))

        try:
            shape = make_shape(
                request.mesh, request.category, request.name, request.labels, request.keep_holes, progress
            )
            self._reply(m.Made(request.ticket, shape))
        except Exception as error:
            self._reply(m.Made(request.ticket, None, _explain(error)))

    def _write(self, request: m.Write) -> None:
        def progress(share: float) -> None:
            stop_if_cancelled()
            self._reply(m.Writing(request.path, share))

        try:
            progress(0.0)
            if request.whole_result:
                write_result(request.project, request.path)
            else:
                export(request.project, request.path, request.only, progress)
            self._reply(m.Written(request.path))
        except Exception as error:
            self._reply(m.Written(request.path, _explain(error)))

    def _finish(self, request: m.Rewrite) -> None:
        project = request.project
        try:
            (last,) = deque(self._engine.resume(project.photo, project.scene, _built_in(project.settings)), maxlen=1)
            versions = {**request.versions, **finished_project(project.photo, last, project.settings, None).versions}
        except Exception as error:
            self._reply(m.Rewritten(request.folder, _explain(error)))
            return
        finished = replace(project, scene=last.scene, losses=last.losses, seconds=last.seconds, versions=versions)
        self._rewriter.do(partial(self._rewrite, replace(request, project=finished)), threading.Event())

    def _rewrite(self, request: m.Rewrite) -> None:
        try:
            rewrite_result(request.project, request.folder)
            self._reply(m.Rewritten(request.folder))
        except Exception as error:
            self._reply(m.Rewritten(request.folder, _explain(error)))


class _Fit:
    """One run, a step at a time: on the networks' thread until perception is over, and then on the solver's."""

    def __init__(
        self, engine: "Engine", run: m.Run, reply: Callable[[m.Reply], None], solver: Lane, networks: Lane
    ) -> None:
        self._replies, self._reply, self._solver = _replies(engine, run), reply, solver
        given = run.scene.pending if run.scene else run.annotations
        self._lane = solver if given is not None and all(map(_needs_no_network, given)) else networks
        self._lock = threading.RLock()
        self._steps_left: int | None = 0  # None for no limit
        self._stepping = False
        self.cancelled = threading.Event()

    def advance(self, steps: int | None) -> None:
        with self._lock:
            self._steps_left = steps
            if steps != 0 and not self._stepping:
                self._stepping, self._steps_left = True, steps and steps - 1
                self._lane.do(self._step, self.cancelled)

    def _step(self) -> None:
        self._reply(reply := next(self._replies))
        if isinstance(reply, m.Stepped):
            if reply.snapshot.stage not in (Stage.DETECT, Stage.SEGMENT, Stage.LANDMARKS):
                self._lane = self._solver
            with self._lock:
                self._stepping = False
                self.advance(self._steps_left)


def _needs_no_network(seen: Observation | Annotation) -> bool:
    return seen.mask is not None and (seen.category != PERSON or seen.landmarks is not None)


def _built_in(settings: Settings) -> Settings:
    """A project may have been made with optional back ends that this machine lacks."""
    return replace(settings, segmenter="builtin", renderer="builtin")


def _replies(engine: "Engine", run: m.Run) -> Iterator[m.Reply]:
    try:
        if run.scene:
            snapshots = engine.resume(run.photo, run.scene, _built_in(run.settings))
        else:
            snapshots = engine.reconstruct(run.photo, _built_in(run.settings), run.annotations)
        for snapshot in snapshots:
            if snapshot.stage is Stage.DONE:
                networks = None if run.scene else engine.perceiver.models_used  # which may be of another photo
                project = finished_project(run.photo, snapshot, run.settings, run.annotations, networks)
                yield m.Finished(run.revision, snapshot, project.versions, project.annotations_sha256)
            else:
                yield m.Stepped(run.revision, snapshot)
    except Exception as error:
        yield m.Failed(run.revision, _explain(error))


def _explain(error: Exception) -> str:
    if isinstance(error, PhosaError):
        return str(error)
    if isinstance(error, OSError):
        return str(explained(error))
    traceback.print_exception(error)
    return f"The engine hit a bug ({error!r}). Help > Engine log has the details."

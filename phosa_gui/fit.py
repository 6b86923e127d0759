"""Runs the document's fit in the engine, and brings its snapshots back."""

import time
from dataclasses import replace
from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from phosa.model.messages import Advance, Failed, Finished, Reply, Run, Stepped, Stop
from phosa.model.observation import Annotation, Observation
from phosa.model.settings import Settings
from phosa.model.snapshot import Download, Notice
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.reading import Opened


class State(Enum):
    IDLE = auto()
    RUNNING = auto()
    PAUSED = auto()


class Fit(QObject):
    changed = Signal()
    noticed = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, engine: EngineClient) -> None:
        super().__init__(document)
        self._document, self._engine = document, engine
        self._revision = 0
        self.state = State.IDLE
        self.download: Download | None = None
        self._heard_s = time.monotonic()
        document.opened.connect(self._on_opened)
        engine.replied.connect(self._on_reply)
        engine.died.connect(self._on_death)

    @property
    def waiting_for_engine(self) -> bool:
        return self.state is not State.IDLE and not self._engine.ready

    @property
    def quiet_s(self) -> float:
        """How long the engine has been at work with nothing to say."""
        return time.monotonic() - self._heard_s if self.state is State.RUNNING else 0.0

    def start(self, settings: Settings | None = None) -> None:
        """From the beginning, but with what perception has already found."""
        document = self._document
        document.begin_fit(settings or document.settings)
        assert document.project is not None
        annotations = document.annotations if document.perceived is None else _as_annotations(document.perceived)
        self._revision += 1
        self._engine.send(Run(self._revision, document.project.photo, document.settings, annotations))
        self._enter(State.RUNNING)

    def run_or_pause(self) -> None:
        if self.state is State.IDLE:
            self.start()
        else:
            self._advance(0 if self.state is State.RUNNING else None)

    def step(self) -> None:
        if self.state is State.IDLE:
            self.start()
        self._advance(1)

    def _advance(self, steps: int | None) -> None:
        self._engine.send(Advance(steps))
        self._document.scrub(None)
        self._enter(State.RUNNING if steps is None else State.PAUSED)

    def _enter(self, state: State) -> None:
        self.state, self._heard_s = state, time.monotonic()
        self.changed.emit()

    def _on_opened(self, opened: Opened) -> None:
        if self.download and (opened.is_project or opened.annotations is not None):
            # The engine takes no requests during a download, and this file may not need what it is fetching.
            self._engine.close()
            self.download = None
        if opened.is_project:
            self._revision += 1
            self._engine.send(Stop())
            self._enter(State.IDLE)
        else:
            self.start()

    def _on_reply(self, reply: Reply) -> None:
        self.download = reply if isinstance(reply, Download) and reply.done_bytes < reply.total_bytes else None
        self._heard_s = time.monotonic()
        match reply:
            case Stepped(self._revision, snapshot):
                self._document.add(snapshot)
            case Finished(self._revision, snapshot, versions, annotations_sha256):
                assert self._document.project is not None
                project = replace(
                    self._document.project,
                    scene=snapshot.scene,
                    losses=snapshot.losses,
                    seconds=snapshot.seconds,
                    versions=versions,
                    annotations_sha256=annotations_sha256,
                )
                self.state = State.IDLE
                self._document.finish_fit(project, snapshot)
                if not snapshot.scene.instances:
                    self.noticed.emit("Nothing in this photo could be reconstructed.")
            case Failed(self._revision, reason):
                self.state = State.IDLE
                self.failed.emit(reason)
            case Notice(text):
                self.noticed.emit(text)
        self.changed.emit()

    def _on_death(self, exit_code: int) -> None:
        self.download = None
        self._enter(State.IDLE)
        self.failed.emit(
            f"The engine stopped unexpectedly (exit code {exit_code}). Press Run to fit again. "
            "Help > Engine log has the details."
        )


def _as_annotations(observations: tuple[Observation, ...]) -> tuple[Annotation, ...]:
    return tuple(
        Annotation(each.category, each.mask.box, each.mask, each.landmarks, each.score, each.crowd)
        for each in observations
    )

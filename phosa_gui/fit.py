"""Runs the document's fit in the engine, and brings its snapshots back."""

import time
from dataclasses import replace
from enum import Enum, auto
from typing import Final

from PySide6.QtCore import QObject, Signal

from phosa.model.edits import Refit, Restart
from phosa.model.messages import Advance, Answered, Compose, Failed, Finished, Reply, Run, Stepped, Stop
from phosa.model.scene import Scene
from phosa.model.snapshot import Download, Notice
from phosa_gui.document import Document, Kept
from phosa_gui.engine_client import EngineClient
from phosa_gui.reading import Opened

INDEPENDENT: Final = "Independent composition"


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
        self._revision = 0  # replies about any other are stale
        self.state = self._interrupted = State.IDLE
        self.download: Download | None = None
        self._heard_s = time.monotonic()
        self._survived_crash = False  # since the user last asked for anything
        self._versions: dict[str, str] = {}  # a refit uses no network, but its masks came from one
        self._composed: tuple[object, Kept] | None = None  # what it was made from, and the composition
        document.opened.connect(self._on_opened)
        document.version_changed.connect(self._on_version)
        document.edited.connect(self._on_edited)
        document.changed_by_user.connect(self._pause_if_scrubbed)
        document.held.connect(self._on_held)
        document.independent_wanted.connect(self._compose)
        engine.replied.connect(self._on_reply)
        engine.died.connect(self._on_death)

    @property
    def busy(self) -> bool:
        return self.state is not State.IDLE or self.download is not None

    @property
    def waiting_for_engine(self) -> bool:
        return self.state is State.RUNNING and not self._engine.ready

    @property
    def quiet_s(self) -> float:
        """How long the engine has been at work with nothing to say."""
        working = self.state is State.RUNNING and not self._document.previewing
        return time.monotonic() - self._heard_s if working else 0.0

    def run_or_pause(self) -> None:
        self._advance(0 if self.state is State.RUNNING else None)

    def step(self) -> None:
        self._advance(1)

    def restart(self) -> None:
        """From the masks and keypoints, with whatever the user holds."""
        self._document.scrub(None)
        self._survived_crash = False
        if self._document.editable:
            self._document.edit(Restart(), label="Restart")
        else:
            self._start(None)

    def stop(self) -> None:
        self._drop()
        self._cut_download_short()
        self.changed.emit()

    def _advance(self, steps: int | None) -> None:
        document, self._survived_crash = self._document, False
        if steps != 0:
            if not document.editable:
                document.scrub(None)
            finished = document.editable and document.scene is not None and document.scene.finished
            if document.scrubbed or finished:
                self.state = State.PAUSED  # so that the edit takes no step of its own
                label = "Go on from an earlier step" if document.scrubbed else "Run on"
                document.edit(*[Refit()] * finished, label=label)
        if self.state is State.IDLE:
            self._start(steps)
        else:
            self._engine.send(Advance(steps))
            self._enter(steps)

    def _start(self, steps: int | None) -> None:
        """From the latest scene, or from the photo if the masks are still to be found."""
        document = self._document
        document.scrub(None)
        if not document.editable:
            document.start_over()
        project = document.project
        assert project is not None
        self._revision += 1
        scene = project.scene if document.editable else None
        self._engine.send(Run(self._revision, project.photo, project.settings, document.annotations, scene, steps))
        self._enter(steps)

    def _drop(self) -> None:
        self._revision += 1
        if self.state is not State.IDLE and self._engine.pid:
            self._engine.send(Stop())
        self.state = State.IDLE

    def _cut_download_short(self) -> None:
        """A stalled connection heeds nothing less than the end of its process."""
        if self.download:
            self.download = None
            self._engine.close()
            self._engine.start()

    def _enter(self, steps: int | None) -> None:
        self.state, self._heard_s = State.RUNNING if steps is None else State.PAUSED, time.monotonic()
        self.changed.emit()

    def _on_opened(self, opened: Opened) -> None:
        self._survived_crash, self._composed = False, None
        self._versions = dict(opened.project.versions)
        self._engine.forget_questions()
        self._drop()
        if opened.is_project or opened.annotations is not None:  # any other photo needs that download too
            self._cut_download_short()
        if not opened.is_project:
            self._start(None)
        self.changed.emit()

    def _on_version(self) -> None:
        self._interrupted, self._survived_crash = self.state, False
        self._drop()
        self.changed.emit()

    def _on_edited(self) -> None:
        if self._document.scene and not self._document.scene.finished:
            self._start(0 if self._interrupted is State.PAUSED else None)

    def _pause_if_scrubbed(self) -> None:
        if self._document.scrubbed and self.state is State.RUNNING:
            self._advance(0)

    def _on_held(self, held: bool) -> None:
        if self.state is State.RUNNING:
            self._engine.send(Advance(0 if held else None))
            self._heard_s = time.monotonic()

    def _compose(self) -> None:
        def show(composition: Scene) -> None:
            self._composed = source, Kept(INDEPENDENT, composition)
            if document.compared is waiting:
                document.compare_with(self._composed[1])

        def fail(reason: str) -> None:
            if document.compared is waiting:
                document.compare_with(None)
            self.failed.emit(reason)

        document = self._document
        assert document.project is not None
        scene = document.project.scene
        source = scene.camera, frozenset(scene.observations)
        if self._composed and self._composed[0] == source:
            document.compare_with(self._composed[1])
            return
        document.compare_with(waiting := Kept(f"{INDEPENDENT} (fitting…)", Scene(scene.camera)))
        self._engine.ask(Compose(document.project.photo, scene, document.settings), show, fail)

    def _on_reply(self, reply: Reply) -> None:
        if isinstance(reply, Failed) or (isinstance(reply, Answered) and reply.failure):
            self.download = None
        match reply:
            case Download(_, done_bytes, total_bytes):
                self.download = reply if done_bytes < total_bytes else None
            case Stepped(self._revision, snapshot):
                self._document.add(snapshot)
            case Finished(self._revision, snapshot, versions, annotations_sha256):
                project = self._document.project
                assert project is not None
                self._versions |= versions
                project = replace(
                    project,
                    scene=snapshot.scene,
                    losses=snapshot.losses,
                    seconds=snapshot.seconds,
                    versions=dict(self._versions),
                    annotations_sha256=annotations_sha256 or project.annotations_sha256,
                )
                self.state = State.IDLE
                self._document.add(snapshot, project)
                if not (snapshot.scene.instances or project.corrected):
                    self.noticed.emit("Nothing in this photo could be reconstructed. Press N to add what was missed.")
            case Failed(self._revision, reason):
                self.state = State.IDLE
                self.failed.emit(reason)
            case Notice(text):
                self.noticed.emit(text)
        self._heard_s = time.monotonic()
        self.changed.emit()

    def _on_death(self, exit_code: int) -> None:
        state, self.state, self.download = self.state, State.IDLE, None
        news = f"The engine stopped unexpectedly (exit code {exit_code})"
        if self._engine.pid is None:
            self.failed.emit(f"{news} as it started. Help > Engine log has the details.")
        elif state is State.IDLE:
            self.failed.emit(f"{news}, and has been restarted. Nothing was lost.")
        elif self._survived_crash:
            self.failed.emit(
                f"{news} again, so the fit is stopped. Nothing was lost: undo, or press Run to try once more. "
                "Help > Engine log has the details."
            )
        else:
            self._survived_crash = True
            self.failed.emit(f"{news}, and has been restarted. Nothing was lost, and the fit goes on.")
            self._start(None if state is State.RUNNING else 0)
        self.changed.emit()

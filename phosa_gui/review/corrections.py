"""Saving a project that lies in a result folder, so that all of the folder's files follow it.

The window saves the project itself, which is quick. The engine then finishes its fit and replaces the whole folder.
Nothing else is written there meanwhile, and a mark in the folder outlives a crash between the two.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QObject, Qt, Signal

from phosa.formats.project_file import load_project, save_project
from phosa.formats.result_folder import Result
from phosa.formats.verdicts import Verdict, write_verdict
from phosa.library.atomic import write_atomically
from phosa.model.errors import PhosaError
from phosa.model.messages import Reply, Rewrite, Rewritten
from phosa.model.project import Project
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.reading import Opened

BEHIND_MARK: Final = ".phosa-behind"  # in a result whose other files are older than its project

Then = Callable[[], object]


class Corrections(QObject):
    reported = Signal(str)
    failed = Signal(str)
    unsaved = Signal(object)  # the project could not be saved, so this, which was to follow, has not been called
    changed_on_disk = Signal(object)  # a result's folder
    finished = Signal()  # nothing is left to write

    def __init__(self, document: Document, engine: EngineClient) -> None:
        super().__init__(document)
        self._document, self._engine = document, engine
        self._opened: Opened | None = None
        self._writer = Background(self)
        self._writer.failed.connect(self.failed)
        self._busy: dict[Path, Rewrite | None] = {}  # by folder; None until the engine has it
        self._waiting: dict[Path, list[Then]] = defaultdict(list)  # for the folder to be free
        self._verdicts: dict[Path, Callable[[], None]] = {}  # the writing of each one that is waiting
        self._retried: set[Path] = set()
        self._saving = False
        self._then: Then | None = None
        document.opened.connect(self._on_opened)
        engine.replied.connect(self._on_reply)
        engine.abandoned.connect(self._on_abandoned, Qt.ConnectionType.QueuedConnection)

    @property
    def result(self) -> Result | None:
        """The one whose project is open."""
        result = self._opened.result if self._opened else None
        return result if result and result.project == self._document.path else None

    @property
    def writing(self) -> bool:
        return bool(self._busy)

    def close(self) -> None:
        """Once the engine has ended, so that no verdict need wait for it."""
        self._busy.clear()
        for folder, write in self._verdicts.items():
            if folder.is_dir():
                self._writer.run(write, lambda _: None)
        self._writer.close(finish=True)

    def save(self, then: Then | None = None) -> None:
        """`then` follows once every edit is in the project's file. It replaces one that is still waiting."""
        assert self.result is not None
        self._then = then or self._then
        if not self._saving:
            self._saving = True
            self.reported.emit(f"Saving {self.result.folder.name}…")
            self._when_free(self.result.folder, self._save)

    def judge(self, result: Result, verdict: Verdict | None) -> None:
        def write() -> None:
            if latest := self._verdicts.pop(result.folder, None):
                self._busy[result.folder] = None
                self._attempt(latest, partial(self._free, result.folder))

        self._verdicts[result.folder] = partial(write_verdict, result, verdict)
        self._when_free(result.folder, write)

    def catch_up(self, result: Result) -> None:
        """With a result that has the mark."""
        if result.folder not in self._busy:
            self._writer.run(lambda: load_project(result.project), partial(self._rewrite_if_free, result.folder))

    def _save(self) -> None:
        def write() -> None:
            write_atomically(result.folder / BEHIND_MARK, b"")
            save_project(project, result.project)

        def saved(failure: str | None) -> None:
            then, self._then, self._saving = self._then, None, False
            if failure:
                self._free(result.folder, failure)
                self.unsaved.emit(then)
                return
            self._document.mark_saved(version, project, result.project)
            self._send(Rewrite(project, result.folder, opened.project.versions))
            if self.result is result and self._document.version is not version:  # edited again meanwhile
                self.save(then)
            elif then:
                then()

        if not (self.result and self._opened and self._document.version and self._document.modified):
            then, self._then, self._saving = self._then, None, False
            self.reported.emit("")
            if then:
                then()
            return
        result, opened, version = self.result, self._opened, self._document.version
        project = version.project
        self._busy[result.folder] = None
        self._attempt(write, saved)

    def _attempt(self, write: Callable[[], None], then: Callable[[str | None], None]) -> None:
        """`then` is told why it failed, if it did."""

        def work() -> str | None:
            try:
                write()
            except (PhosaError, OSError, ValueError) as error:
                return str(error)
            return None

        self._writer.run(work, then)

    def _rewrite_if_free(self, folder: Path, project: Project) -> None:
        if folder not in self._busy:
            self._send(Rewrite(project, folder, project.versions))

    def _send(self, request: Rewrite) -> None:
        self._busy[request.folder] = request
        self.reported.emit(f"Rewriting {request.folder.name}…")
        self._engine.send(request)

    def _when_free(self, folder: Path, then: Then) -> None:
        if folder in self._busy:
            self._waiting[folder].append(then)
        else:
            then()

    def _free(self, folder: Path, failure: str | None) -> None:
        del self._busy[folder]
        if failure:
            self.failed.emit(failure)
        for then in self._waiting.pop(folder, ()):
            self._when_free(folder, then)
        if folder not in self._busy:
            self.changed_on_disk.emit(folder)
        if not self._busy:
            self.finished.emit()

    def _on_opened(self, opened: Opened) -> None:
        self._opened, self._then = opened, None

    def _on_reply(self, reply: Reply) -> None:
        match reply:
            case Rewritten(folder, None) if folder in self._busy:
                self._retried.discard(folder)
                self.reported.emit(f"Rewrote all files of {folder.name}")
                self._attempt(partial((folder / BEHIND_MARK).unlink, missing_ok=True), partial(self._free, folder))
                self._busy[folder] = None
            case Rewritten(folder, str(failure)) if folder in self._busy:
                self._give_up(folder, failure)

    def _on_abandoned(self) -> None:
        for request in filter(None, list(self._busy.values())):
            if request.folder in self._retried:
                self._give_up(request.folder, "The engine stopped twice.")
            else:
                self._retried.add(request.folder)
                self._send(request)

    def _give_up(self, folder: Path, reason: str) -> None:
        self._retried.discard(folder)
        news = f"The project of {folder.name} is saved, but its other files wait until you open the folder again."
        self._free(folder, f"{news} {reason}")

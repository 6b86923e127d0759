"""Exporting what is on show, while the window and the fit go on."""

import itertools
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from phosa.formats.export import ALL_FORMATS, EXPORT_FORMATS, export_scene, suffix_among
from phosa.model.errors import PhosaError
from phosa.model.messages import Reply, StopWriting, Write, Writing, Written
from phosa.model.project import Project
from phosa_gui import dialogs
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.preferences import Preferences
from phosa_gui.wording import as_file_name


class Exports(QObject):
    reported = Signal(str)  # what is being written, or has been
    progressed = Signal(object)  # the share done of what the engine is writing, or None when it has nothing
    failed = Signal(str)

    def __init__(self, window: QWidget, document: Document, engine: EngineClient, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._engine, self._preferences = window, document, engine, preferences
        self._writer = Background(self)
        self._with_engine: list[Path] = []
        self._last: Path | None = None
        self._writer.failed.connect(self.failed)
        engine.replied.connect(self._on_reply)
        # Queued, since opening a file may be what ended the engine, and opening also clears the banner.
        engine.abandoned.connect(self._on_abandoned, Qt.ConnectionType.QueuedConnection)

    @property
    def writing(self) -> bool:
        return bool(self._writer.jobs or self._with_engine)

    def close(self) -> None:
        self._writer.close()

    def scene(self) -> None:
        self._ask("Export the scene", "scene", only=None)

    def selection(self) -> None:
        assert self._document.selection is not None
        self._ask(f"Export {self._document.selection}", self._document.selection, only=(self._document.selection,))

    def labels(self, ending: str, title: str) -> None:
        """A JSON file whose name's ending tells the engine what to put in it."""

        def write(path: Path) -> None:
            if path.name.lower().endswith(ending):
                self._send(Write(project, path.absolute()))
            else:
                self.failed.emit(f"{path.name} was not written. End its name with {ending}.")

        project, suggested = self._document.project_on_show(), self._folder / f"{self._document.name}{ending}"
        dialogs.ask_file_to_write(self._window, title, suggested, {".json": title}, write)

    def result_folder(self) -> None:
        def write_under(parent: Path) -> None:
            stem = self._document.name
            names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            folders = (parent.absolute() / name for name in names)
            unused = next(each for each in folders if not each.exists() and each not in self._with_engine)
            self._send(Write(self._document.project_on_show(), unused, whole_result=True))

        dialogs.ask_folder(self._window, "Choose where to put the result folder", self._folder, write_under)

    def cancel(self) -> None:
        if self._with_engine:
            self._with_engine.clear()
            self._engine.send(StopWriting())
            self.progressed.emit(None)
            self.reported.emit("Export cancelled")

    @property
    def _folder(self) -> Path:
        return self._last.parent if self._last else self._preferences.folder

    def _ask(self, title: str, ending: str, only: tuple[str, ...] | None) -> None:
        # With an ending, an overlay's name is never the photo's own.
        name = f"{self._document.name}-{as_file_name(ending)}"
        suffix = suffix_among(ALL_FORMATS, self._last) if self._last else next(iter(ALL_FORMATS))
        project = self._document.project_on_show()
        dialogs.ask_file_to_write(
            self._window,
            title,
            self._folder / f"{name}{suffix}",
            ALL_FORMATS,
            lambda to: self._write(project, to, only),
        )

    def _write(self, project: Project, path: Path, only: tuple[str, ...] | None) -> None:
        try:
            suffix = suffix_among(ALL_FORMATS, path)
        except PhosaError as error:
            self.failed.emit(str(error))
            return
        self._last = path
        if suffix in EXPORT_FORMATS:
            self.reported.emit(f"Exporting {path.name}…")
            self._writer.run(lambda: export_scene(project, path, only), lambda _: self._report_done(path))
        else:
            self._send(Write(project, path.absolute(), only))

    def _send(self, request: Write) -> None:
        self._with_engine.append(request.path)
        self._engine.send(request)
        if len(self._with_engine) == 1:
            self._on_reply(Writing(request.path, 0.0))

    def _report_done(self, path: Path) -> None:
        beside = ", with the whole photo and a script for Blender beside it" if path.suffix.lower() == ".glb" else ""
        self.reported.emit(f"Exported {path}{beside}")

    def _on_reply(self, reply: Reply) -> None:
        match reply:
            case Writing(path, share) if path in self._with_engine:
                self.reported.emit(f"Exporting {path.name}…")
                self.progressed.emit(share)
            case Written(path, failure):
                if path in self._with_engine:
                    self._with_engine.remove(path)
                self.progressed.emit(0.0 if self._with_engine else None)
                self.failed.emit(failure) if failure else self._report_done(path)

    def _on_abandoned(self) -> None:
        self.progressed.emit(None)
        while self._with_engine:
            self.failed.emit(f"The engine stopped before it wrote {self._with_engine.pop()}. Export it again.")

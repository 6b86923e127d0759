"""Opening, saving and exporting, without losing or replacing a user's work unasked."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from phosa.formats.export import EXPORT_FORMATS, export_scene
from phosa.formats.photo import PHOTO_SUFFIXES
from phosa.formats.project_file import PROJECT_SUFFIX, save_project
from phosa.library.example import example_files
from phosa.model.messages import Reply, Write, Written
from phosa_gui import dialogs
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.preferences import Preferences
from phosa_gui.reading import Opened, read_file

_OPENABLE_SUFFIXES = PHOTO_SUFFIXES | {PROJECT_SUFFIX}


class Files(QObject):
    reported = Signal(str)  # what is being written, or has been
    failed = Signal(str)

    def __init__(self, window: QWidget, document: Document, engine: EngineClient, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._engine, self._preferences = window, document, engine, preferences
        self._reader, self._writer = Background(self), Background(self)
        self._with_engine: set[Path] = set()
        self._reader.failed.connect(self.failed)
        self._writer.failed.connect(self.failed)
        engine.replied.connect(self._on_reply)
        # Queued, since opening a file may be what ended the engine, and opening also clears the banner.
        engine.abandoned.connect(self._on_abandoned, Qt.ConnectionType.QueuedConnection)

    @property
    def writing(self) -> bool:
        return bool(self._writer.jobs or self._with_engine)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def open(self, path: Path, annotations: Path | None = None) -> None:
        def show(opened: Opened) -> None:
            if path != example_files()[0]:
                self._preferences.remember(path, annotations)
            self._document.open(opened)

        # Read first: a file that cannot be read is no reason to ask about unsaved changes.
        self._reader.run(lambda: read_file(path, annotations), lambda opened: self.leave(lambda: show(opened)))

    def open_example(self) -> None:
        self.open(*example_files())

    def choose_file(self) -> None:
        self._ask_for("Open a photo or a project", "Photos and projects", _OPENABLE_SUFFIXES, self.open)

    def choose_annotated_photo(self) -> None:
        def choose_annotations(photo: Path) -> None:
            title = f"Choose the annotations of {photo.name}"
            dialogs.ask_file_to_open(
                self._window, title, photo.parent, "COCO annotations (*.json)", lambda file: self.open(photo, file)
            )

        self._ask_for("Open a photo", "Photos", PHOTO_SUFFIXES, choose_annotations)

    def leave(self, then: Callable[[], object]) -> None:
        """Go on to `then` once the user's changes are saved or given up. On a failure or a Cancel, stay."""
        if self._document.modified:
            dialogs.ask_to_save(self._window, self._stem, save=lambda: self.save(then), discard=then)
        else:
            then()

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._document.path:
            self._save_to(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        formats = {PROJECT_SUFFIX: "PHOSA Studio project"}
        self._ask_where("Save the project", formats, lambda path: self._save_to(path, then))

    def export_scene(self) -> None:
        def export(path: Path) -> None:
            self.reported.emit(f"Exporting {path.name}…")
            self._writer.run(lambda: export_scene(project, path), lambda _: self.reported.emit(f"Exported {path}"))

        project = self._document.project_on_show()
        formats = {suffix: label for suffix, label in EXPORT_FORMATS.items() if suffix != PROJECT_SUFFIX}
        self._ask_where("Export the scene", formats, export)

    def export_overlay(self) -> None:
        formats = {".png": "PNG picture"}
        self._ask_where("Export the overlay", formats, lambda path: self._write_in_engine("overlay", path), "-overlay")

    def export_result(self) -> None:
        def write_under(parent: Path) -> None:
            names = itertools.chain([self._stem], (f"{self._stem}-{number}" for number in itertools.count(2)))
            folders = (parent / name for name in names)
            unused = next(each for each in folders if not each.exists() and each not in self._with_engine)
            self._write_in_engine("result", unused)

        dialogs.ask_folder(self._window, "Choose where to put the result folder", self._preferences.folder, write_under)

    @property
    def _stem(self) -> str:
        assert self._document.project is not None
        # `stem` also drops any folders from a name that came out of a project file.
        return (self._document.path or Path(self._document.project.photo.name)).stem

    def _ask_for(self, title: str, label: str, suffixes: frozenset[str], then: dialogs.Chosen) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(suffixes))
        dialogs.ask_file_to_open(self._window, title, self._preferences.folder, f"{label} ({patterns})", then)

    def _ask_where(self, title: str, formats: dict[str, str], then: dialogs.Chosen, ending: str = "") -> None:
        suggested = self._preferences.folder / f"{self._stem}{ending}{next(iter(formats))}"

        def check(path: Path) -> None:
            if path.suffix.lower() in formats:
                then(path)
            else:
                self.failed.emit(f"{path.name} was not written. End its name with {' or '.join(formats)}.")

        dialogs.ask_file_to_write(self._window, title, suggested, formats, check)

    def _save_to(self, path: Path, then: Callable[[], object] | None) -> None:
        def saved(_: None) -> None:
            self._preferences.remember(path)
            self._document.mark_saved(version, project, path)
            self.reported.emit(f"Saved {path}" + ("" if project.versions else ", with its fit unfinished"))
            if then:
                then()

        assert (version := self._document.version) is not None
        project = version.project
        self.reported.emit(f"Saving {path.name}…")
        self._writer.run(lambda: save_project(project, path), saved)

    def _write_in_engine(self, what: Literal["result", "overlay"], path: Path) -> None:
        self._with_engine.add(path)
        self.reported.emit(f"Exporting {path.name}…")
        self._engine.send(Write(what, self._document.project_on_show(), path.absolute()))

    def _on_reply(self, reply: Reply) -> None:
        if isinstance(reply, Written):
            self._with_engine.discard(reply.path)
            if reply.failure:
                self.failed.emit(reply.failure)
            else:
                self.reported.emit(f"Exported {reply.path}")

    def _on_abandoned(self) -> None:
        while self._with_engine:
            self.failed.emit(f"The engine stopped before it wrote {self._with_engine.pop()}. Export it again.")

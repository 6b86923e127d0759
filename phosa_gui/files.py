"""Opening, saving and recovering, without losing or replacing a user's work unasked."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from phosa.formats.category_file import CATEGORY_SUFFIX
from phosa.formats.mesh_file import MESH_SUFFIXES
from phosa.formats.photo import PHOTO_SUFFIXES
from phosa.formats.project_file import PROJECT_SUFFIX, save_project
from phosa.library.example import example_files
from phosa_gui import dialogs
from phosa_gui.autosave import Autosave, Slot
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.preferences import Preferences, RecentFile
from phosa_gui.reading import Opened, read_file, read_glimpse, read_recovered
from phosa_gui.review.corrections import Corrections

_LIBRARY_SUFFIXES = MESH_SUFFIXES | {CATEGORY_SUFFIX}
_OPENABLE_SUFFIXES = PHOTO_SUFFIXES | {PROJECT_SUFFIX} | _LIBRARY_SUFFIXES


class Files(QObject):
    reported = Signal(str)  # what is being written, or has been
    failed = Signal(str)
    for_library = Signal(object)  # the path of a mesh or a category that was opened
    for_review = Signal(object)  # the path of a folder that was opened
    glimpsed = Signal(object)  # a small QImage of a photo that is slow to read; None once it is read, or refused

    def __init__(self, window: QWidget, document: Document, engine: EngineClient, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self._reader, self._writer = Background(self), Background(self)
        self.autosave = Autosave(document)
        self.corrections = Corrections(document, engine)
        self.saves_unasked = False  # a result's corrections, as it does during a review
        for part in (self._reader, self._writer, self.autosave, self.corrections):
            part.failed.connect(self.failed)
        self.corrections.reported.connect(self.reported)
        self.corrections.unsaved.connect(self._offer_another_place)
        self._reader.failed.connect(lambda: self.glimpsed.emit(None))

    @property
    def writing(self) -> bool:
        return bool(self._writer.jobs)

    def close(self) -> None:
        for part in (self._reader, self._writer, self.corrections, self.autosave):
            part.close()

    def open(self, path: Path, annotations: Path | None = None) -> None:
        def show(opened: Opened) -> None:
            if path != example_files()[0]:
                self._preferences.remember(path, annotations)
            self._document.open(opened)

        def on_read(opened: Opened) -> None:
            self.reported.emit("")
            self.leave(lambda: show(opened))
            self.glimpsed.emit(None)

        if os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` raises where access is denied
            self.for_review.emit(path)
            return
        if path.suffix.lower() in _LIBRARY_SUFFIXES:
            self.for_library.emit(path)
            return
        self.reported.emit(f"Opening {path.name}…")
        if not self._document.modified:
            self._reader.run(lambda: read_glimpse(path), self.glimpsed.emit)
        # Read first: a file that cannot be read is no reason to ask about unsaved changes.
        self._reader.run(lambda: read_file(path, annotations), on_read)

    def offer_recovery(self) -> None:
        def discard(slot: Slot) -> None:
            slot.discard()
            self.offer_recovery()

        if (slot := self.autosave.abandoned()) and (file := slot.file):
            when = f"{datetime.fromtimestamp(file.stat().st_mtime):%d %b at %H:%M}"
            dialogs.ask_to_recover(
                self._window, file.stem, when, lambda: self._recover(slot, file), lambda: discard(slot), slot.release
            )

    def open_recent(self, file: RecentFile) -> None:
        self.open(Path(file.path), Path(file.annotations) if file.annotations else None)

    def open_example(self) -> None:
        self.open(*example_files())

    def choose_file(self) -> None:
        self._ask_for("Open a photo, a project or a mesh", "Photos, projects and meshes", _OPENABLE_SUFFIXES, self.open)

    def choose_results(self) -> None:
        dialogs.ask_folder(self._window, "Open a folder of results", self._preferences.folder, self.open)

    def choose_annotated_photo(self) -> None:
        def choose_annotations(photo: Path) -> None:
            title = f"Choose the annotations of {photo.name}"
            dialogs.ask_file_to_open(
                self._window, title, photo.parent, "COCO annotations (*.json)", lambda file: self.open(photo, file)
            )

        self._ask_for("Open a photo", "Photos", PHOTO_SUFFIXES, choose_annotations)

    def leave(self, then: Callable[[], object]) -> None:
        """Go on to `then` once the user's changes are saved or given up. On a failure or a Cancel, stay."""
        if not self._document.modified:
            then()
        elif self.saves_unasked and self.corrections.result:
            self.corrections.save(then)
        else:
            dialogs.ask_to_save(self._window, self._document.name, save=lambda: self.save(then), discard=then)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._document.path:
            self._save_to(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        def check(path: Path) -> None:
            if path.suffix.lower() == PROJECT_SUFFIX:
                self._save_to(path, then)
            else:
                self.failed.emit(f"{path.name} was not written. End its name with {PROJECT_SUFFIX}.")

        suggested = self._document.path or self._preferences.folder / f"{self._document.name}{PROJECT_SUFFIX}"
        dialogs.ask_file_to_write(self._window, "Save the project", suggested, {PROJECT_SUFFIX: "PHOSA project"}, check)

    def _recover(self, slot: Slot, file: Path) -> None:
        def show(opened: Opened) -> None:
            self._document.open(opened)
            self.autosave.take_over(slot)

        self._reader.run(lambda: read_recovered(file, slot.origin), lambda opened: self.leave(lambda: show(opened)))

    def _offer_another_place(self, then: Callable[[], object] | None) -> None:
        if then:
            dialogs.ask_to_save(self._window, self._document.name, save=lambda: self.save_as(then), discard=then)

    def _ask_for(self, title: str, label: str, suffixes: frozenset[str], then: dialogs.Chosen) -> None:
        dialogs.ask_file_to_open(
            self._window, title, self._preferences.folder, dialogs.name_filter(label, suffixes), then
        )

    def _save_to(self, path: Path, then: Callable[[], object] | None) -> None:
        def saved(_: None) -> None:
            self._preferences.remember(path)
            self._document.mark_saved(version, project, path)
            self.reported.emit(f"Saved {path}" + ("" if project.versions else ", with its fit unfinished"))
            if then:
                then() if self._document.version is version else self.leave(then)  # edited while it was being saved

        if self.corrections.result and path == self._document.path:
            self.corrections.save(then)
            return
        assert self._document.version is not None
        version = self._document.version
        project = version.project
        self.reported.emit(f"Saving {path.name}…")
        self._writer.run(lambda: save_project(project, path), saved)

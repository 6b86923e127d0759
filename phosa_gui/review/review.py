"""The open folder of results: which pass the filter, which is on show, and the verdicts."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QObject, QTimer, Signal

from phosa.formats.placing import recover
from phosa.formats.verdicts import Verdict
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.files import Files
from phosa_gui.reading import Opened, read_file
from phosa_gui.review.frames import Filter, Frame, read_frame, read_frames

_QUIET_MS: Final = 800  # after a correction's fit, so that a run of small ones is written once


class Review(QObject):
    opened = Signal(object)  # a folder
    listed = Signal()  # `rows` are others
    changed = Signal()  # a frame, or which is current
    reported = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, files: Files) -> None:
        super().__init__(document)
        self._document, self._files, self._corrections = document, files, files.corrections
        self.folder: Path | None = None
        self.frames: dict[Path, Frame] = {}  # by folder, in the order that they had when it was opened
        self.filter = Filter()
        # Chosen when the filter is, so that a photo that has just been judged can be gone back to.
        self.rows: list[Path] = []
        self.row = 0
        self._lister, self._reader = Background(self), Background(self)
        self._reading: Path | None = None  # a project's file, as is the next
        self._unreadable: Path | None = None
        self._stepped_to: Opened | None = None
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._save_if_settled)
        self._lister.failed.connect(self.failed)
        self._reader.failed.connect(self._on_unreadable)
        self._corrections.changed_on_disk.connect(self._read_again)
        self._corrections.unsaved.connect(self._stay)
        document.changed.connect(lambda: self._quiet.start() if self.folder else None)
        document.opened.connect(self._on_opened)

    @property
    def current(self) -> Frame | None:
        return self.frames[self.rows[self.row]] if self.rows else None

    @property
    def on_show(self) -> bool:
        """Whether the current one is what the views show, as it must be to be accepted."""
        return self.current is not None and self.current.result.project == self._document.path

    @property
    def unreadable(self) -> bool:
        return self._is_current(self._unreadable)

    @property
    def tally(self) -> Counter[Verdict | None]:
        return Counter(frame.verdict for frame in self.frames.values())

    def open(self, folder: Path) -> None:
        def show(frames: list[Frame]) -> None:
            self.folder, self.frames = folder, {each.result.folder: each for each in frames}
            self._files.saves_unasked = True
            self.filter, self.rows = Filter(), list(self.frames)
            self.row = next((row for row, each in enumerate(frames) if each.verdict is None), 0)
            self.reported.emit("")
            self.opened.emit(folder)
            self.listed.emit()
            self.go_to(self.row)
            for frame in frames:
                if frame.behind:
                    self._corrections.catch_up(frame.result)

        folder = folder.absolute()
        self.reported.emit(f"Reading {folder.name}…")
        if not self._corrections.writing:  # an engine that was killed may have left a result half replaced
            self._lister.run(partial(recover, folder), lambda _: None)
        self._lister.run(lambda: read_frames(folder), show)

    def leave(self) -> None:
        """The photo on show stays open."""
        self._save_if_modified()
        self.folder, self.frames, self.rows = None, {}, []
        self._files.saves_unasked = False
        self.listed.emit()

    def close(self) -> None:
        self._quiet.stop()
        for part in (self._lister, self._reader):
            part.close()

    def narrow(self, chosen: Filter) -> None:
        before = self.rows[self.row] if self.rows else None
        self.filter, self.rows = chosen, [folder for folder, frame in self.frames.items() if chosen.passes(frame)]
        self.row = self.rows.index(before) if before in self.rows else 0
        self.listed.emit()
        self.go_to(self.row)

    def go_to(self, row: int) -> None:
        if 0 <= row < len(self.rows):
            self.row = row
            self._load()
            self.changed.emit()

    def judge(self, verdict: Verdict | None) -> None:
        """A verdict steps on, and None takes one back."""
        frame = self.frames[self.rows[self.row]]
        self.frames[frame.result.folder] = replace(frame, verdict=verdict, remark="")
        self._corrections.judge(frame.result, verdict)
        if verdict:
            self.go_to(self.row + 1)
        self.changed.emit()

    def _load(self) -> None:
        """One at a time, so that a held key skips the photos that it has passed."""
        if (frame := self.current) and not self.on_show and not self._reader.jobs:
            self._reading = frame.result.project
            self._reader.run(partial(read_file, self._reading), self._on_read)

    def _is_current(self, project: Path | None) -> bool:
        return self.current is not None and self.current.result.project == project

    def _on_read(self, opened: Opened) -> None:
        def show() -> None:
            self._stepped_to = opened
            self._document.open(opened)
            self.go_to(self.row)  # which may have moved on while a correction was being saved

        if self._is_current(opened.path):
            self._files.leave(show)
        else:
            self._load()

    def _on_unreadable(self, reason: str) -> None:
        self._unreadable = self._reading
        if self.unreadable:
            self.failed.emit(reason)
            self.changed.emit()
        else:
            self._load()

    def _on_opened(self, opened: Opened) -> None:
        if opened is self._stepped_to:
            self._stepped_to = None
        elif (result := self._corrections.result) and result.folder in self.rows:
            self.go_to(self.rows.index(result.folder))
        elif self.folder:
            self.leave()

    def _stay(self) -> None:
        if (result := self._corrections.result) and result.folder in self.rows:
            self.go_to(self.rows.index(result.folder))

    def _save_if_settled(self) -> None:
        if (project := self._document.project) and project.scene.finished and not self._document.previewing:
            self._save_if_modified()

    def _save_if_modified(self) -> None:
        if self.folder and self._corrections.result and self._document.modified:
            self._corrections.save()

    def _shows_untouched_draft(self, folder: Path) -> bool:
        """As it does if the user has come back to a correction before the engine had finished it."""
        document = self._document
        untouched = (
            self.on_show and self.rows[self.row] == folder and not (document.modified or document.history.count())
        )
        return untouched and document.project is not None and not document.project.scene.finished

    def _read_again(self, folder: Path) -> None:
        def take(frame: Frame | None) -> None:
            if frame and self.frames.get(folder) is before:  # or else a later verdict is on its way to the disk
                self.frames[folder] = frame
                self.changed.emit()

        def take_finished(opened: Opened) -> None:
            if opened.project.scene.finished and self._shows_untouched_draft(folder):
                self._document.open(opened)

        if before := self.frames.get(folder):
            if self._shows_untouched_draft(folder):
                self._lister.run(partial(read_file, before.result.project), take_finished)
            self._lister.run(lambda: read_frame(folder), take)

"""Copies of unsaved work, in a folder of our own, and their recovery after a crash."""

import os
import secrets
import shutil
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from phosa.formats.project_file import PROJECT_SUFFIX, save_project
from phosa.library.atomic import write_atomically
from phosa.library.resources import home_folder
from phosa.model.project import Project
from phosa_gui.background import Background
from phosa_gui.document import Document

_DELAY_MS: Final = 3000
_LONGEST_STEM: Final = 50
_LOCK: Final = ".lock"
_ORIGIN: Final = "origin"  # beside the copy, since a project never holds a path


class Slot:
    """One studio's folder. Its lock names that studio's process, so another can tell a crash from a neighbour."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(str(folder.with_suffix(_LOCK)))
        self._lock.setStaleLockTime(0)  # never by age

    @property
    def file(self) -> Path | None:
        return max(self.folder.glob(f"*{PROJECT_SUFFIX}"), key=lambda each: each.stat().st_mtime, default=None)

    @property
    def origin(self) -> Path | None:
        """The project's own file, if it had one."""
        note = self.folder / _ORIGIN
        return Path(os.fsdecode(path)) if note.is_file() and (path := note.read_bytes()) else None

    def write(self, project: Project, name: str, origin: Path | None) -> None:
        """The note is empty meanwhile, so that no crash can pair one project with another's file."""
        if origin != self.origin:
            write_atomically(self.folder / _ORIGIN, b"")
        save_project(project, self.folder / f"{name[:_LONGEST_STEM]}{PROJECT_SUFFIX}")
        write_atomically(self.folder / _ORIGIN, os.fsencode(origin or ""))

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def empty(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def discard(self) -> None:
        self.empty()
        self.release()


class Autosave(QObject):
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._root = document, home_folder() / "autosave"
        self._root.mkdir(parents=True, exist_ok=True)
        self.slot = Slot(self._root / secrets.token_hex(8))
        self.slot.claim()
        self._copied: Project | None = None
        self._recovered: list[Slot] = []  # kept until their work is safe in this studio's own
        self._failing = False
        self._writer = Background(self)
        self._writer.failed.connect(self._warn)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._catch_up)
        document.changed.connect(self._on_changed)

    def abandoned(self) -> Slot | None:
        """The latest that a studio left behind as it died, now claimed by this one."""
        # One that died with nothing to copy has left only its lock.
        slots = map(
            Slot, {each.with_suffix("") for each in self._root.iterdir() if each.is_dir() or each.suffix == _LOCK}
        )
        free = [slot for slot in slots if slot.claim()]
        for slot in free:
            if not slot.file:
                slot.discard()
        latest = max((slot for slot in free if slot.file), key=lambda slot: slot.folder.stat().st_mtime, default=None)
        for slot in free:
            if slot is not latest:
                slot.release()
        return latest

    def take_over(self, slot: Slot) -> None:
        """Its project is the one now open."""
        self._recovered.append(slot)

    def close(self) -> None:
        """By now the user has saved the changes, or given them up."""
        self._timer.stop()
        self._writer.close()
        self.slot.discard()
        self._discard_recovered()

    def _on_changed(self) -> None:
        if not self._document.modified:
            self._catch_up()
        elif not self._timer.isActive():
            self._timer.start()

    def _catch_up(self) -> None:
        project = self._document.project if self._document.modified else None
        if project is self._copied and not self._failing:
            return
        if project and self._writer.jobs:
            self._timer.start()
            return
        self._copied, name, origin = project, self._document.name, self._document.path
        write = partial(self.slot.write, project, name, origin and origin.absolute()) if project else self.slot.empty
        self.slot.claim()  # which a full disk may have refused so far
        self._writer.run(write, self._on_copied)

    def _on_copied(self, _: None) -> None:
        self._failing = False
        self._discard_recovered()

    def _discard_recovered(self) -> None:
        while self._recovered:
            self._recovered.pop().discard()

    def _warn(self, reason: str) -> None:
        """Once, though it goes on trying."""
        self._timer.start()
        if not self._failing:
            self._failing = True
            self.failed.emit(f"Autosave is not working, so save your work yourself. {reason}")

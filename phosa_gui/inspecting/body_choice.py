"""Which body the people have: the built-in one, or one made from the user's own SMPL files."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Final

from PySide6.QtCore import QProcess, Qt
from PySide6.QtWidgets import QComboBox

from phosa.library.bodies import Bodies
from phosa.model.edits import Refit
from phosa_gui.dialogs import ask_file_to_open
from phosa_gui.document import Document

ADD: Final = "Add an SMPL file…"
_BUILT_IN: Final = "Built in"


class BodyChoice(QComboBox):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._names = document, list[str | None]()
        self.setToolTip("With your own SMPL, SMPL-H or SMPL-X file, people are fitted again and keep your corrections")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        # Making a body needs `smplx` and torch, which the window never loads.
        self._adding = QProcess(self)
        self._adding.finished.connect(self._on_added)
        self.activated.connect(self._on_chosen)
        self._list()

    def showPopup(self) -> None:
        self._list()  # another program may have changed the library
        super().showPopup()

    def show_current(self) -> None:
        name, busy = self._document.settings.body, self._adding.state() != QProcess.ProcessState.NotRunning
        if name not in self._names:
            self._list()
        elif not self.view().isVisible():
            self.setItemText(len(self._names), "Making the body…" if busy else ADD)
            self.setCurrentIndex(len(self._names) if busy else self._names.index(name))
            self.setEnabled(self._document.editable and not busy)

    def _list(self) -> None:
        listed = Bodies(self._document.library.folder).listed
        self._names = list(dict.fromkeys((None, *listed, self._document.settings.body)))
        self.clear()
        self.addItems([*(name or _BUILT_IN for name in self._names), ADD])
        self.show_current()

    def _on_chosen(self, index: int) -> None:
        if index < len(self._names):
            self._use(self._names[index])
        else:
            ask_file_to_open(self.window(), "Add an SMPL file", Path.home(), "SMPL models (*.pkl *.npz)", self._add)
        self.show_current()

    def _use(self, name: str | None) -> None:
        if name != (settings := self._document.settings).body:
            self._document.edit(Refit(), label="Change the body", settings=replace(settings, body=name))

    def _add(self, file: Path) -> None:
        self._adding.start(sys.executable, ["-P", "-X", "utf8", "-m", "phosa", "body", "add", str(file.absolute())])
        self.show_current()

    def _on_added(self) -> None:
        said, errors = (
            bytes(each.data()).decode(errors="replace")
            for each in (self._adding.readAllStandardOutput(), self._adding.readAllStandardError())
        )
        self._list()
        if name := next((name for name in self._names if name and f"Added {name}." in said), None):
            self._use(name)
        else:
            last_line = errors.strip().rpartition("\n")[2].removeprefix("Error: ")
            self._document.refused.emit(last_line or "Making the body was stopped. Try again.")
        self.show_current()

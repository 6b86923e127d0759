"""The open category's parts."""

from collections.abc import Mapping
from functools import partial
from typing import Final

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QColorDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from phosa.model.category import WHOLE_SURFACE
from phosa.model.observation import PERSON
from phosa_gui.library.entry import unused
from phosa_gui.library.shelf import Shelf
from phosa_gui.panels.widgets import fill, plain_list, swatch, titled, tool_button
from phosa_gui.theme import SOFT_INK, icon
from phosa_gui.wording import spoken

COLOUR, NAME, NOTE, EYE = range(4)
_ICON_WIDTH: Final = 28
_ROWS: Final = 7  # the body's parts, and one more


class PartList(QWidget):
    """Hiding a part only helps with painting, so it is neither saved nor undone."""

    changed = Signal()  # which is chosen, or which are hidden

    def __init__(self, shelf: Shelf, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._shelf = shelf
        self.part: str | None = None
        self._names: list[str] = []
        self._hidden: set[tuple[str, str]] = set()  # by category
        self.tree = plain_list("Parts", columns=4)
        self.tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.tree.setMaximumHeight(_ROWS * (self.fontMetrics().height() + 6))
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(_ICON_WIDTH)
        header.setSectionResizeMode(NOTE, QHeaderView.ResizeMode.Stretch)
        for place, width in ((COLOUR, _ICON_WIDTH), (NAME, 100), (EYE, _ICON_WIDTH)):
            header.resizeSection(place, width)
        self.tree.currentItemChanged.connect(self._on_chosen)
        self.tree.clicked.connect(self._on_clicked)
        self.tree.doubleClicked.connect(lambda index: self.rename() if index.column() in (NAME, NOTE) else None)
        self.tree.itemChanged.connect(self._on_typed)
        new = tool_button(actions["new_part"], Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        fill(self, titled("Parts", self.tree, new, *(tool_button(actions[n]) for n in ("rename_part", "delete_part"))))
        shelf.changed.connect(self._refresh)

    @property
    def hidden(self) -> set[str]:
        entry = self._shelf.entry
        return {part for category, part in self._hidden if entry and category == entry.name}

    def add(self) -> None:
        if entry := self._shelf.entry:
            self.part = unused("part", entry.colours)
            self._shelf.change("New part", entry.with_part(self.part))
            self.rename()

    def rename(self) -> None:
        if item := self.tree.currentItem():
            self.tree.editItem(item, NAME)

    def delete(self) -> None:
        if self.part:
            self._shelf.rename_part(self.part, None)

    def _refresh(self) -> None:
        entry, shape = self._shelf.entry, self._shelf.shape
        self._names = list(entry.colours) if entry else []
        self.part = self.part if self.part in self._names else next(iter(self._names), None)
        self.tree.blockSignals(True)
        while self.tree.topLevelItemCount() > len(self._names):
            self.tree.takeTopLevelItem(len(self._names))
        for index, part in enumerate(self._names):
            assert entry is not None
            item = self.tree.topLevelItem(index) or QTreeWidgetItem(self.tree)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setIcon(COLOUR, swatch(QColor(*entry.colours[part])))
            item.setText(NAME, spoken(part))
            painted = part == WHOLE_SURFACE or (shape and part in shape.parts)
            met = ", ".join(map(spoken, entry.body_parts(part))) or "no pair" * (entry.name != PERSON)
            item.setText(NOTE, met if painted else "not painted here")
            item.setForeground(NOTE, SOFT_INK)
            item.setIcon(EYE, icon("eye-off-outline" if part in self.hidden else "eye-outline", SOFT_INK))
            item.setToolTip(NOTE, item.text(NOTE))
            for place, tip in ((COLOUR, "Recolour"), (NAME, "Double-click to rename"), (EYE, "Hide or show")):
                item.setToolTip(place, tip)
            if part == self.part and item is not self.tree.currentItem():
                self.tree.setCurrentItem(item)
        self.tree.blockSignals(False)
        self.changed.emit()

    def _on_chosen(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.part = self._names[self.tree.indexOfTopLevelItem(item)]
            self.changed.emit()

    def _on_clicked(self, index: QModelIndex) -> None:
        entry, part = self._shelf.entry, self._names[index.row()]
        assert entry is not None
        if index.column() == EYE:
            self._hidden ^= {(entry.name, part)}
            self._refresh()
        elif index.column() == COLOUR:
            dialog = QColorDialog(QColor(*entry.colours[part]), self)
            dialog.colorSelected.connect(partial(self._recolour, part))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _recolour(self, part: str, colour: QColor) -> None:
        if entry := self._shelf.entry:
            self._shelf.change(
                f"Recolour {spoken(part)}", entry.with_part(part, (colour.red(), colour.green(), colour.blue()))
            )

    def _on_typed(self, item: QTreeWidgetItem) -> None:
        def commit() -> None:
            if part in self._names and typed.strip() not in ("", spoken(part)):
                chosen, name = self.part, self._shelf.rename_part(part, typed)
                self.part = name if chosen == part else chosen
            self._refresh()

        part, typed = self._names[self.tree.indexOfTopLevelItem(item)], item.text(NAME)
        QTimer.singleShot(0, self, commit)  # once the row's editor has closed

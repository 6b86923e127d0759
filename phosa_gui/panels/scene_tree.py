"""Everything that was seen, fitted or not."""

from typing import Final, NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from phosa.model.appearance import Colour, colours
from phosa.model.observation import PERSON
from phosa.model.scene import Scene
from phosa_gui.document import Document
from phosa_gui.pacer import Pacer
from phosa_gui.panels.widgets import swatch
from phosa_gui.theme import SOFT_INK

_GROUPS: Final = ("People", "Objects", "Not reconstructed")
_PEOPLE, _OBJECTS, _OMITTED = _GROUPS


class _Row(NamedTuple):
    group: str
    id: str
    colour: Colour
    note: str
    tip: str = ""


class SceneTree(QTreeWidget):
    def __init__(self, document: Document) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(8)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setUniformRowHeights(True)
        self._document = document
        self._rows: list[_Row] = []
        self.items_by_id: dict[str, QTreeWidgetItem] = {}
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.itemSelectionChanged.connect(self._on_chosen)
        document.changed.connect(Pacer(self, self._refresh).request)
        document.selection_changed.connect(self._show_selection)

    def _refresh(self) -> None:
        rows = _rows(self._document.scene) if self._document.scene else []
        if rows == self._rows:
            return
        self._rows, self.items_by_id = rows, {}
        scroll = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            for group in _GROUPS:
                if members := [row for row in rows if row.group == group]:
                    self._add_group(group, members)
        self.expandAll()
        self._show_selection()
        self.verticalScrollBar().setValue(scroll)

    def _add_group(self, title: str, rows: list[_Row]) -> None:
        group = QTreeWidgetItem(self, [f"{title} ({len(rows)})"])
        group.setFlags(Qt.ItemFlag.ItemIsEnabled)
        group.setFirstColumnSpanned(True)
        group.setForeground(0, SOFT_INK)
        for row in rows:
            item = self.items_by_id[row.id] = QTreeWidgetItem(group, [row.id, row.note])
            item.setIcon(0, swatch(QColor(*row.colour)))
            item.setForeground(1, SOFT_INK)
            for column in (0, 1):
                item.setToolTip(column, row.tip)

    def _show_selection(self) -> None:
        with QSignalBlocker(self):
            self.clearSelection()
            if item := self.items_by_id.get(self._document.selection or ""):
                self.setCurrentItem(item)

    def _on_chosen(self) -> None:
        self._document.select(next((item.text(0) for item in self.selectedItems()), None))


def _rows(scene: Scene) -> list[_Row]:
    notes = {each.id: "" if each.is_person else each.shape.name for each in scene.instances}
    omissions = {occluder.observation.id: occluder.omission for occluder in scene.occluders}
    colour, rows = colours(scene), []
    for each in sorted(scene.observations, key=lambda each: (each.category, len(each.id), each.id)):
        if omission := omissions.get(each.id):
            tip = f"{omission.reason.capitalize()}. {omission.remedy}"
            rows.append(_Row(_OMITTED, each.id, colour[each.id], omission.reason, tip))
        else:
            group = _PEOPLE if each.category == PERSON else _OBJECTS
            rows.append(_Row(group, each.id, colour[each.id], notes.get(each.id, "not fitted yet")))
    return rows

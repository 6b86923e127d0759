"""Everything that was seen, fitted or not."""

import html
from collections.abc import Mapping
from functools import partial
from typing import Final, NamedTuple

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QContextMenuEvent, QIcon, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from phosa.model.appearance import Colour, colours
from phosa.model.category import Category
from phosa.model.observation import PERSON
from phosa.model.scene import Omission, Scene
from phosa_gui.document import Document
from phosa_gui.inspecting.flags import DOUBTFUL, Flag, flags
from phosa_gui.inspecting.notes import WARNING_INK
from phosa_gui.inspecting.remedies import REMEDIES
from phosa_gui.inspecting.selection import Selection, held
from phosa_gui.pacer import Pacer
from phosa_gui.panels.widgets import swatch
from phosa_gui.theme import SOFT_INK, icon
from phosa_gui.wording import spoken

_GROUPS: Final = ("People", "Objects", "Not reconstructed")
_PEOPLE, _OBJECTS, _OMITTED = _GROUPS
# The columns. What was not reconstructed has its remedy in place of a lock.
NAME, NOTE, CONFIDENCE, LOCK, EYE = range(5)
HELD: Final = CONFIDENCE  # its pencil shares that column, which leaves the notes their room
_BUTTON_WIDTH: Final = 22
_BRIEFLY: Final = {
    Omission.NO_MESH: "no mesh",
    Omission.CROWD: "a crowd",
    Omission.TOO_SMALL: "too small",
    Omission.NO_LANDMARKS: "no body seen",
    Omission.NO_FIT: "no pose fits",
}


class _Row(NamedTuple):
    group: str
    colour: Colour
    hidden: bool
    note: str = "not fitted yet"
    flags: tuple[Flag, ...] = ()
    confidence: float | None = None
    held: str = ""
    locked: bool | None = None  # None if it has no mesh to lock
    omission: Omission | None = None


class SceneTree(QTreeWidget):
    refreshed = Signal()

    def __init__(self, document: Document, selection: Selection, actions: Mapping[str, QAction], menu: QMenu) -> None:
        super().__init__(columnCount=5)
        self.setHeaderHidden(True)
        self.setIndentation(4)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIconSize(QSize(15, 15))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document, self._selection, self._actions, self._menu = document, selection, actions, menu
        self._rows: dict[str, _Row] = {}
        self.items_by_id: dict[str, QTreeWidgetItem] = {}
        header = self.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(_BUTTON_WIDTH)
        header.setDefaultSectionSize(_BUTTON_WIDTH)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(CONFIDENCE, QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(NOTE, QHeaderView.ResizeMode.Stretch)
        self.itemSelectionChanged.connect(self._on_chosen)
        document.changed.connect(Pacer(self, self._refresh).request)
        document.version_changed.connect(self._refresh)
        document.selection_changed.connect(self._show_selection)

    @property
    def flagged(self) -> list[str]:
        return [name for name, row in self._rows.items() if row.flags]

    def select_next_flagged(self) -> None:
        if names := self.flagged:
            after = names.index(self._document.selection) + 1 if self._document.selection in names else 0
            self._document.select(names[after % len(names)])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._press_button(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._press_button(event) and self._document.selection:
            self._actions["frame"].trigger()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # or the slip of a hand on a row's button would select the row
            super().mouseMoveEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._menu.popup(event.globalPos())

    def _press_button(self, event: QMouseEvent) -> bool:
        """An eye or a lock is switched without selecting its row."""
        item, column = self.itemAt(event.position().toPoint()), self.columnAt(round(event.position().x()))
        if (
            event.button() != Qt.MouseButton.LeftButton
            or not item
            or not (row := self._rows.get(name := item.text(NAME)))
        ):
            return False
        if column == EYE:
            self._selection.toggle_hidden(name)
        elif column == LOCK and row.locked is not None:
            self._selection.toggle_locked(name)
        elif column == LOCK and row.omission in REMEDIES:
            self._document.select(name)
            self._actions[REMEDIES[row.omission].action].trigger()
        else:
            return False
        return True

    def _refresh(self) -> None:
        scene, before = self._document.scene, self._rows
        self._rows = _rows(scene, self._document.categories) if scene else {}
        if _outline(self._rows) != _outline(before):
            self._rebuild()
            before = {}
        for name, row in self._rows.items():
            if row != before.get(name):
                _fill(self.items_by_id[name], row)
        self.refreshed.emit()

    def _rebuild(self) -> None:
        scroll, self.items_by_id = self.verticalScrollBar().value(), {}
        with QSignalBlocker(self):
            self.clear()
            for title in _GROUPS:
                if members := [name for name, row in self._rows.items() if row.group == title]:
                    group = QTreeWidgetItem(self, [f"{title} ({len(members)})"])
                    group.setFlags(Qt.ItemFlag.ItemIsEnabled)
                    group.setFirstColumnSpanned(True)
                    group.setForeground(NAME, SOFT_INK)
                    self.items_by_id |= {name: QTreeWidgetItem(group, [name]) for name in members}
        self.expandAll()
        self._show_selection()
        self.verticalScrollBar().setValue(scroll)

    def _show_selection(self) -> None:
        with QSignalBlocker(self):
            self.clearSelection()
            if item := self.items_by_id.get(self._document.selection or ""):
                self.setCurrentItem(item)

    def _on_chosen(self) -> None:
        self._document.select(next((item.text(NAME) for item in self.selectedItems()), None))


def _outline(rows: Mapping[str, _Row]) -> list[tuple[str, str]]:
    return [(name, row.group) for name, row in rows.items()]


def _fill(item: QTreeWidgetItem, row: _Row) -> None:
    def put(column: int, picture: QIcon | None, *lines: str) -> None:
        item.setIcon(column, picture or QIcon())
        item.setToolTip(column, "".join(f"<div>{html.escape(line)}</div>" for line in lines))

    faint = partial(icon, colour=SOFT_INK)
    tips = [each.reason for each in row.flags]
    if row.omission:
        tips = [f"{row.omission.reason.capitalize()}.", row.omission.remedy]
    put(NAME, swatch(QColor(*row.colour, 70 if row.hidden else 255)), *tips)
    item.setData(NAME, Qt.ItemDataRole.ForegroundRole, SOFT_INK if row.hidden else None)
    put(NOTE, icon("alert", WARNING_INK) if row.flags else None, *tips)
    item.setSizeHint(EYE, QSize(_BUTTON_WIDTH, _BUTTON_WIDTH - 2))
    item.setText(NOTE, row.flags[0].brief if row.flags else row.note)
    item.setForeground(NOTE, SOFT_INK)
    rated = ["How confident the fit is of it"] * (row.confidence is not None)
    put(HELD, *((icon("pencil"), f"Set by you: {row.held}") if row.held else (None,)), *rated)
    item.setText(CONFIDENCE, "" if row.confidence is None else f"{row.confidence:.0%}")
    item.setTextAlignment(CONFIDENCE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    item.setForeground(
        CONFIDENCE, WARNING_INK if row.confidence is not None and row.confidence < DOUBTFUL else SOFT_INK
    )
    if row.omission in REMEDIES:
        put(LOCK, faint("wrench-outline"), REMEDIES[row.omission].title)
    elif row.locked is None:
        put(LOCK, None)
    else:
        put(LOCK, *((icon("lock"), "Unlock") if row.locked else (faint("lock-open-variant-outline"), "Lock")))
    put(EYE, *((icon("eye-off-outline"), "Show") if row.hidden else (faint("eye-outline"), "Hide")))


def _rows(scene: Scene, categories: Mapping[str, Category]) -> dict[str, _Row]:
    colour = colours(scene)
    rows = {
        each.id: _Row(_PEOPLE if each.category == PERSON else _OBJECTS, colour[each.id], each.id in scene.hidden)
        for each in sorted(scene.observations, key=lambda each: (each.category, len(each.id), each.id))
    }
    for each in scene.instances:
        rows[each.id] = rows[each.id]._replace(
            note="" if each.is_person else spoken(each.shape.name),
            flags=tuple(flags(each, scene, categories)),
            confidence=None if each.id in scene.todo else scene.confidences.get(each.id),
            held=held(each.holds),
            locked=each.holds.locked,
        )
    for name, omission in ((each.observation.id, each.omission) for each in scene.occluders):
        rows[name] = rows[name]._replace(
            group=_OMITTED, note=_BRIEFLY.get(omission, omission.reason), omission=omission
        )
    return rows

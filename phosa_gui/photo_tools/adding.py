"""Adds a person or thing that was missed: click or box it, refine the outline, and name its category."""

from functools import partial
from typing import TYPE_CHECKING, Final

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QGridLayout, QPushButton, QWidget

from phosa.model.edits import Add, Delete, Edit
from phosa.model.mask import Box, Mask
from phosa.model.observation import PERSON
from phosa_gui.document import SELECT, Document
from phosa_gui.panels.widgets import label, row
from phosa_gui.photo_tools import masking
from phosa_gui.photo_tools.masking import Prompts
from phosa_gui.photo_tools.outliner import Outliner
from phosa_gui.photo_tools.tool import Tool
from phosa_gui.viewport import marks
from phosa_gui.wording import literal

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView

OTHER: Final = "other"
_COLOUR: Final = (60, 220, 255)
_COLUMNS: Final = 5


class Adding(Tool):
    name = "add"
    hint = "Click or box what was missed. Further clicks include, right clicks exclude. Shift+drag pans."

    def __init__(self, view: "PhotoView", document: Document, outliner: Outliner) -> None:
        super().__init__(view, document)
        self._outliner = outliner
        self._prompts = Prompts()
        self._pressed: tuple[QPointF, bool] | None = None  # where, and whether to exclude
        self.proposal: Mask | None = None
        self._twin: str | None = None
        self.status, self._choices = label(), QWidget(styleSheet="QPushButton { padding: 4px 6px; }")
        self._grid = QGridLayout(self._choices)
        self._grid.setSpacing(3)
        self._grid.setContentsMargins(4, 0, 4, 4)
        self.buttons: dict[str, QPushButton] = {}
        self.furnish(row(self.status, margins=(6, 4)), self._choices)
        outliner.changed.connect(self.refresh)

    def enter(self) -> None:
        library = self.document.library
        names = list(dict.fromkeys((PERSON, *sorted(library.categories, key=library.is_built_in), OTHER)))
        if names != list(self.buttons):
            for button in self.buttons.values():
                button.hide()
                button.deleteLater()
            self.buttons = {name: QPushButton(literal(name.capitalize())) for name in names}
            for index, (name, button) in enumerate(self.buttons.items()):
                self._grid.addWidget(button, *divmod(index, _COLUMNS))
                button.clicked.connect(partial(self._add, name))
        self.buttons[OTHER].setToolTip("Something with no mesh, which only hides what is behind it")
        self._outliner.prepare()
        super().enter()

    def begin(self, position: QPointF, negative: bool) -> bool:
        if negative and self._prompts == Prompts():
            return False
        self._pressed = position, negative
        return True

    def end(self, position: QPointF) -> None:
        if self._pressed is None:  # an earlier click has failed meanwhile
            return
        (start, negative), boxing, self._pressed = self._pressed, self._boxing(), None
        prompts, point_px = self._prompts, self.to_photo(start)
        if boxing:
            self._ask(Prompts(Box.around(np.array([point_px, self.to_photo(position)]))))
        elif negative:
            self._ask(prompts._replace(exclude_px=(*prompts.exclude_px, point_px)))
        elif self.view.shows(start):
            self._ask(prompts._replace(include_px=(*prompts.include_px, point_px)))

    def drop(self) -> bool:
        in_hand = self._prompts != Prompts()
        self._prompts, self._pressed, self.proposal, self._twin = Prompts(), None, None, None
        return in_hand

    def fill_tray(self) -> bool:
        busy = self._outliner.status
        self.cursor = Qt.CursorShape.BusyCursor if busy else Qt.CursorShape.CrossCursor
        if self.proposal:
            idle = (
                f"What is it? It will replace {self._twin}."
                if self._twin
                else "What is it? Or click to refine it; Esc starts again."
            )
        else:
            idle = "Nothing was found there. Try a box around it." if self._prompts != Prompts() else ""
        self.status.setText(busy or idle)
        self._choices.setVisible(self.proposal is not None)
        self._choices.setEnabled(not busy)
        return bool(busy or idle)

    def work_px(self) -> QRectF:
        return QRectF(*self.proposal.box) if self.proposal else QRectF()

    def paint(self, painter: QPainter) -> None:
        to_widget = self.view.to_widget
        if self.proposal:
            marks.paint_mask(painter, to_widget, self.proposal, _COLOUR, fill=0.5, bold=True)
        if self._pressed and self.pointer and self._boxing():
            marks.paint_box(painter, QRectF(self._pressed[0], self.pointer).normalized())
        elif self._prompts.box:
            marks.paint_box(painter, to_widget.mapRect(QRectF(*self._prompts.box)))
        for points_px, include in ((self._prompts.include_px, True), (self._prompts.exclude_px, False)):
            for point_px in points_px:
                marks.paint_sign(painter, to_widget.map(QPointF(*point_px)), include)

    def _boxing(self) -> bool:
        if not (self._pressed and self.pointer) or self._pressed[1]:
            return False
        return (self.pointer - self._pressed[0]).manhattanLength() >= QApplication.startDragDistance()

    def _ask(self, prompts: Prompts) -> None:
        first = self._prompts == Prompts() and not prompts.box
        self._prompts = prompts
        self._outliner.outline(prompts, partial(self._propose, prompts, first), self.cancel)

    def _propose(self, prompts: Prompts, first_click: bool, mask: Mask | None) -> None:
        if prompts is not self._prompts:  # overtaken by another click, or dropped
            return
        if mask and first_click and (known := masking.swallowed_points(self.scene, mask, prompts.include_px[0])):
            self._ask(prompts._replace(exclude_px=known))
        else:
            twin = masking.twin_of(self.scene, mask) if mask else None
            self.proposal, self._twin = mask, twin.id if twin else None

    def _add(self, category: str, _checked: bool = False) -> None:
        assert self.proposal is not None
        twin = masking.twin_of(self.scene, self.proposal)
        edits: list[Edit] = [*masking.yielding(self.scene, self.proposal, but=twin.id if twin else None)]
        edits += [Delete(twin.id)] if twin else []
        if self.document.edit(*edits, Add(category, self.proposal), label=f"Add {category}"):
            added = next(each for each in self.scene.observations if each.mask is self.proposal)
            self.document.select(added.id)
            self.document.choose_tool(SELECT)

"""Mends the selection's mask by clicks, which the segmenter interprets."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from phosa.model.mask import Mask, Pixel
from phosa_gui.document import Document
from phosa_gui.panels.widgets import label, row
from phosa_gui.photo_tools import masking
from phosa_gui.photo_tools.mending import CHOOSE, Mending
from phosa_gui.photo_tools.outliner import Outliner
from phosa_gui.viewport import marks

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView


@dataclass(eq=False)
class _Click:
    name: str
    point_px: Pixel
    include: bool


class Clicking(Mending):
    name = "fix_mask"
    hint = "Click outside the mask to include that part, or inside to exclude it. Ctrl+click selects another."

    def __init__(self, view: "PhotoView", document: Document, outliner: Outliner) -> None:
        super().__init__(view, document)
        self._outliner = outliner
        self._waiting: list[_Click] = []
        self._pressed, self._dragged, self._negative, self._failure = QPointF(), False, False, ""
        self.status = label()
        self.furnish(row(self.status, margins=(6, 4)))
        outliner.changed.connect(self.refresh)

    def enter(self) -> None:
        self._outliner.prepare()
        super().enter()

    def begin(self, position: QPointF, negative: bool) -> bool:
        self._pressed, self._dragged, self._negative, self._failure = position, False, negative, ""
        return self.selected is not None

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self._dragged |= (position - self._pressed).manhattanLength() >= QApplication.startDragDistance()
        if self._dragged:
            self.view.pan(position - self._pressed)
            self._pressed = position
        super().move(position, modifiers)

    def end(self, position: QPointF) -> None:
        if (seen := self.selected) and not self._dragged and self.view.shows(position):
            point_px = self.to_photo(position)
            click = _Click(seen.id, point_px, include=not seen.mask.contains(np.array(point_px)))
            if not (click.include and self._negative):
                self._waiting.append(click)
                prompts = masking.prompts_to_fix(self.scene.camera, seen.mask, point_px, click.include)
                self._outliner.outline(prompts, partial(self._apply, click), self.cancel)

    def drop(self) -> bool:
        waiting, self._waiting, self._failure = self._waiting, [], ""
        return bool(waiting)

    def fill_tray(self) -> bool:
        busy = self._outliner.status
        self.cursor = Qt.CursorShape.BusyCursor if busy else Qt.CursorShape.CrossCursor
        self.status.setText(busy or self._failure if self.selected else CHOOSE)
        return bool(self.status.text())

    def paint(self, painter: QPainter) -> None:
        self.paint_selected(painter)
        for click in self._waiting:
            marks.paint_sign(painter, self.view.to_widget.map(QPointF(*click.point_px)), click.include)
        if self.pointer and (seen := self.selected):
            inside = seen.mask.contains(np.array(self.to_photo(self.pointer)))
            marks.paint_sign(painter, self.pointer + QPointF(14, 14), not inside)

    def _apply(self, click: _Click, answer: Mask | None) -> None:
        if click not in self._waiting:
            return
        self._waiting.remove(click)
        if all(each.id != click.name for each in self.scene.observations):
            return
        if answer and (piece := masking.piece_at(self.scene, click.name, answer, click.point_px, click.include)):
            self.commit(click.name, piece, click.include, "Include in mask" if click.include else "Exclude from mask")
        else:
            self._failure = "No edge was found there. Use the brush (B)."

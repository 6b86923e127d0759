"""Mends the selection's mask with a brush."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform, QWheelEvent
from PySide6.QtWidgets import QToolButton

from phosa.model import appearance
from phosa.model.mask import Box, Mask
from phosa_gui.document import Document
from phosa_gui.panels.widgets import Slider, label, row
from phosa_gui.photo_tools.grid import Grid
from phosa_gui.photo_tools.mending import CHOOSE, FILL, Mending
from phosa_gui.theme import icon
from phosa_gui.viewport import marks

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView

_WIDTHS: Final = (2, 160)  # of the brush, on screen, so that zooming in makes it finer
_GROWTH_PER_NOTCH: Final = 1.2


@dataclass
class _Stroke:
    points_px: QPolygonF
    width_px: float
    erases: bool

    def paint(self, painter: QPainter, to_device: QTransform, colour: QColor) -> None:
        round_ends = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
        painter.setPen(QPen(colour, self.width_px * to_device.m11(), *round_ends))
        points = to_device.map(self.points_px)
        painter.drawPoint(points.first())  # a line of no length has no caps
        painter.drawPolyline(points)

    def mask(self, grid: Grid) -> Mask | None:
        image = QImage(grid.columns, grid.rows, QImage.Format.Format_Grayscale8)
        image.fill(0)
        to_cells = QTransform.fromScale(1 / grid.cell_px, 1 / grid.cell_px).translate(-grid.window.x, -grid.window.y)
        with QPainter(image) as painter:
            self.paint(painter, to_cells, QColor("white"))
        return grid.mask(np.array(image.constBits()).reshape(grid.rows, -1)[:, : grid.columns] > 0)


class Brush(Mending):
    name = "brush"
    hint = (
        "Drag to paint, right-drag to erase. Shift+wheel, - and = size the brush. Ctrl+click selects. Shift+drag pans."
    )

    def __init__(self, view: "PhotoView", document: Document) -> None:
        super().__init__(view, document)
        self._stroke: _Stroke | None = None
        self.size = Slider("The brush's size on screen  (Shift+wheel, or - and =)")
        self.size.setRange(*_WIDTHS)
        self.size.setValue(24)
        self.size.setFixedWidth(110)
        self.size.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.size.valueChanged.connect(lambda: view.update())
        self.erase = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.erase.setCheckable(True)
        self.erase.setIcon(icon("eraser"))
        self.erase.setText("Erase")
        self.erase.setToolTip("Erase with the left button, and paint with the right")
        self.erase.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.status = label(CHOOSE)
        self._options = row(label("Size", "muted"), self.size, self.erase, margins=(0, 0), spacing=8)
        self.furnish(row(self.status, self._options, margins=(6, 3)))
        view.installEventFilter(self)

    def grow(self, notches: float) -> None:
        width = self.size.value()
        self.size.setValue(width + round(np.sign(notches) * max(1, abs(width * (_GROWTH_PER_NOTCH**notches - 1)))))

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent) and self.active and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.grow((event.angleDelta().x() + event.angleDelta().y()) / 120)  # macOS turns it sideways
            return True
        return False

    def begin(self, position: QPointF, negative: bool) -> bool:
        if self.selected:
            width_px = max(self.size.value() / self.view.to_widget.m11(), 1.0)
            start = QPolygonF([self.view.to_widget.inverted()[0].map(position)])
            self._stroke = _Stroke(start, width_px, negative != self.erase.isChecked())
        return self._stroke is not None

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self._stroke:
            self._stroke.points_px.append(self.view.to_widget.inverted()[0].map(position))
        super().move(position, modifiers)

    def end(self, position: QPointF) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke and (seen := self.selected):
            span = stroke.points_px.boundingRect()
            reach = Box(span.x(), span.y(), span.width(), span.height()).grown(stroke.width_px)
            if piece := stroke.mask(Grid.over(self.scene.camera, reach, seen.mask.box)):
                self.commit(seen.id, piece, not stroke.erases, "Erase from mask" if stroke.erases else "Paint mask")

    def drop(self) -> bool:
        stroke, self._stroke = self._stroke, None
        return stroke is not None

    def fill_tray(self) -> bool:
        self.status.setVisible(self.selected is None)
        self._options.setVisible(self.selected is not None)
        self.cursor = Qt.CursorShape.CrossCursor if self.selected else Qt.CursorShape.ArrowCursor
        return True

    def paint(self, painter: QPainter) -> None:
        if not (seen := self.selected):
            return
        if self._stroke:
            painter.setOpacity(FILL)
            painter.drawImage(0, 0, self._preview(self._stroke, QColor(*appearance.colours(self.scene)[seen.id])))
            painter.setOpacity(1.0)
        else:
            self.paint_selected(painter)
        if self.pointer:
            marks.paint_ring(painter, self.pointer, self.size.value() / 2)

    def _preview(self, stroke: _Stroke, colour: QColor) -> QImage:
        """Made at the screen's size, so that the photo's does not matter."""
        ratio = self.view.devicePixelRatioF()
        image = QImage(self.view.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setClipRect(self.view.to_widget.mapRect(self.view.photo_px))
            self.paint_selected(painter, fill=1.0)
            if stroke.erases:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
            stroke.paint(painter, self.view.to_widget, colour)
        return image

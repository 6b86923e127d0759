"""Two tools that mend the selection's mask: clicks that the segmenter interprets, and a brush."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Final

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolButton

from phosa.model import appearance
from phosa.model.edits import SetMask
from phosa.model.mask import Box, Mask, Pixel
from phosa_gui.document import Document
from phosa_gui.panels.widgets import Slider, label, row
from phosa_gui.photo_tools import masking
from phosa_gui.photo_tools.grid import Grid
from phosa_gui.photo_tools.outliner import Outliner
from phosa_gui.photo_tools.tool import Tool
from phosa_gui.theme import icon
from phosa_gui.viewport import marks

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView

_CHOOSE: Final = "Click the person or thing whose mask is wrong."
_FILL: Final = 0.55
_WIDTHS: Final = (2, 160)  # of the brush, on screen, so that zooming in makes it finer
_GROWTH_PER_NOTCH: Final = 1.2


class _Mending(Tool):
    def painted_id(self) -> str | None:
        return self.document.selection

    def paint_selected(self, painter: QPainter, fill: float = _FILL) -> None:
        if seen := self.selected:
            colour = appearance.colours(self.scene)[seen.id]
            marks.paint_mask(painter, self.view.to_widget, seen.mask, colour, fill, bold=True)

    def commit(self, name: str, piece: Mask, include: bool, label: str) -> None:
        scene, mask = self.scene, self.scene.observation(name).mask
        if masking.share_in(scene.camera, piece, mask) == include:  # it would change nothing
            return
        if mended := (masking.joined if include else masking.without)(scene.camera, mask, piece):
            others = masking.yielding(scene, piece, but=name) if include else ()
            self.document.edit(SetMask(name, mended), *others, label=label)
        else:
            self.document.refused.emit(f"That would erase all of {name}. To remove it, press Delete.")


@dataclass(eq=False)
class _Click:
    name: str
    point_px: Pixel
    include: bool


class Clicking(_Mending):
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
        self.status.setText(busy or self._failure if self.selected else _CHOOSE)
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


class Brush(_Mending):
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
        self.status = label(_CHOOSE)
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
            painter.setOpacity(_FILL)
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

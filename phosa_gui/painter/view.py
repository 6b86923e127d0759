"""The painter's 3D view: where it looks from, and what the mouse does there."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Final

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from phosa_gui.pacer import Refiner
from phosa_gui.painter.easel import Easel
from phosa_gui.painter.hand import Hand
from phosa_gui.painter.overlay import Overlay
from phosa_gui.painter.strokes import touch_at
from phosa_gui.theme import Theme
from phosa_gui.viewport import navigation
from phosa_gui.viewport.lens import Lens, pixel
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.viewpoint import Viewpoint

if TYPE_CHECKING:
    from phosa_gui.painter.renderer import Renderer

_OVERVIEW_LIFT_RAD: Final = math.radians(10)  # above the 3D view's, since most parts face up


class PaintView(QWidget):
    preset_changed = Signal()
    brush_grown = Signal(float)  # by notches of the wheel

    def __init__(self, easel: Easel, theme: Theme) -> None:
        super().__init__()
        self._easel, self._theme = easel, theme
        self.renderer: Renderer | None = None
        self._pointer: Pointer | None = None
        self.overlay = Overlay(self, easel, theme)
        self.preset: str | None = "overview"  # None once the user has moved the view
        self.viewpoint = Viewpoint.preset("overview")
        self._moving = False
        self._hand = Hand(self, easel)
        self._refiner = Refiner(self, self._draw)
        easel.replaced.connect(self._on_replaced)
        easel.changed.connect(self._redraw)
        theme.changed.connect(self._redraw)

    @property
    def lens(self) -> Lens:
        """From the shape's own frame."""
        return Lens(self.viewpoint, np.eye(4), QRectF(self.rect()))

    def close_canvas(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None

    def look_from(self, preset: str) -> None:
        lift_rad = _OVERVIEW_LIFT_RAD if preset == "overview" else 0.0
        self._move_to(self._framed(Viewpoint.preset(preset).orbited(0.0, lift_rad)), preset)

    def look_from_opposite(self) -> None:
        self._move_to(self.viewpoint.orbited(math.pi, -2 * math.asin(np.clip(self.viewpoint.axes[1, 2], -1, 1))))

    def frame(self) -> None:
        self._move_to(self._framed(self.viewpoint), self.preset)

    def show_stroke(self) -> None:
        self._moving = False
        self._refiner.respond()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Escape is the stroke's, whatever the window's own commands make of it.
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._easel.stroke and self._pointer:
            if event.type() == QEvent.Type.KeyPress:
                self._pointer.cancel()
            event.accept()
            return True
        shift = Qt.KeyboardModifier.ShiftModifier
        if isinstance(event, QWheelEvent) and shift in event.modifiers() and watched.parent() is self:
            self.brush_grown.emit((event.angleDelta().x() + event.angleDelta().y()) / 120)  # macOS turns it sideways
            return True
        return False

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.overlay.setGeometry(self.rect())
        if self.renderer:
            self.renderer.canvas.setGeometry(self.rect())
        self._move_to(self._framed(self.viewpoint) if self.preset else self.viewpoint, self.preset)

    def leaveEvent(self, _: QEvent) -> None:
        self.overlay.point_at(None)

    def _on_replaced(self) -> None:
        if not self.renderer:
            self._attach()
        self.look_from(self.preset or "overview")

    def _attach(self) -> None:
        from phosa_gui.painter.renderer import Renderer

        self.renderer = Renderer(self)
        canvas = self.renderer.canvas
        canvas.setGeometry(self.rect())
        canvas.setCursor(Qt.CursorShape.CrossCursor)
        canvas.lower()
        canvas.show()
        self._pointer = pointer = Pointer(canvas)
        pointer.handler = self._hand
        pointer.double_clicked.connect(self.frame)
        pointer.dragged.connect(self._drag)
        pointer.zoomed.connect(self._zoom)
        canvas.installEventFilter(self)  # the last one installed is asked first

    def _framed(self, viewpoint: Viewpoint) -> Viewpoint:
        subject = self._easel.subject
        return (
            viewpoint.framing(subject.surface.points_m, self.width() / max(self.height(), 1)) if subject else viewpoint
        )

    def _move_to(self, viewpoint: Viewpoint, preset: str | None = None) -> None:
        self.viewpoint, self.preset, self._moving = viewpoint, preset, True
        self.preset_changed.emit()
        self._redraw()

    def _drag(self, shift: QPointF, _plain: bool) -> None:
        self.overlay.point_at(None)
        if self._hand.pans:
            self._move_to(navigation.panned(self.viewpoint, shift, self.lens.rect))
        else:
            self._move_to(navigation.orbited(self.viewpoint, shift))

    def _zoom(self, factor: float, position: QPointF) -> None:
        """Towards the surface under the pointer, which it then never passes through."""
        view, subject = self.viewpoint, self._easel.subject
        if factor > 1 and subject and (touch := touch_at(subject.surface, self.lens, pixel(position))):
            depth_m = float(self.lens.depth_m(touch.point_m))
            view = replace(view, target_m=view.eye_m - depth_m * view.axes[:, 2], distance_m=depth_m)
        self._move_to(navigation.zoomed(view, factor, position, self.lens.rect))

    def _redraw(self) -> None:
        self.overlay.look_through(self.lens)
        self._refiner.respond()

    def _draw(self, at_rest: bool) -> None:
        if at_rest and not self._moving:
            return
        self._moving &= not at_rest
        if self.renderer and (subject := self._easel.subject):
            self.renderer.draw(subject, self._easel.layers(), self.viewpoint, self._theme.colours, self._moving)

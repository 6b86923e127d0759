"""Turns the pointer's presses and drags into strokes, and leaves the rest to move the view."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt

from phosa_gui.painter.easel import Easel
from phosa_gui.painter.marking import KEYPOINT, REACH_PX, keypoint_at
from phosa_gui.painter.strokes import graze, touch_at
from phosa_gui.viewport.lens import Pixel, pixel

if TYPE_CHECKING:
    from phosa_gui.painter.view import PaintView

_Key = Qt.KeyboardModifier


class Hand:
    def __init__(self, view: "PaintView", easel: Easel) -> None:
        self._view, self._easel = view, easel
        self.pans = False  # what a drag that it did not take should do; otherwise it orbits

    def press(self, position: QPointF, modifiers: Qt.KeyboardModifier, button: Qt.MouseButton) -> bool:
        self.pans = button == Qt.MouseButton.MiddleButton or _Key.ShiftModifier in modifiers
        navigates = self.pans or button != Qt.MouseButton.LeftButton or _Key.AltModifier in modifiers
        if navigates or self._easel.obstacle or not self._can_start(pixel(position)):
            return False
        self._view.window().installEventFilter(self._view)  # for Escape: after a press, no widget has the focus
        self._easel.begin(inverted=_Key.ControlModifier in modifiers)
        self.move(position, modifiers)
        return True

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.hover(position, modifiers)
        if stroke := self._easel.stroke:
            stroke.reach(self._view.lens, pixel(position))
            self._view.show_stroke()

    def release(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.move(position, modifiers)
        if stroke := self._easel.stroke:
            stroke.finish(self._view.lens)
            self._easel.commit()

    def hover(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self._view.overlay.point_at(pixel(position), inverted=_Key.ControlModifier in modifiers)

    def cancel(self) -> bool:
        return self._easel.drop()

    def _can_start(self, at_px: Pixel) -> bool:
        """A drag that starts well off the mesh turns the view instead, unless it is a lasso's."""
        subject, kit, lens = self._easel.subject, self._easel.kit, self._view.lens
        assert subject
        if kit.tool == KEYPOINT and (shape := self._easel.shape):
            surface = subject.surface
            return bool(keypoint_at(shape.keypoints, surface, lens, at_px) or graze(surface, lens, at_px, REACH_PX))
        if kit.tool == "brush":
            return graze(subject.surface, lens, at_px, kit.radius_px) is not None
        return kit.tool == "lasso" or touch_at(subject.surface, lens, at_px) is not None

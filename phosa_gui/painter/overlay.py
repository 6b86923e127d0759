"""The sheet over the painter's view, with the cursor, the lasso and the axes. Repainting it renders no mesh."""

from typing import Final

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from phosa_gui.painter.easel import Easel
from phosa_gui.painter.marking import KEYPOINT, Marking, paint_keypoints
from phosa_gui.painter.strokes import Lasso, touch_at
from phosa_gui.scene_tools.handles import CIRCLE, circle_px
from phosa_gui.scene_tools.ink import AXIS_COLOURS, PLAIN_COLOUR, Ink, length_text
from phosa_gui.theme import Theme
from phosa_gui.viewport.lens import Lens, Pixel

_AXIS_NAMES: Final = ("Left", "Up", "Forward")
_AXIS_PX: Final = 28
_AXES_MARGINS_PX: Final = (92, 56)
_ICONS: Final = {"fill": "format-color-fill", "piece": "puzzle", "lasso": "lasso"}


class Overlay(QWidget):
    def __init__(self, view: QWidget, easel: Easel, theme: Theme) -> None:
        super().__init__(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._easel, self._theme = easel, theme
        self._lens: Lens | None = None
        self._at_px: Pixel | None = None
        self._inverted = False

    def look_through(self, lens: Lens) -> None:
        self._lens = lens
        self.update()

    def point_at(self, at_px: Pixel | None, inverted: bool = False) -> None:
        self._at_px, self._inverted = at_px, inverted
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            ink, lens = Ink(painter, QRectF(self.rect()), self._theme.colours), self._lens
            if not self._easel.subject:
                painter.fillRect(self.rect(), QColor(ink.colours.canvas))
            elif lens:
                self._paint_axes(ink, lens)
            if obstacle := self._easel.obstacle:
                ink.tag(np.zeros(2), obstacle)
            elif lens:
                self._paint_keypoints(ink, lens)
                if self._at_px is not None:
                    self._paint_cursor(ink, lens, self._at_px)

    def _paint_keypoints(self, ink: Ink, lens: Lens) -> None:
        easel = self._easel
        shape = easel.stroke.shape if isinstance(easel.stroke, Marking) else easel.shape
        if easel.kit.tool == KEYPOINT and easel.subject and shape and shape.keypoints:
            paint_keypoints(ink, shape.keypoints, easel.subject.surface, lens, self._at_px)

    def _paint_axes(self, ink: Ink, lens: Lens) -> None:
        origin_px = np.array([_AXES_MARGINS_PX[0], self.height() - _AXES_MARGINS_PX[1]])
        for axis in np.argsort(-lens.axes[2]):  # the farthest first
            heading, colour = lens.axes[:2, axis], AXIS_COLOURS[axis]
            tip_px = origin_px + _AXIS_PX * heading
            if np.linalg.norm(heading) > 0.3:
                ink.line(np.array([origin_px, tip_px]), colour)
                ink.knob(tip_px, "arrow", colour, 4, heading)
            else:
                ink.knob(tip_px, "dot" if lens.axes[2, axis] < 0 else "ring", colour, 4)
            for along in (0.3, 0.65):
                ink.keep_clear(origin_px + along * _AXIS_PX * heading, 1)
        for axis in (2, 1, 0):
            ink.tag(origin_px + _AXIS_PX * lens.axes[:2, axis], _AXIS_NAMES[axis], gap=8, minor=True)

    def _paint_cursor(self, ink: Ink, lens: Lens, at_px: Pixel) -> None:
        easel, kit = self._easel, self._easel.kit
        assert easel.subject
        surface, erasing = easel.subject.surface, easel.erasing if easel.stroke else kit.erase != self._inverted
        colour = PLAIN_COLOUR if erasing else QColor(*easel.colour(easel.part)).lighter(125).name()
        if isinstance(easel.stroke, Lasso):
            ink.line(np.array(easel.stroke.path_px), colour, 1.5)
            ink.line(np.array([at_px, easel.stroke.path_px[0]]), colour, 1, dashed=True)
        if icon := "eraser" if erasing else _ICONS.get(kit.tool):
            ink.badge(at_px + 16, icon, ink.colours.text, 9)
        if kit.tool != "brush":
            return
        if not (touch := touch_at(surface, lens, at_px)):
            ink.line(circle_px(at_px, kit.radius_px), PLAIN_COLOUR, 1, dashed=True)
            return
        radius_m = kit.radius_px * lens.metres_per_px(touch.point_m)
        across = np.linalg.svd(surface.normal_near(touch, radius_m / 2, lens.eye_m)[None])[2][1:]
        ring_m = touch.point_m + radius_m * CIRCLE @ across
        ink.line(lens.project(ring_m), colour, 1.6)
        if kit.mirror:
            ink.line(lens.project(surface.reflect(ring_m)), colour, 1, dashed=True)
        if not easel.stroke:
            ink.tag(at_px, length_text(2 * radius_m), gap=max(kit.radius_px, 24) + 6, minor=True)

"""Lines, knobs and tags that can be read over any mesh, in either theme."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, Literal

import numpy as np
import qtawesome
from jaxtyping import Float
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from phosa_gui.theme import Colours
from phosa_gui.viewport.lens import Pixel

Line = Float[np.ndarray, "points 2"]
Knob = Literal["dot", "ring", "square", "diamond", "arrow"]

AXIS_COLOURS: Final = ("#ef4e5a", "#58bb3c", "#3f86f4")  # X, Y and Z, as in most 3D programs
DEPTH_COLOUR: Final = "#b56cf0"
HOT_COLOUR: Final = "#ffc21a"
PLAIN_COLOUR: Final = "#f4f5f7"
_HALO: Final = QColor(16, 18, 22, 130)
_OUTLINES: Final = {  # pointing along +x
    "square": 0.85 * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]),
    "diamond": 1.25 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]),
    "arrow": np.array([(1.4, 0), (-1, 0.9), (-1, -0.9)]),
}
_TAG_SCALE: Final = 0.85  # of the window's font


def length_text(length_m: float) -> str:
    return f"{100 * length_m:.1f} cm" if length_m < 0.9995 else f"{length_m:.2f} m"


class Ink:
    """Paints in one part of the view, and keeps its tags inside that and off each other."""

    def __init__(self, painter: QPainter, rect: QRectF, colours: Colours) -> None:
        self._painter, self.rect, self.colours = painter, rect, colours
        self._taken: list[QRectF] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(rect)

    @contextmanager
    def faded(self, opacity: float) -> Iterator[None]:
        self._painter.setOpacity(opacity)
        yield
        self._painter.setOpacity(1.0)

    def line(self, points_px: Line, colour: str, width: float = 2.0, dashed: bool = False) -> None:
        points = _polygon(points_px)
        self._painter.setPen(QPen(_HALO, width + 1.2, c=Qt.PenCapStyle.RoundCap))
        self._painter.drawPolyline(points)
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self._painter.setPen(QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap))
        self._painter.drawPolyline(points)

    def knob(self, at_px: Pixel, kind: Knob, colour: str, radius: float, heading: Pixel | None = None) -> None:
        painter = self._painter
        painter.setPen(QPen(_HALO, 1.2))
        painter.setBrush(QColor(colour))
        if kind == "dot":
            painter.drawEllipse(QPointF(*at_px), radius, radius)
        elif kind == "ring":
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (QPen(_HALO, 3.2), QPen(QColor(colour), 2)):
                painter.setPen(pen)
                painter.drawEllipse(QPointF(*at_px), radius, radius)
        else:
            x, y = (1, 0) if heading is None else heading / np.linalg.norm(heading)
            painter.drawPolygon(_polygon(at_px + radius * _OUTLINES[kind] @ np.array([(x, y), (-y, x)])))

    def badge(self, at_px: Pixel, icon: str, colour: str, radius: float = 8.0) -> None:
        """One of the Material Design icons, on a disc."""
        self.knob(at_px, "dot", colour, radius)
        box = self.keep_clear(at_px, 0.75 * radius)
        qtawesome.icon(f"mdi6.{icon}", color=self.colours.base).paint(self._painter, box.toRect())

    def keep_clear(self, at_px: Pixel, radius: float) -> QRectF:
        self._taken.append(box := QRectF(at_px[0] - radius, at_px[1] - radius, 2 * radius, 2 * radius))
        return box

    def tag(self, beside_px: Pixel, text: str, colour: str = "", gap: float = 10.0, minor: bool = False) -> None:
        """On the first side that has room. With none, a minor tag is left out."""
        painter = self._painter
        painter.save()
        if minor:
            font = painter.font()
            font.setPointSizeF(_TAG_SCALE * painter.fontInfo().pointSizeF())
            painter.setFont(font)
        margins = QMarginsF(4, 0, 4, 0) if minor else QMarginsF(7, 3, 7, 3)
        box = painter.boundingRect(QRectF(), Qt.AlignmentFlag.AlignLeft, text).marginsAdded(margins)
        reach = np.array([box.width(), box.height()]) / 2 + (gap, 2 if minor else gap)
        sides = ((1, 0), (-1, 0)) * minor + ((1, -1), (1, 1), (-1, -1), (-1, 1))
        places = [box.translated(QPointF(*beside_px + reach * side) - box.center()) for side in sides]
        free = [each for each in places if self.rect.contains(each) and not any(map(each.intersects, self._taken))]
        if free or not minor:
            box = free[0] if free else self._inside(places[0])
            self._taken.append(box)
            paper = QColor(self.colours.base)
            paper.setAlpha(215)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(paper)
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(colour or self.colours.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _inside(self, box: QRectF) -> QRectF:
        box.moveLeft(max(min(box.left(), self.rect.right() - box.width()), self.rect.left()))
        box.moveTop(max(min(box.top(), self.rect.bottom() - box.height()), self.rect.top()))
        return box


def _polygon(points_px: Line) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points_px.tolist()])

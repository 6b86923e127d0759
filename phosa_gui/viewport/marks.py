"""Painting what perception saw. `to_widget` maps the photo's pixels to the painter's."""

from collections.abc import Mapping
from typing import Final

import contourpy
import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from phosa.model.appearance import Colour
from phosa.model.mask import Mask
from phosa.model.observation import Observation
from phosa.model.value import kept_with_value
from phosa_gui.viewport.figures import Figure

DIMMED: Final = 0.35  # the opacity of a keypoint that is hidden
_OUTLINE_CELLS: Final = (100, 200, 400)  # a mask is thinned to suit its size on screen, to keep outlines quick
_SIDE_COLOURS: Final = {"left": QColor(70, 235, 120), "right": QColor(255, 115, 190)}
_SHADE: Final = QColor(0, 0, 0, 170)  # beside a light line, so that it shows on any photo


def paint_mask(
    painter: QPainter, to_widget: QTransform, mask: Mask, colour: Colour, fill: float, bold: bool = False
) -> None:
    span = mask.box.longer_side * to_widget.m11() * painter.device().devicePixelRatioF()
    cells = next((each for each in _OUTLINE_CELLS if each >= span), _OUTLINE_CELLS[-1])
    outline = to_widget.map(_outline(mask, cells))
    if bold:
        painter.strokePath(outline.translated(0.8, 0.8), QPen(_SHADE, 0))
    # Qt has a much faster path for pens of one device pixel.
    painter.setPen(QPen(QColor("white") if bold else QColor(*colour), 0))
    painter.setBrush(QColor(*colour, round(255 * fill)))
    painter.drawPath(outline)


def points_of(to_widget: QTransform, figure: Figure) -> dict[str, QPointF]:
    return {name: to_widget.map(QPointF(*point_px)) for name, point_px in figure.points_px.items()}


def dot_radius(span: float) -> float:
    """Smaller for a small figure, which its own dots would otherwise bury."""
    return float(np.clip(span / 60, 1.0, 3.5))


def paint_keypoints(painter: QPainter, to_widget: QTransform, figure: Figure, colour: Colour) -> None:
    points, opacity = points_of(to_widget, figure), painter.opacity()
    span = QPolygonF(list(points.values())).boundingRect()
    radius = dot_radius(max(span.width(), span.height()))
    painter.setPen(QPen(QColor(255, 255, 255, 190), radius / 2))
    for start, end in figure.edges:
        painter.setOpacity(opacity * (1.0 if start in figure.seen and end in figure.seen else DIMMED))
        painter.drawLine(points[start], points[end])
    painter.setBrush(QColor(*colour).darker(140))
    for name, point in points.items():
        painter.setOpacity(opacity * (1.0 if name in figure.seen else DIMMED))
        painter.drawEllipse(point, radius, radius)
    painter.setOpacity(opacity)


def paint_selection(painter: QPainter, to_widget: QTransform, observation: Observation, colour: Colour) -> None:
    frame = to_widget.mapRect(QRectF(*observation.mask.box)).marginsAdded(QMarginsF(3, 3, 3, 3))
    painter.setPen(QPen(QColor(*colour), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(frame)
    paint_tag(painter, frame.topLeft() - QPointF(0.75, 0), observation.id, QColor(*colour))


def paint_tag(painter: QPainter, bottom_left: QPointF, text: str, colour: QColor) -> QRectF:
    """Moved as far as it must be to stay in view."""
    tag, view = QRectF(painter.fontMetrics().boundingRect(text)).marginsAdded(QMarginsF(5, 1, 5, 1)), painter.window()
    tag.moveTo(max(min(bottom_left.x(), view.width() - tag.width()), 0), max(bottom_left.y() - tag.height(), 0))
    painter.fillRect(tag, colour)
    painter.setPen(QColor("black"))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
    return tag


def paint_handles(painter: QPainter, points: Mapping[str, QPointF], figure: Figure, large: bool) -> None:
    """Squares were placed by the user, discs were seen, and rings on dotted limbs are in doubt or not seen."""
    radius = 4.0 if large else 2.5
    for start, end in figure.edges:
        colour = side_colour(start) if side_colour(start) == side_colour(end) else QColor("white")
        sure = start in figure.seen and end in figure.seen
        for pen in (QPen(_SHADE, radius * 0.8), QPen(colour, radius * 0.4))[not sure :]:
            pen.setStyle(Qt.PenStyle.SolidLine if sure else Qt.PenStyle.DotLine)
            painter.setPen(pen)
            painter.drawLine(points[start], points[end])
    for name, point in points.items():
        colour, sure = side_colour(name), name in figure.seen
        painter.setPen(QPen(_SHADE if sure else colour, 1.3))
        painter.setBrush(colour if sure else _SHADE)
        around = QRectF(point, point).adjusted(-radius, -radius, radius, radius)
        (painter.drawRect if name in figure.placed else painter.drawEllipse)(around)


def paint_joint_name(painter: QPainter, point: QPointF, joint: str, text: str) -> None:
    paint_tag(painter, point + QPointF(12, -10), text, side_colour(joint))


def paint_ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(_SHADE, 3), QPen(QColor("white"), 1.2)):
        painter.setPen(pen)
        painter.drawEllipse(centre, radius, radius)


def paint_box(painter: QPainter, box: QRectF) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(_SHADE, 1.5), QPen(QColor("white"), 1.5, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawRect(box)


def paint_sign(painter: QPainter, centre: QPointF, plus: bool) -> None:
    painter.setPen(QPen(QColor("white"), 1.3))
    painter.setBrush(QColor(25, 150, 75) if plus else QColor(210, 50, 45))
    painter.drawEllipse(centre, 6, 6)
    for arm in (QPointF(3, 0), QPointF(0, 3))[: 1 + plus]:
        painter.drawLine(centre - arm, centre + arm)


def side_colour(joint: str) -> QColor:
    return _SIDE_COLOURS.get(joint.partition("_")[0], QColor("white"))


@kept_with_value
def _outline(mask: Mask, cells: int) -> QPainterPath:
    box, path = mask.box, QPainterPath()
    rows, columns = (min(count, cells) for count in mask.cells.shape)
    cell_px = np.array([box.width / columns, box.height / rows])
    for line in contourpy.contour_generator(z=np.pad(mask.on_grid(box, columns, rows), 1)).lines(0.5):
        points = np.asarray(line)
        bends = np.diff(points, 2, axis=0).any(axis=1)  # the points along a straight run add only time
        points_px = (points[np.r_[True, bends, True]] - 0.5) * cell_px + (box.x, box.y)
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points_px.tolist()]))
    return path

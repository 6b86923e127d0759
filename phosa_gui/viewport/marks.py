"""Painting what perception saw. `to_widget` maps the photo's pixels to the painter's."""

import weakref
from itertools import pairwise
from typing import Final

import contourpy
import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from phosa.model.appearance import Colour
from phosa.model.mask import Mask
from phosa.model.observation import LANDMARKS, Landmarks, Observation

_LIMBS: Final = (
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    *(
        (f"{side}_{start}", f"{side}_{end}")
        for side in ("left", "right")
        for start, end in pairwise(("wrist", "elbow", "shoulder", "hip", "knee", "ankle", "toe"))
    ),
)
_JOINTS: Final = ("nose", *dict.fromkeys(name for limb in _LIMBS for name in limb))
_LEAST_CONFIDENCE: Final = 0.3
_OUTLINE_CELLS: Final = 400  # finer masks are thinned before tracing, to keep outlines quick to paint

_outlines: Final[weakref.WeakKeyDictionary[Mask, QPainterPath]] = weakref.WeakKeyDictionary()


def paint_mask(painter: QPainter, to_widget: QTransform, mask: Mask, colour: Colour, fill: float) -> None:
    # Qt has a much faster path for pens of one device pixel.
    painter.setPen(QPen(QColor(*colour), 0))
    painter.setBrush(QColor(*colour, round(255 * fill)))
    painter.drawPath(to_widget.map(_outline(mask)))


def paint_keypoints(painter: QPainter, to_widget: QTransform, landmarks: Landmarks, colour: Colour) -> None:
    points = {
        name: to_widget.map(QPointF(*point))
        for name, point, confidence in zip(LANDMARKS, landmarks.points_px, landmarks.confidence, strict=True)
        if name in _JOINTS and confidence >= _LEAST_CONFIDENCE
    }
    # Smaller for a small figure, which its own dots would otherwise bury.
    span = QPolygonF(list(points.values())).boundingRect()
    radius = float(np.clip(max(span.width(), span.height()) / 60, 1.0, 3.5))
    painter.setPen(QPen(QColor(255, 255, 255, 190), radius / 2))
    for start, end in _LIMBS:
        if start in points and end in points:
            painter.drawLine(points[start], points[end])
    painter.setBrush(QColor(*colour).darker(140))
    for point in points.values():
        painter.drawEllipse(point, radius, radius)


def paint_selection(painter: QPainter, to_widget: QTransform, observation: Observation, colour: Colour) -> None:
    frame = to_widget.mapRect(QRectF(*observation.mask.box)).marginsAdded(QMarginsF(3, 3, 3, 3))
    painter.setPen(QPen(QColor(*colour), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(frame)
    tag = QRectF(painter.fontMetrics().boundingRect(observation.id)).marginsAdded(QMarginsF(5, 1, 5, 1))
    tag.moveTopLeft(QPointF(max(frame.left() - 0.75, 0), max(frame.top() - tag.height(), 0)))
    painter.fillRect(tag, QColor(*colour))
    painter.setPen(QColor("black"))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, observation.id)


def _outline(mask: Mask) -> QPainterPath:
    if mask not in _outlines:
        box = mask.box
        rows, columns = (min(count, _OUTLINE_CELLS) for count in mask.cells.shape)
        cell_px = np.array([box.width / columns, box.height / rows])
        path = _outlines[mask] = QPainterPath()
        for line in contourpy.contour_generator(z=np.pad(mask.on_grid(box, columns, rows), 1)).lines(0.5):
            points_px = (np.asarray(line) - 0.5) * cell_px + (box.x, box.y)
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points_px.tolist()]))
    return _outlines[mask]

"""The import dialog's picture: a mesh on the floor, with arrows that say which way is up and forward."""

from typing import Final, NamedTuple, Self

import numpy as np
from jaxtyping import Float, Int
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from phosa.model.posing import rotation_matrices
from phosa_gui.theme import Theme
from phosa_gui.viewport.raster import LIGHT, nearest_faces, painted

SIZE: Final = QSize(380, 340)
_SAMPLES: Final = 2  # a side, in each pixel
_CELLS: Final = 200  # along the longest side, to which a large mesh is thinned
_MOST_FACES: Final = 40_000
_GREY: Final = np.array([170, 180, 195])
_ARROW: Final = 0.3  # of the longest side
_MARGIN_PX: Final = 30


def _view() -> Float[np.ndarray, "3 3"]:
    """Not a constant, since the first rotation loads a module that would slow the window's start."""
    return rotation_matrices(np.radians([20.0, 0.0, 0.0])) @ rotation_matrices(np.radians([0.0, -50.0, 0.0]))


class Sketch(NamedTuple):
    """Enough of a mesh for a small picture."""

    kept: Int[np.ndarray, "_"]  # vertices
    faces: Int[np.ndarray, "faces 3"]  # of those

    @classmethod
    def of(cls, vertices: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "faces 3"]) -> Self:
        used = np.flatnonzero(np.bincount(faces.ravel()))
        points, keys = vertices[used], used
        if len(faces) > _MOST_FACES:
            cells = ((points - points.min(axis=0)) * (_CELLS / np.ptp(points, axis=0).max())).astype(int)
            keys = cells @ (_CELLS + 1) ** np.arange(3)
        _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
        thinned = merged[np.searchsorted(used, faces)]
        return cls(used[first], thinned[(thinned != np.roll(thinned, 1, axis=1)).all(axis=1)])


class Picture(NamedTuple):
    mesh: QImage
    floor: QPolygonF
    arrows: dict[str, QLineF]
    extents_m: Float[np.ndarray, "3"]


def draw(vertices_m: Float[np.ndarray, "n 3"], sketch: Sketch) -> Picture:
    """Safe off the GUI thread."""
    points_m = vertices_m[sketch.kept]
    low_m, high_m = points_m.min(axis=0), points_m.max(axis=0)
    (x, _, z), reach_m = (low_m + high_m) / 2, _ARROW * (high_m - low_m).max()
    floor_m = np.array([(x, low_m[1], z)] * 4) + np.array([(1, 0, 1), (1, 0, -1), (-1, 0, -1), (-1, 0, 1)]) * (
        (high_m - low_m) / 2 + reach_m / 3
    )
    up_m = np.array([(x, high_m[1], z), (x, high_m[1] + reach_m, z)])
    forward_m = np.array([(x, low_m[1], high_m[2]), (x, low_m[1], high_m[2] + 1.5 * reach_m)])
    seen = [each @ _view().T * (1, -1, 1) for each in (points_m, floor_m, up_m, forward_m)]
    low, high, size = np.vstack(seen).min(axis=0), np.vstack(seen).max(axis=0), np.array(SIZE.toTuple())
    scale = ((size - 2 * _MARGIN_PX) / (high - low)[:2]).min()
    points_px, floor_px, up_px, forward_px = ((each - (low + high) / 2) * scale + (*size / 2, 0) for each in seen)

    corners_px = points_px[sketch.faces]
    normals = np.cross(corners_px[:, 1] - corners_px[:, 0], corners_px[:, 2] - corners_px[:, 0]) * (1, -1, 1)
    normals *= np.sign(normals[:, 2:]) / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    shaded = np.outer(0.45 + 0.7 * (normals @ LIGHT).clip(0), _GREY)
    image = painted(nearest_faces(_SAMPLES * corners_px, *_SAMPLES * size), shaded).convert("RGBa")
    mesh = QImage(image.tobytes(), *image.size, QImage.Format.Format_RGBA8888_Premultiplied).copy()
    arrows = {name: QLineF(*line[:, :2].ravel()) for name, line in (("up", up_px), ("forward", forward_px))}
    return Picture(mesh, QPolygonF([QPointF(*each[:2]) for each in floor_px]), arrows, high_m - low_m)


class Preview(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setFixedSize(SIZE)
        self._theme = theme
        self.picture: Picture | None = None

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        colours = self._theme.colours
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(colours.canvas))
            if self.picture is None:
                return
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.shadow))
            painter.drawPolygon(self.picture.floor)
            painter.drawImage(self.rect(), self.picture.mesh)
            painter.setPen(QPen(QColor(colours.accent), 2, c=Qt.PenCapStyle.RoundCap))
            for name, line in self.picture.arrows.items():
                barbs = (QLineF.fromPolar(9, line.angle() + turn).translated(line.p2()) for turn in (155, -155))
                painter.drawLines([line, *barbs])
                words = QRectF(0, 0, 2 * _MARGIN_PX, _MARGIN_PX)
                words.moveCenter(line.p2() + QPointF(0, -12 if line.dy() < 0 else 14))
                painter.drawText(words, Qt.AlignmentFlag.AlignCenter, name)

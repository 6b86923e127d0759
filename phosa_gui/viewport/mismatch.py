"""Where silhouettes and masks disagree."""

from typing import Final

import numpy as np
import scipy  # which loads `ndimage` only when it is used
from PySide6.QtGui import QColor, QImage

from phosa.model.camera import Camera
from phosa.model.mask import Mask
from phosa.model.scene import Instance, Scene
from phosa.model.value import kept_with_value
from phosa_gui.photo_tools.grid import Cells, Grid

UNCOVERED: Final = QColor(255, 221, 40)
SPILT: Final = QColor(255, 45, 160)
_VEIL: Final = QColor(0, 0, 0, 130)  # over the rest, since a photo or a mesh may be of any colour


def mismatch(scene: Scene, grid: Grid) -> tuple[Cells, Cells]:
    """Masks that their silhouettes leave uncovered, and silhouettes on no mask. On another's, it may be behind."""
    claimed = grid.cells(*(each.mask for each in scene.observations))
    uncovered, spilt = np.zeros_like(claimed), np.zeros_like(claimed)
    for instance in scene.instances:
        if instance.id not in scene.hidden:
            covered = silhouette(instance, scene.camera, grid)
            uncovered |= grid.cells(instance.observation.mask) & ~covered
            spilt |= covered & ~claimed & ~grid.cells(_allowed(instance))
    return uncovered, spilt


def picture(scene: Scene, grid: Grid) -> QImage:
    uncovered, spilt = mismatch(scene, grid)
    kinds = np.maximum(uncovered, spilt * np.uint8(2))
    image = QImage(kinds.data, grid.columns, grid.rows, grid.columns, QImage.Format.Format_Indexed8)
    image.setColorTable([colour.rgba() for colour in (_VEIL, UNCOVERED, SPILT)])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def silhouette(instance: Instance, camera: Camera, grid: Grid) -> Cells:
    """The cells that the closed proxy's contour winds around, which takes a few hundred edges and no rasteriser."""
    proxy, (window, columns, rows) = instance.shape.proxy, grid
    points = (camera.project(instance.vertices_m(proxy)) - window[:2]) * np.divide((columns, rows), window[2:]) - 0.5
    one, other = (points[proxy.faces[:, corner]] - points[proxy.faces[:, 0]] for corner in (1, 2))
    facing = (one[:, 0] * other[:, 1] > one[:, 1] * other[:, 0]).astype(np.int8)
    turns = facing[proxy.edges[:, 2]] - facing[proxy.edges[:, 3]]
    start, end = points[proxy.edges[turns != 0, :2].T]
    below = np.arange(rows)[:, None]
    row, edge = np.nonzero((start[:, 1] <= below) != (end[:, 1] <= below))
    start, (run, rise) = start[edge], (end - start)[edge].T
    column = np.ceil(start[:, 0] + (row - start[:, 1]) * run / rise).clip(0, columns).astype(int)
    windings = np.zeros((rows, columns + 1), np.int8)
    np.add.at(windings, (row, column), turns[turns != 0][edge] * np.sign(rise).astype(np.int8))
    return windings.cumsum(axis=1, dtype=np.int8)[:, :-1] != 0


def _allowed(instance: Instance) -> Mask:
    """An object's holes are filled, as its proxy's are."""
    mask = instance.observation.mask
    return mask if instance.is_person else _filled(mask)


@kept_with_value
def _filled(mask: Mask) -> Mask:
    return Mask(mask.box, scipy.ndimage.binary_fill_holes(mask.cells))

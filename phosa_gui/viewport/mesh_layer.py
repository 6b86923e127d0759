"""The meshes as the photo's camera sees them, as a transparent picture for the photo view to lay over the photo."""

from typing import Final

import numpy as np
import pyvista as pv
from jaxtyping import Float
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.mask import Box
from phosa.model.scene import Scene
from phosa_gui.viewport.actors import Actors, Screen
from phosa_gui.viewport.canvas import make_canvas, picture_of
from phosa_gui.viewport.surfaces import Surfaces

_DEPTH_MARGIN_M: Final = 5.0  # no mesh reaches this far from its origin


class MeshLayer:
    def __init__(self, parent: QWidget, surfaces: Surfaces) -> None:
        self._surfaces = surfaces
        self._canvas = make_canvas(parent)
        self._canvas.hide()
        self._canvas.set_background("black")
        self._canvas.renderer.SetBackgroundAlpha(0)
        self._canvas.camera_position = ((0, 0, 0), (0, 0, 1), (0, -1, 0))
        self._actors = Actors(self._canvas.renderer)

    @property
    def unfinished(self) -> bool:
        """Whether drawing the same again would show more detail."""
        return self._actors.unfinished

    def close(self) -> None:
        self._canvas.close()

    def draw(self, scene: Scene, selection: str | None, window: Box, size: QSize, fine: bool) -> QImage:
        """The part `window` of the photo's plane, stretched over `size` of the screen's logical pixels."""
        zoom = size.width() / window.width
        screen = Screen(lambda at_m: zoom * (scene.camera.project(at_m) - window[:2]), QRectF(0, 0, *size.toTuple()))
        self._actors.show(self._surfaces.of(scene), np.eye(4), screen, selection, fine)
        depths_m = [instance.translation_m[2] for instance in scene.instances]
        near_m = max(min(depths_m) - _DEPTH_MARGIN_M, NEAR_PLANE_M)
        projection = _projection(scene.camera, window, near_m, max(*depths_m, near_m) + _DEPTH_MARGIN_M)
        self._canvas.camera.SetExplicitProjectionTransformMatrix(pv.vtkmatrix_from_array(projection))
        self._canvas.camera.SetUseExplicitProjectionTransformMatrix(True)
        return picture_of(self._canvas, size, fine)


def _projection(camera: Camera, window: Box, near_m: float, far_m: float) -> Float[np.ndarray, "4 4"]:
    """OpenGL's off-axis frustum through `window`, for an eye frame with y up and z backwards."""
    middle_x, middle_y = window.centre
    return np.array(
        [
            [2 * camera.fx / window.width, 0, 2 * (middle_x - camera.cx) / window.width, 0],
            [0, 2 * camera.fy / window.height, 2 * (camera.cy - middle_y) / window.height, 0],
            [0, 0, (near_m + far_m) / (near_m - far_m), 2 * near_m * far_m / (near_m - far_m)],
            [0, 0, -1, 0],
        ]
    )

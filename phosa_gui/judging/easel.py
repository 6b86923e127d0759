"""Draws one side's pictures, off screen."""

from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from phosa.model.appearance import world_from_camera
from phosa.model.mask import Box
from phosa_gui.judging.exhibits import Exhibit
from phosa_gui.theme import Colours
from phosa_gui.viewport.canvas import make_canvas, picture_of
from phosa_gui.viewport.lens import Lens, Look, Sight
from phosa_gui.viewport.mesh_layer import MeshLayer
from phosa_gui.viewport.scene_renderer import Stage, aim
from phosa_gui.viewport.surfaces import Surfaces
from phosa_gui.viewport.viewpoint import Viewpoint


class Easel:
    def __init__(self, parent: QWidget) -> None:
        surfaces = Surfaces()
        self._meshes, self._canvas = MeshLayer(parent, surfaces), make_canvas(parent)
        self._canvas.hide()
        self._canvas.renderer.SetBackgroundAlpha(1)
        self._stage = Stage(self._canvas.renderer, surfaces)

    def close(self) -> None:
        self._meshes.close()
        self._canvas.close()

    def overlay(self, exhibit: Exhibit, size: QSize) -> QImage:
        """The meshes alone, to lay over the photo."""
        scene = exhibit.scene
        whole = Box(0, 0, scene.camera.width, scene.camera.height)
        picture = QImage()
        while scene.instances and (picture.isNull() or self._meshes.unfinished):
            picture = self._meshes.draw(scene, None, whole, size, fine=True)
        return picture

    def view(self, exhibit: Exhibit, viewpoint: Viewpoint, size: QSize, colours: Colours, fine: bool) -> QImage:
        lens = Lens(viewpoint, world_from_camera(exhibit.scene), QRectF(0, 0, size.width(), size.height()))
        look = Look(colours, None, exhibit.subjects_m, None, fine)
        show = partial(self._stage.show, Sight(exhibit.scene, lens), None, look, pixel_ratio=2.0 if fine else 1.0)
        show()
        while fine and self._stage.actors.unfinished:
            show()
        aim(self._canvas.camera, viewpoint)
        return picture_of(self._canvas, size, fine)

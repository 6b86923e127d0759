"""Draws a scene from a viewpoint, with PyVista."""

import math
from typing import Final

import numpy as np
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkRenderingCore import vtkRenderer

from phosa.model.appearance import world_from_camera
from phosa.model.scene import Scene
from phosa_gui.theme import Colours
from phosa_gui.viewport.canvas import make_canvas
from phosa_gui.viewport.guides import Guides
from phosa_gui.viewport.surfaces import Actors, Surfaces
from phosa_gui.viewport.viewpoint import Viewpoint

_FINE_SAMPLES: Final = 4


class SceneRenderer:
    def __init__(self, parent: QWidget, surfaces: Surfaces) -> None:
        self._surfaces = surfaces
        self.canvas = make_canvas(parent)
        self._on_top = vtkRenderer()  # for marks that no mesh may hide
        self._on_top.SetLayer(1)
        self._on_top.SetActiveCamera(self.canvas.camera)
        self.canvas.GetRenderWindow().SetNumberOfLayers(2)
        self.canvas.GetRenderWindow().AddRenderer(self._on_top)
        self._actors = Actors(self.canvas.renderer)
        self._guides = Guides(self.canvas.renderer, self._on_top)

    def close(self) -> None:
        self.canvas.close()

    def draw(
        self,
        scene: Scene,
        selection: str | None,
        viewpoint: Viewpoint,
        middle_m: np.ndarray,
        colours: Colours,
        fine: bool,
    ) -> None:
        """`middle_m` is where the grid is strongest."""
        surfaces, level = self._surfaces.of(scene), world_from_camera(scene)
        pixel_ratio = self.canvas.devicePixelRatioF()
        self._actors.show(surfaces, level, selection)
        self._guides.show(scene, surfaces, level, middle_m, selection, colours, pixel_ratio)
        camera = self.canvas.camera
        camera.position, camera.focal_point, camera.up = viewpoint.eye_m, viewpoint.target_m, viewpoint.axes[:, 1]
        camera.view_angle = 2 * math.degrees(math.atan(viewpoint.tan_half_view))
        camera.clipping_range = (viewpoint.distance_m / 20, viewpoint.distance_m * 10 + 200)
        self.canvas.renderer.set_background(colours.canvas)
        # Smoothing edges triples the cost in software, and a dense screen has little need of it.
        self.canvas.GetRenderWindow().SetMultiSamples(_FINE_SAMPLES if fine and pixel_ratio < 2 else 0)
        self.canvas.render()

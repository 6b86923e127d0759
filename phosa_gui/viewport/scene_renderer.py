"""Draws a scene, or two with one camera, with PyVista."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Final, cast

import numpy as np
import pyvista as pv
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkRenderingCore import vtkActor, vtkRenderer

from phosa_gui.scene_tools.parts import PartColours
from phosa_gui.viewport.actors import Actors, Screen
from phosa_gui.viewport.canvas import make_canvas
from phosa_gui.viewport.frustum import Frustum
from phosa_gui.viewport.guides import Guides
from phosa_gui.viewport.lens import Look, Sight
from phosa_gui.viewport.surfaces import Surfaces
from phosa_gui.viewport.viewpoint import Viewpoint

_FINE_SAMPLES: Final = 4
_SMOOTHED_FACES: Final = 50_000  # about five instances, with their shadows


def aim(camera: pv.Camera, viewpoint: Viewpoint, far_m: float | None = None) -> None:
    """With VTK's own setters: PyVista's would measure every mesh for a clipping range."""
    camera.SetPosition(*viewpoint.eye_m)
    camera.SetFocalPoint(*viewpoint.target_m)
    camera.SetViewUp(*viewpoint.axes[:, 1])
    camera.SetViewAngle(2 * math.degrees(math.atan(viewpoint.tan_half_view)))
    camera.SetClippingRange(viewpoint.near_m, far_m or viewpoint.distance_m * 10 + 200)
    camera.is_set = True


class Stage:
    """One scene's meshes and guides in one renderer."""

    def __init__(self, renderer: vtkRenderer, surfaces: Surfaces) -> None:
        self.renderer, self._surfaces = renderer, surfaces
        self.actors, self._guides, self._frustum = Actors(renderer), Guides(renderer), Frustum(renderer)

    @property
    def faces(self) -> int:
        actors = cast("Iterable[vtkActor]", self.renderer.GetActors())
        return sum(each.GetMapper().GetInput().GetNumberOfCells() for each in actors if each.GetVisibility())

    def show(self, sight: Sight, parts: Mapping[str, PartColours] | None, look: Look, pixel_ratio: float) -> None:
        surfaces, lens = self._surfaces.of(sight.scene), sight.lens
        self.renderer.SetBackground(*pv.Color(look.colours.canvas).float_rgb)
        screen = Screen(lens.project, lens.rect)
        self.actors.show(surfaces, lens.world_from_camera, screen, look.selection, look.fine, parts)
        self._guides.show(sight, look, pixel_ratio)
        self._frustum.show(sight, look, pixel_ratio)


class SceneRenderer:
    def __init__(self, parent: QWidget, surfaces: Surfaces) -> None:
        self.canvas = make_canvas(parent)
        self._current = Stage(self.canvas.renderer, surfaces)
        self._compared = Stage(vtkRenderer(), Surfaces())
        self._compared.renderer.SetActiveCamera(self.canvas.camera)
        self._compared.renderer.SetDraw(False)
        self.canvas.GetRenderWindow().AddRenderer(self._compared.renderer)

    def close(self) -> None:
        self.canvas.close()

    def draw(self, sights: Sequence[Sight], parts: Sequence[Mapping[str, PartColours]], look: Look) -> bool:
        """The current scene comes last. With no `parts`, each instance has its own colour. True if unfinished."""
        self._compared.renderer.SetDraw(len(sights) > 1)
        halves = (self._compared, self._current)[-len(sights) :]
        for half, (sight, its_parts) in zip(halves, zip_longest(sights, parts), strict=True):
            rect = sight.lens.rect
            corners = (
                np.array([(rect.left(), rect.bottom()), (rect.right(), rect.top())]) / self.canvas.size().toTuple()
            )
            half.renderer.SetViewport(*(corners * (1, -1) + (0, 1)).ravel())
            half.show(sight, its_parts, look, self.canvas.devicePixelRatioF())
        aim(self.canvas.camera, sights[-1].lens.viewpoint)
        # Smoothing edges triples the cost in software, and a dense screen has little need of it.
        # For a crowd it would stall the window.
        faces, unfinished = max(each.faces for each in halves), any(each.actors.unfinished for each in halves)
        smooth = look.fine and not unfinished and self.canvas.devicePixelRatioF() < 2 and faces <= _SMOOTHED_FACES
        self.canvas.GetRenderWindow().SetMultiSamples(_FINE_SAMPLES if smooth else 0)
        self.canvas.render()
        return unfinished

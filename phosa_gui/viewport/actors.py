"""One renderer's actors for a scene's meshes, at a level of detail that keeps every frame short.

In software OpenGL a frame's time goes on faces, on sending changed ones, and on the number of actors.
"""

from collections.abc import Callable, Mapping
from typing import Final, NamedTuple

import numpy as np
import pyvista as pv
from jaxtyping import Float
from PySide6.QtCore import QRectF
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper, vtkRenderer

from phosa.model.appearance import Colour
from phosa.model.scene import Instance
from phosa.model.shape import Mesh
from phosa_gui.scene_tools.parts import PartColours
from phosa_gui.viewport.picking import posed_m
from phosa_gui.viewport.surfaces import UNPAINTED, Surface, blank, overwrite, proxy_normals, shading

# A frame takes no further display mesh once it has this many faces. The other instances are drawn by their proxies.
_DRAFT_FACES: Final = 28_000
_FINE_FACES: Final = 150_000
_SENT_FACES: Final = 20_000  # of those, new or posed anew
# Anything smaller on screen looks like its proxy. An object's has its holes filled, which shows sooner.
_SMALL_BODY_PX: Final = 80
_SMALL_OBJECT_PX: Final = 12
# Direction in the view's frame, and strength: a key light, a fill and a rim.
_LIGHTS: Final = (((-0.5, 0.8, 0.9), 0.75), ((0.9, -0.1, 0.6), 0.3), ((0.3, 0.6, -0.8), 0.3))


class Screen(NamedTuple):
    project: Callable[[Float[np.ndarray, "n 3"]], Float[np.ndarray, "n 2"]]  # from the photo camera's frame
    rect: QRectF

    def span_px(self, instance: Instance) -> float:
        """The longer side of as much of it as is in view."""
        points_px = self.project(posed_m(instance, instance.shape.proxy))
        low_px = points_px.min(axis=0)
        shown = QRectF(*low_px, *points_px.max(axis=0) - low_px) & self.rect
        return max(shown.width(), shown.height())


def add_actor(renderer: vtkRenderer, data: pv.PolyData, lit: bool = False) -> vtkActor:
    """Coloured by its active point scalars, as RGB, if it has any."""
    mapper = vtkPolyDataMapper()
    mapper.SetInputData(data)
    actor = vtkActor()
    actor.SetMapper(mapper)
    actor.GetProperty().SetLighting(lit)
    renderer.AddActor(actor)
    return actor


def place(actor: vtkActor, matrix: Float[np.ndarray, "4 4"]) -> None:
    actor.SetUserMatrix(pv.vtkmatrix_from_array(matrix))


def add_lights(renderer: vtkRenderer) -> None:
    renderer.RemoveAllLights()
    for direction, strength in _LIGHTS:
        light = vtkLight()
        light.SetLightTypeToCameraLight()
        light.SetPosition(*direction)
        light.SetIntensity(strength)
        renderer.AddLight(light)


class Proxies:
    """Any number of them as one actor, in the photo camera's frame."""

    def __init__(self, renderer: vtkRenderer, lit: bool) -> None:
        self._data, self._lit = pv.PolyData(), lit
        self.actor = add_actor(renderer, self._data, lit)
        self._instances: list[Instance] = []
        self._looks: list[tuple[Mesh, Colour]] = []

    def show(self, colours: Mapping[Instance, Colour]) -> None:
        self.actor.SetVisibility(bool(colours))
        looks = [(each.shape.proxy, colour) for each, colour in colours.items()]
        if not colours or (list(colours), looks) == (self._instances, self._looks):
            return
        shadings = [shading(mesh) for mesh, _ in looks]
        if looks != self._looks:
            counts = [len(each.origins) for each in shadings]
            firsts = np.cumsum([0, *counts])
            faces = [each.normals.faces + first for each, first in zip(shadings, firsts, strict=False)]
            self._data = blank(sum(counts), np.concatenate(faces))
            self._data.point_data["colours"] = np.array(list(colours.values()), np.uint8).repeat(counts, axis=0)
            self.actor.GetMapper().SetInputDataObject(self._data)
        self._instances, self._looks = list(colours), looks
        points_m = [posed_m(each, each.shape.proxy)[at.origins] for each, at in zip(colours, shadings, strict=True)]
        overwrite(self._data.points, np.concatenate(points_m))
        if self._lit:
            overwrite(self._data.point_data["Normals"], np.concatenate([proxy_normals(each) for each in colours]))


class Actors:
    """Keeps one renderer's lit meshes in step with the surfaces."""

    def __init__(self, renderer: vtkRenderer) -> None:
        add_lights(renderer)
        self._renderer, self._proxies = renderer, Proxies(renderer, lit=True)
        self._actors: dict[Surface, vtkActor] = {}
        self._sent: dict[Surface, bytes] = {}  # the pose in which each was last drawn
        self.unfinished = False  # some still wait their turn, so that showing the same again would show more

    def show(
        self,
        surfaces: Mapping[str, Surface],
        from_camera: Float[np.ndarray, "4 4"],
        screen: Screen,
        selection: str | None,
        fine: bool,
        parts: Mapping[str, PartColours] | None = None,
    ) -> None:
        for gone in self._actors.keys() - set(surfaces.values()):
            self._renderer.RemoveActor(self._actors.pop(gone))
            del self._sent[gone]
        detailed = self._choose(surfaces, screen, selection, fine, parts is not None)
        for surface, actor in self._actors.items():
            actor.SetVisibility(surface in detailed)
        for surface in detailed:
            data, name = surface.display, surface.instance.id
            if surface not in self._actors:
                self._actors[surface] = add_actor(self._renderer, data, lit=True)
            self._sent[surface] = surface.pose
            if parts is not None:
                surface.paint(parts[name])
            colours = "colours" if parts is None else "parts"
            _dress(self._actors[surface], colours, from_camera @ surface.camera_from_shape, name == selection)
        rough = (each for each in surfaces.values() if each not in detailed)
        self._proxies.show({each.instance: each.colour if parts is None else UNPAINTED for each in rough})
        _dress(self._proxies.actor, "colours", from_camera, selected=False)

    def _choose(
        self, surfaces: Mapping[str, Surface], screen: Screen, selection: str | None, fine: bool, painted: bool
    ) -> list[Surface]:
        """The selection, and then whatever is largest in the photo: an order that stays put while the fit runs."""

        def is_worth(instance: Instance) -> bool:
            least_px = _SMALL_BODY_PX if instance.is_person and not painted else _SMALL_OBJECT_PX
            return instance.id == selection or screen.span_px(instance) >= least_px

        def rank(surface: Surface) -> tuple[bool, float]:
            return surface.instance.id != selection, -surface.instance.observation.mask.box.area

        chosen, faces, sent_faces = list[Surface](), 0, 0
        self.unfinished = False
        for surface in sorted(surfaces.values(), key=rank):
            own = len(surface.instance.shape.display.faces)
            to_send = own * (self._sent.get(surface) != surface.pose)
            if faces < (_FINE_FACES if fine else _DRAFT_FACES) and is_worth(surface.instance):
                if to_send and sent_faces >= _SENT_FACES:
                    self.unfinished = True
                else:
                    chosen.append(surface)
                    faces, sent_faces = faces + own, sent_faces + to_send
        return chosen


def _dress(actor: vtkActor, colours: str, matrix: Float[np.ndarray, "4 4"], selected: bool) -> None:
    actor.GetMapper().SetScalarModeToUsePointFieldData()
    actor.GetMapper().SelectColorArray(colours)
    place(actor, matrix)
    actor.GetProperty().SetAmbient(0.52 if selected else 0.38)
    actor.GetProperty().SetDiffuse(0.85)

"""What the 3D view draws besides the meshes: the ground, shadows, the camera, contacts and the selection's box."""

from collections.abc import Mapping
from itertools import product
from typing import Final

import numpy as np
import pyvista as pv
from jaxtyping import Float
from vtkmodules.vtkRenderingCore import vtkActor, vtkRenderer

from phosa.model.camera import Camera
from phosa.model.scene import Contact, Scene
from phosa_gui.theme import Colours
from phosa_gui.viewport.surfaces import Surface, add_actor, place

Segments = Float[np.ndarray, "segments 2 3"]

GRID_STEP_M: Final = 1.0
_GRID_CELLS: Final = 9  # each way from the middle, by when it has faded out
_CAMERA_DEPTH_M: Final = 0.4
_CONTACT_SAMPLES: Final = 200
# Presses a mesh flat, just under the grid's lines. A zero would make a matrix that VTK cannot invert.
_ONTO_GROUND: Final = np.array([[1, 0, 0, 0], [0, 1e-4, 0, -0.004], [0, 0, 1, 0], [0, 0, 0, 1]])


class Guides:
    def __init__(self, renderer: vtkRenderer, on_top: vtkRenderer) -> None:
        self._renderer = renderer
        self._grid_lines = _grid()
        self._grid = add_actor(renderer, self._grid_lines)
        self._shadows: dict[Surface, vtkActor] = {}
        self._camera, self._sight, self._box = (add_actor(renderer, pv.PolyData()) for _ in range(3))
        # The camera's lines of sight stay behind everything, and so never cross a face.
        self._sight.GetShaderProperty().AddFragmentShaderReplacement(
            "//VTK::Depth::Impl", True, "gl_FragDepth = 0.99999;", False
        )
        self._contacts = add_actor(on_top, pv.PolyData())
        self._colours: Colours | None = None

    def show(
        self,
        scene: Scene,
        surfaces: Mapping[str, Surface],
        world_from_camera: Float[np.ndarray, "4 4"],
        middle_m: Float[np.ndarray, "3"],
        selection: str | None,
        colours: Colours,
        pixel_ratio: float,
    ) -> None:
        self._show_ground(middle_m, colours)
        self._grid.SetVisibility(scene.ground is not None or not scene.instances)
        self._grid.GetProperty().SetLineWidth(round(pixel_ratio))
        self._show_shadows(surfaces if scene.ground else {}, world_from_camera, colours)
        corners = _photo_corners(scene.camera)
        reach_m = max(float(np.linalg.solve(world_from_camera, (*middle_m, 1))[2]), _CAMERA_DEPTH_M)
        selected = surfaces.get(selection or "")
        contacts = np.array([_contact(contact, surfaces) for contact in scene.contacts])
        for actor, segments, colour, width in (
            (self._camera, _pyramid(corners * _CAMERA_DEPTH_M), _rgb(colours.accent), 1.5),
            (self._sight, _pyramid(corners * reach_m), (_rgb(colours.accent) + 3 * _rgb(colours.canvas)) / 4, 1.0),
            (self._box, _brackets(selected) if selected else np.zeros(0), _rgb(colours.muted), 1.5),
            (self._contacts, contacts, _rgb(colours.text), 2.0),
        ):
            actor.SetVisibility(len(segments) > 0 and bool(scene.instances))
            if len(segments):
                actor.GetMapper().SetInputDataObject(_lines(segments, dotted=actor is self._contacts))
                place(actor, world_from_camera)
                style = actor.GetProperty()
                style.SetColor(*colour)
                style.SetLineWidth(width * pixel_ratio)
                style.SetPointSize(5 * pixel_ratio)
                style.SetRenderPointsAsSpheres(actor is self._contacts)

    def _show_ground(self, middle_m: Float[np.ndarray, "3"], colours: Colours) -> None:
        x, _, z = np.round(middle_m / GRID_STEP_M) * GRID_STEP_M
        self._grid.SetPosition(x, 0, z)
        if colours != self._colours:
            self._colours = colours
            # Blending towards the background looks like transparency, at a fraction of its cost in software.
            radii = np.linalg.norm(self._grid_lines.points, axis=1, keepdims=True) / (_GRID_CELLS * GRID_STEP_M)
            strength = 0.8 * np.clip(1 - np.asarray(radii), 0, 1) ** 1.5
            blend = strength * _rgb(colours.grid) + (1 - strength) * _rgb(colours.canvas)
            self._grid_lines.point_data["colours"] = np.round(255 * blend).astype(np.uint8)

    def _show_shadows(
        self, surfaces: Mapping[str, Surface], world_from_camera: Float[np.ndarray, "4 4"], colours: Colours
    ) -> None:
        for gone in self._shadows.keys() - set(surfaces.values()):
            self._renderer.RemoveActor(self._shadows.pop(gone))
        for surface in surfaces.values():
            if surface not in self._shadows:
                self._shadows[surface] = add_actor(self._renderer, surface.proxy)
            place(self._shadows[surface], _ONTO_GROUND @ world_from_camera @ surface.camera_from_shape)
            self._shadows[surface].GetProperty().SetColor(*_rgb(colours.shadow))


def _rgb(colour: str) -> Float[np.ndarray, "3"]:
    return np.array(pv.Color(colour).float_rgb)


def _lines(segments: Segments, dotted: bool = False) -> pv.PolyData:
    ends: np.ndarray = np.arange(2 * len(segments)).reshape(-1, 2)
    lines = pv.PolyData(segments.reshape(-1, 3), lines=pv.CellArray.from_regular_cells(ends, deep=True))
    if dotted:
        lines.verts = pv.CellArray.from_regular_cells(ends.reshape(-1, 1), deep=True)
    return lines


def _grid() -> pv.PolyData:
    """In short pieces, so that its colour can fade with distance."""
    starts = np.array([(x, 0, z) for x, z in product(range(-_GRID_CELLS, _GRID_CELLS), repeat=2)], float)
    starts = starts[np.linalg.norm(starts, axis=1) < _GRID_CELLS]
    pieces = [np.stack([starts, starts + step], axis=1) for step in ((1, 0, 0), (0, 0, 1))]
    return _lines(GRID_STEP_M * np.concatenate(pieces))


def _photo_corners(camera: Camera) -> Float[np.ndarray, "4 3"]:
    return camera.rays(np.array([(0, 0), (camera.width, 0), (camera.width, camera.height), (0, camera.height)]))


def _pyramid(base_m: Float[np.ndarray, "4 3"]) -> Segments:
    return np.concatenate([np.stack([base_m, end], axis=1) for end in (np.roll(base_m, 1, axis=0), 0 * base_m)])


def _brackets(surface: Surface) -> Segments:
    """The corners of its box in its own frame."""
    low_m, high_m = surface.vertices_m.min(axis=0) - 0.02, surface.vertices_m.max(axis=0) + 0.02
    arm_m = np.minimum(0.08 * (high_m - low_m).max(), (high_m - low_m) / 2)
    segments = [
        (corner_m, corner_m + np.where(high, -arm_m, arm_m) * axis)
        for high in product((False, True), repeat=3)
        for corner_m in (np.where(high, high_m, low_m),)
        for axis in np.eye(3)
    ]
    return surface.instance.to_camera(np.array(segments))


def _contact(contact: Contact, surfaces: Mapping[str, Surface]) -> Float[np.ndarray, "2 3"]:
    """Where the two parts come nearest, among a sample of their vertices."""
    samples = []
    for surface, part in ((surfaces[contact.person], contact.body_part), (surfaces[contact.object], contact.part)):
        vertices = surface.instance.shape.parts[part]
        samples.append(
            surface.instance.to_camera(surface.vertices_m[vertices[:: 1 + len(vertices) // _CONTACT_SAMPLES]])
        )
    ours_m, theirs_m = samples
    squared_m2 = (ours_m**2).sum(axis=1)[:, None] + (theirs_m**2).sum(axis=1) - 2 * ours_m @ theirs_m.T
    ours, theirs = np.unravel_index(squared_m2.argmin(), squared_m2.shape)
    return np.array([ours_m[ours], theirs_m[theirs]])

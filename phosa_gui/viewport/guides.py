"""What the 3D view draws besides the meshes: the ground, shadows and the selection's box."""

from itertools import product
from typing import Final

import numpy as np
import pyvista as pv
from jaxtyping import Float
from vtkmodules.vtkRenderingCore import vtkActor, vtkRenderer

from phosa.model.scene import Instance
from phosa_gui.theme import Colours
from phosa_gui.viewport.actors import Proxies, add_actor, place
from phosa_gui.viewport.lens import Look, Sight
from phosa_gui.viewport.picking import posed_m
from phosa_gui.viewport.surfaces import overwrite

Segments = Float[np.ndarray, "segments 2 3"]

GRID_STEP_M: Final = 1.0
_GRID_CELLS: Final = 9  # each way from the middle, by when it has faded out
# Presses a mesh flat, just under the grid's lines. A zero would make a matrix that VTK cannot invert.
_ONTO_GROUND: Final = np.array([[1, 0, 0, 0], [0, 1e-4, 0, -0.004], [0, 0, 1, 0], [0, 0, 0, 1]])


class Guides:
    def __init__(self, renderer: vtkRenderer) -> None:
        self._grid_lines = _grid()
        self._grid = add_actor(renderer, self._grid_lines)
        self._shadows = Proxies(renderer, lit=False)
        self._box = add_actor(renderer, pv.PolyData())
        self._colours: Colours | None = None

    def show(self, sight: Sight, look: Look, pixel_ratio: float) -> None:
        scene, level, colours = sight.scene, sight.lens.world_from_camera, look.colours
        self._show_ground(look.subjects_m.mean(axis=0), colours)
        self._grid.SetVisibility(scene.ground is not None or not scene.instances)
        self._grid.GetProperty().SetLineWidth(round(pixel_ratio))
        self._shadows.show(dict.fromkeys(scene.instances if scene.ground else (), pv.Color(colours.shadow).int_rgb))
        place(self._shadows.actor, _ONTO_GROUND @ level)
        selected = next((each for each in scene.instances if each.id == look.selection), None)
        self._box.SetVisibility(selected is not None)
        if selected:
            show_lines(self._box, _brackets(selected, level), level, rgb(colours.muted), 1.5 * pixel_ratio)

    def _show_ground(self, middle_m: Float[np.ndarray, "3"], colours: Colours) -> None:
        x, _, z = np.round(middle_m / GRID_STEP_M) * GRID_STEP_M
        self._grid.SetPosition(x, 0, z)
        if colours != self._colours:
            self._colours = colours
            # Blending towards the background looks like transparency, at a fraction of its cost in software.
            radii = np.linalg.norm(self._grid_lines.points, axis=1, keepdims=True) / (_GRID_CELLS * GRID_STEP_M)
            strength = 0.8 * np.clip(1 - np.asarray(radii), 0, 1) ** 1.5
            blend = strength * rgb(colours.grid) + (1 - strength) * rgb(colours.canvas)
            self._grid_lines.point_data["colours"] = np.round(255 * blend).astype(np.uint8)


def rgb(colour: str) -> Float[np.ndarray, "3"]:
    return np.array(pv.Color(colour).float_rgb)


def show_lines(
    actor: vtkActor, segments: Segments, level: Float[np.ndarray, "4 4"], colour: Float[np.ndarray, "3"], width: float
) -> None:
    lines = actor.GetMapper().GetInput()
    if lines.GetNumberOfLines() == len(segments):  # far quicker than making another
        overwrite(lines.points, segments.reshape(-1, 3))
    else:
        actor.GetMapper().SetInputDataObject(_lines(segments))
    place(actor, level)
    actor.GetProperty().SetColor(*colour)
    actor.GetProperty().SetLineWidth(width)


def _lines(segments: Segments) -> pv.PolyData:
    ends: np.ndarray = np.arange(2 * len(segments)).reshape(-1, 2)
    return pv.PolyData(segments.reshape(-1, 3), lines=pv.CellArray.from_regular_cells(ends, deep=True))


def _grid() -> pv.PolyData:
    """In short pieces, so that its colour can fade with distance."""
    starts = np.array([(x, 0, z) for x, z in product(range(-_GRID_CELLS, _GRID_CELLS), repeat=2)], float)
    starts = starts[np.linalg.norm(starts, axis=1) < _GRID_CELLS]
    pieces = [np.stack([starts, starts + step], axis=1) for step in ((1, 0, 0), (0, 0, 1))]
    return _lines(GRID_STEP_M * np.concatenate(pieces))


def _brackets(instance: Instance, level: Float[np.ndarray, "4 4"]) -> Segments:
    """The corners of its box: in an object's own frame, and level for a person, whose pelvis may tilt any way."""
    axes = level[:3, :3].T if instance.is_person else instance.rotation
    points_m = posed_m(instance, instance.shape.proxy) @ axes
    low_m, high_m = points_m.min(axis=0) - 0.02, points_m.max(axis=0) + 0.02
    arm_m = np.minimum(0.08 * (high_m - low_m).max(), (high_m - low_m) / 2)
    segments = [
        (corner_m, corner_m + np.where(high, -arm_m, arm_m) * axis)
        for high in product((False, True), repeat=3)
        for corner_m in (np.where(high, high_m, low_m),)
        for axis in np.eye(3)
    ]
    return np.array(segments) @ axes.T

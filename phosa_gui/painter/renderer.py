"""Draws the mesh being painted. While the view is still, it draws only the faces whose colour has changed."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
import pyvista as pv
from jaxtyping import Float, Int
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper

from phosa.model import appearance
from phosa.model.shape import Shape
from phosa_gui.painter.surface import Surface
from phosa_gui.painter.tints import Layer, Packed, Tints, pack
from phosa_gui.theme import Colours
from phosa_gui.viewport.actors import add_actor, add_lights
from phosa_gui.viewport.canvas import make_canvas
from phosa_gui.viewport.guides import rgb, show_lines
from phosa_gui.viewport.scene_renderer import aim
from phosa_gui.viewport.surfaces import with_normals
from phosa_gui.viewport.viewpoint import Viewpoint

_BARE: Final = (190, 193, 200)
_DRAFT_FACES: Final = 45_000  # about as many as software draws at the pace of a hand
_HEAVY_FACES: Final = 120_000  # beyond this a mesh gets a draft, and no smoothed edges
_SAMPLES: Final = 4
_FLOOR_CELLS: Final = 10


class Skin:
    """A mesh ready to draw, with its nodes split along creases."""

    def __init__(self, points_m: Float[np.ndarray, "nodes 3"], faces: Int[np.ndarray, "faces 3"], bare: Packed) -> None:
        self.data = with_normals(points_m.astype(np.float32), faces)
        self._faces = np.array(self.data.regular_faces, np.intp)
        self.tints = Tints(np.array(self.data["pyvistaOriginalPointIds"], np.intp), self._faces, bare)

    def whole(self, colours: Packed) -> pv.PolyData:
        return _coloured(self.data, colours)

    def patch(self, colours: Packed, earlier: Packed) -> pv.PolyData:
        changed = (colours != earlier)[self._faces]
        corners = self._faces[changed[:, 0] | changed[:, 1] | changed[:, 2]].ravel()
        if not len(corners):
            return pv.PolyData()
        faces: np.ndarray = np.arange(len(corners)).reshape(-1, 3)
        patch = pv.PolyData.from_regular_faces(np.asarray(self.data.points)[corners], faces, deep=True)
        patch.point_data.active_normals = np.asarray(self.data["Normals"])[corners]
        return _coloured(patch, colours[corners])


class Subject:
    """All that painting a shape needs. It is slow to make, and touches neither Qt nor OpenGL."""

    def __init__(self, shape: Shape) -> None:
        self.mesh = shape.display
        self.surface = surface = Surface(shape.display)
        bare = pack(appearance.vertex_colours(shape, _BARE)[surface.vertex_of])
        self.skin = Skin(surface.points_m, surface.faces, bare)
        self.is_heavy = len(surface.faces) > _HEAVY_FACES
        self.draft = Skin(surface.points_m, _coarsened(surface), bare) if self.is_heavy else self.skin


class _Picture(NamedTuple):
    """All but the paint."""

    skin: Skin
    viewpoint: Viewpoint
    colours: Colours
    samples: int


class Renderer:
    def __init__(self, parent: QWidget) -> None:
        self.canvas = make_canvas(parent)
        self._renderer, self._window = self.canvas.renderer, self.canvas.GetRenderWindow()
        add_lights(self._renderer)
        self._floor = add_actor(self._renderer, pv.PolyData())
        self._mesh, self._patch = (add_actor(self._renderer, pv.PolyData(), lit=True) for _ in range(2))
        for actor in (self._mesh, self._patch):
            actor.GetProperty().SetAmbient(0.42)
            actor.GetProperty().SetDiffuse(0.8)
            actor.SetMapper(mapper := vtkPolyDataMapper())
            mapper.SetVBOShiftScaleMethod(0)  # or the two would round their depths differently
        self._wanted: tuple[_Picture, Packed] | None = None
        self._drawn: tuple[_Picture, Packed, tuple[int, int]] | None = None
        self._window.AddObserver("StartEvent", self._choose_what_to_draw)

    def close(self) -> None:
        self._window.RemoveObservers("StartEvent")
        self.canvas.close()

    def draw(
        self, subject: Subject, layers: Sequence[Layer], viewpoint: Viewpoint, colours: Colours, moving: bool
    ) -> None:
        skin, pixel_ratio = subject.draft if moving else subject.skin, self.canvas.devicePixelRatioF()
        picture = _Picture(skin, viewpoint, colours, 0 if moving or subject.is_heavy or pixel_ratio >= 2 else _SAMPLES)
        if not self._wanted or picture != self._wanted[0]:
            aim(self.canvas.camera, viewpoint, float(np.linalg.norm(viewpoint.eye_m)) + 4 * subject.surface.size_m)
            self._window.SetMultiSamples(picture.samples)
            self._renderer.SetBackground(*rgb(colours.canvas))
            self._show_floor(np.reshape(subject.skin.data.bounds, (3, 2)).T, viewpoint, colours, pixel_ratio)
        self._wanted = picture, skin.tints.of(layers)
        self.canvas.render()

    def _choose_what_to_draw(self, *_: object) -> None:
        """As the frame starts, since Qt may merge our requests, or ask for a frame of its own."""
        if not self._wanted:
            return
        (picture, colours), size, drawn = self._wanted, self._window.GetSize(), self._drawn
        # VTK's framebuffer keeps its colours and depths, so a patch lands exactly on the faces that it replaces.
        if drawn and (drawn[0], drawn[2]) == (picture, size) and drawn[1] is not colours:
            self._patch.GetMapper().SetInputDataObject(picture.skin.patch(colours, drawn[1]))
            afresh = False
        else:
            self._mesh.GetMapper().SetInputDataObject(picture.skin.whole(colours))
            afresh = True
        self._renderer.SetErase(afresh)
        for actor in (self._mesh, self._floor, self._patch):
            actor.SetVisibility(afresh != (actor is self._patch))
        self._drawn = picture, colours, size

    def _show_floor(
        self, bounds_m: Float[np.ndarray, "2 3"], viewpoint: Viewpoint, colours: Colours, pixel_ratio: float
    ) -> None:
        """A grid under the shape. Seen from below, it would be in the way."""
        extents_m = np.ptp(bounds_m, axis=0)
        half_m = 0.5 * extents_m[[0, 2]].max() + 0.1 * extents_m.max()
        place = np.diag([half_m, half_m, half_m, 1.0])
        place[:3, 3] = bounds_m.mean(axis=0) - (0, 0.502 * extents_m[1], 0)
        steps = np.linspace(-1, 1, _FLOOR_CELLS + 1)
        along = np.array([[(step, 0, -1), (step, 0, 1)] for step in steps])
        grid = np.concatenate([along, along[..., ::-1]])[: None if viewpoint.eye_m[1] >= place[1, 3] else 0]
        show_lines(self._floor, grid, place, 0.3 * rgb(colours.grid) + 0.7 * rgb(colours.canvas), round(pixel_ratio))


def _coloured(data: pv.PolyData, colours: Packed) -> pv.PolyData:
    data.point_data["colours"] = colours.view(np.uint8).reshape(-1, 4)[:, :3].copy()
    data.point_data.active_scalars_name = "colours"
    return data


def _coarsened(surface: Surface) -> Int[np.ndarray, "faces 3"]:
    """A piece's nodes in each cell of a grid collapse onto one of them, which keeps its paint."""
    cell_m = 1.2 * math.sqrt(2 * surface.area_m2 / _DRAFT_FACES)
    cells = np.floor((surface.points_m - surface.points_m.min(axis=0)) / cell_m).astype(np.int64)
    keys = np.ravel_multi_index((*cells.T, surface.pieces), (*cells.max(axis=0) + 1, len(cells)))
    _, first, cell_of = np.unique(keys, return_index=True, return_inverse=True)
    faces = first[cell_of][surface.faces]
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]

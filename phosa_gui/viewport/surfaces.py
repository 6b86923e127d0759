"""A scene's meshes ready to draw, posed once for both views."""

from collections.abc import Mapping
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
import pyvista as pv
from jaxtyping import Float, Int

from phosa.model import appearance
from phosa.model.appearance import Colour
from phosa.model.posing import pose_vertices
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh
from phosa.model.value import kept_with_value
from phosa_gui.memo import memo
from phosa_gui.scene_tools.parts import PartColours

UNPAINTED: Final = (176, 180, 188)  # what is no part, among part colours
_CREASE_DEG: Final = 50.0


def with_normals(points_m: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "faces 3"]) -> pv.PolyData:
    """Its vertices are doubled along creases, so that edges stay sharp and curves smooth."""
    return pv.PolyData.from_regular_faces(points_m, faces, deep=True).compute_normals(
        cell_normals=False, split_vertices=True, consistent_normals=False, feature_angle=_CREASE_DEG
    )


class Shading(NamedTuple):
    origins: Int[np.ndarray, "vertices"]  # in the plain mesh
    normals: Mesh  # with normals for vertices, so that skinning turns them


@kept_with_value
def shading(mesh: Mesh) -> Shading:
    split = with_normals(mesh.vertices_m, mesh.faces)
    origins, normals = np.array(split["pyvistaOriginalPointIds"]), np.array(split["Normals"], float)
    still = np.zeros((0, *normals.shape))
    return Shading(origins, Mesh(normals, np.array(split.regular_faces), still, mesh.weights[origins]))


def blank(vertices: int, faces: Int[np.ndarray, "faces 3"]) -> pv.PolyData:
    """With points and normals of its own: VTK shares an array's memory, and would write through to a read-only one."""
    data = pv.PolyData.from_regular_faces(np.zeros((vertices, 3), np.float32), faces, deep=True)
    data.point_data.active_normals = np.zeros((vertices, 3), np.float32)
    return data


def overwrite(array: np.ndarray, values: np.ndarray) -> None:
    """One of PyVista's arrays, in place, which tells VTK that only that array need be sent again."""
    array[:] = values


@memo
def proxy_normals(instance: Instance) -> Float[np.ndarray, "vertices 3"]:
    """In the camera's frame."""
    return _normals(instance, instance.shape.proxy) @ instance.rotation.T


def _normals(instance: Instance, mesh: Mesh) -> Float[np.ndarray, "vertices 3"]:
    turns = instance.bones._replace(offsets_m=np.zeros_like(instance.bones.offsets_m))
    return pose_vertices(shading(mesh).normals, np.zeros(0), turns)


class Surface:
    """One instance's display mesh in its shape's own frame, so that moving it changes a matrix and no vertex."""

    def __init__(self, instance: Instance, colour: Colour) -> None:
        self.instance, self.colour = instance, colour
        self._posed_as = b""
        self._parts: PartColours | None = None

    @property
    def pose(self) -> bytes:
        """All that moves its vertices."""
        return self.instance.angles_rad.tobytes() + self.instance.coefficients.tobytes()

    @property
    def display(self) -> pv.PolyData:
        """Made and posed only when it is asked for, since a crowd is drawn mostly by its proxies."""
        if self.pose != self._posed_as:
            self._posed_as, instance, mesh = self.pose, self.instance, self.instance.shape.display
            points_m = pose_vertices(mesh, instance.coefficients, instance.bones)
            overwrite(self._data.points, points_m[shading(mesh).origins])
            overwrite(self._data.point_data["Normals"], _normals(instance, mesh))
        return self._data

    @property
    def camera_from_shape(self) -> Float[np.ndarray, "4 4"]:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.instance.scale * self.instance.rotation, self.instance.translation_m
        return matrix

    def paint(self, parts: PartColours) -> None:
        """Gives it a second set of colours, "parts"."""
        if parts != self._parts:
            self._parts, shape = parts, self.instance.shape
            colours = appearance.vertex_colours(shape, UNPAINTED)
            for name, colour in parts:
                colours[shape.parts[name]] = colour
            self._data.point_data.set_array(colours[shading(shape.display).origins], "parts")

    @cached_property
    def _data(self) -> pv.PolyData:
        origins, normals = shading(self.instance.shape.display)
        data = blank(len(origins), normals.faces)
        data.point_data["colours"] = appearance.vertex_colours(self.instance.shape, self.colour)[origins]
        return data


class Surfaces:
    def __init__(self) -> None:
        self._scene: Scene | None = None
        self._by_id: dict[str, Surface] = {}

    def of(self, scene: Scene) -> Mapping[str, Surface]:
        """By instance id, without the hidden ones. Only what has changed is worked out again."""
        if scene is not self._scene:
            colours, earlier = appearance.colours(scene), self._by_id
            self._scene, self._by_id = scene, {}
            for instance in (each for each in scene.instances if each.id not in scene.hidden):
                surface, colour = earlier.get(instance.id), colours[instance.id]
                if surface is None or (surface.instance.shape, surface.colour) != (instance.shape, colour):
                    surface = Surface(instance, colour)
                surface.instance = instance
                self._by_id[instance.id] = surface
        return self._by_id

"""A scene's meshes as VTK data, posed once for both views, and each view's actors for them."""

import weakref
from collections.abc import Mapping
from typing import Final, NamedTuple

import numpy as np
import pyvista as pv
from jaxtyping import Float, Int
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper, vtkRenderer

from phosa.model import appearance
from phosa.model.appearance import Colour
from phosa.model.posing import pose_vertices
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh, Shape

_CREASE_DEG: Final = 50.0
# Direction in the view's frame, and strength: a key light, a fill and a rim.
_LIGHTS: Final = (((-0.5, 0.8, 0.9), 0.75), ((0.9, -0.1, 0.6), 0.3), ((0.3, 0.6, -0.8), 0.3))


class _Shading(NamedTuple):
    """A display mesh with its vertices doubled along creases, so that edges stay sharp and curves smooth."""

    origins: Int[np.ndarray, "vertices"]  # in the display mesh
    normals: Mesh  # with normals for vertices, so that skinning turns them


_shadings: Final[weakref.WeakKeyDictionary[Shape, _Shading]] = weakref.WeakKeyDictionary()


def _shading(shape: Shape) -> _Shading:
    if shape not in _shadings:
        mesh = shape.display
        split = pv.PolyData.from_regular_faces(mesh.vertices_m, mesh.faces, deep=True).compute_normals(
            cell_normals=False, split_vertices=True, consistent_normals=False, feature_angle=_CREASE_DEG
        )
        origins, normals = np.array(split["pyvistaOriginalPointIds"]), np.array(split["Normals"], float)
        still = np.zeros((0, *normals.shape))
        _shadings[shape] = _Shading(origins, Mesh(normals, np.array(split.regular_faces), still, mesh.weights[origins]))
    return _shadings[shape]


def _unposed(mesh: Mesh) -> pv.PolyData:
    """With points of its own: VTK shares an array's memory, and would write through to a read-only one."""
    return pv.PolyData.from_regular_faces(np.zeros(mesh.vertices_m.shape, np.float32), mesh.faces, deep=True)


class Surface:
    """One instance in its shape's own frame, so that moving it changes a matrix and no vertex."""

    def __init__(self, instance: Instance, colour: Colour) -> None:
        self.instance, self.colour = instance, colour
        shape = instance.shape
        origins, normals = _shading(shape)
        self.display = _unposed(normals)
        self.display.point_data.active_normals = np.zeros((len(origins), 3), np.float32)
        self.display.point_data["colours"] = appearance.vertex_colours(shape, colour)[origins]
        self.proxy = _unposed(shape.proxy)
        self._pose()

    @property
    def camera_from_shape(self) -> Float[np.ndarray, "4 4"]:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.instance.scale * self.instance.rotation, self.instance.translation_m
        return matrix

    def follow(self, instance: Instance) -> None:
        before, self.instance = self.instance, instance
        if instance is not before and not (
            np.array_equal(instance.angles_rad, before.angles_rad)
            and np.array_equal(instance.coefficients, before.coefficients)
        ):
            self._pose()

    def _pose(self) -> None:
        shape, coefficients, bones = self.instance.shape, self.instance.coefficients, self.instance.bones
        origins, normals = _shading(shape)
        self.vertices_m = pose_vertices(shape.display, coefficients, bones)
        self.display.points[:] = self.vertices_m[origins]
        turns = bones._replace(offsets_m=np.zeros_like(bones.offsets_m))
        self.display.point_data["Normals"][:] = pose_vertices(normals, np.zeros(0), turns)
        self.proxy.points[:] = pose_vertices(shape.proxy, coefficients, bones)


class Surfaces:
    def __init__(self) -> None:
        self._scene: Scene | None = None
        self._by_id: dict[str, Surface] = {}

    def of(self, scene: Scene) -> Mapping[str, Surface]:
        """By instance id. Only what differs from the scene last asked for is worked out again."""
        if scene is not self._scene:
            colours, earlier = appearance.colours(scene), self._by_id
            self._scene, self._by_id = scene, {}
            for instance in scene.instances:
                surface = earlier.get(instance.id)
                if surface is None or (surface.instance.shape, surface.colour) != (
                    instance.shape,
                    colours[instance.id],
                ):
                    surface = Surface(instance, colours[instance.id])
                surface.follow(instance)
                self._by_id[instance.id] = surface
        return self._by_id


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


class Actors:
    """Keeps one renderer's lit meshes in step with the surfaces."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self._renderer = renderer
        self._actors: dict[Surface, vtkActor] = {}
        renderer.RemoveAllLights()
        for direction, strength in _LIGHTS:
            light = vtkLight()
            light.SetLightTypeToCameraLight()
            light.SetPosition(*direction)
            light.SetIntensity(strength)
            renderer.AddLight(light)

    def show(
        self, surfaces: Mapping[str, Surface], from_camera: Float[np.ndarray, "4 4"], selection: str | None
    ) -> None:
        for gone in self._actors.keys() - set(surfaces.values()):
            self._renderer.RemoveActor(self._actors.pop(gone))
        for name, surface in surfaces.items():
            if surface not in self._actors:
                self._actors[surface] = add_actor(self._renderer, surface.display, lit=True)
            place(self._actors[surface], from_camera @ surface.camera_from_shape)
            material = self._actors[surface].GetProperty()
            material.SetAmbient(0.52 if name == selection else 0.38)
            material.SetDiffuse(0.85)

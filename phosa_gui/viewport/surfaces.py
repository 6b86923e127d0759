"""A scene's meshes as VTK data, posed once for both views, and each view's actors for them."""

import weakref
from collections.abc import Mapping
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
import pyvista as pv
from jaxtyping import Float, Int
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper, vtkRenderer

from phosa.model import appearance
from phosa.model.appearance import Colour
from phosa.model.posing import pose_vertices
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh
from phosa_gui.scene_tools.parts import PartColours

_CREASE_DEG: Final = 50.0
_DRAFT_FACES: Final = 30_000  # in a draft, the instances beyond this many are drawn by their proxies
_UNPAINTED: Final = (176, 180, 188)  # what is no part, among part colours
# Direction in the view's frame, and strength: a key light, a fill and a rim.
_LIGHTS: Final = (((-0.5, 0.8, 0.9), 0.75), ((0.9, -0.1, 0.6), 0.3), ((0.3, 0.6, -0.8), 0.3))


class _Shading(NamedTuple):
    """A mesh with its vertices doubled along creases, so that edges stay sharp and curves smooth."""

    origins: Int[np.ndarray, "vertices"]  # in the plain mesh
    normals: Mesh  # with normals for vertices, so that skinning turns them


_shadings: Final[weakref.WeakKeyDictionary[Mesh, _Shading]] = weakref.WeakKeyDictionary()


def _shading(mesh: Mesh) -> _Shading:
    if mesh not in _shadings:
        split = pv.PolyData.from_regular_faces(mesh.vertices_m, mesh.faces, deep=True).compute_normals(
            cell_normals=False, split_vertices=True, consistent_normals=False, feature_angle=_CREASE_DEG
        )
        origins, normals = np.array(split["pyvistaOriginalPointIds"]), np.array(split["Normals"], float)
        still = np.zeros((0, *normals.shape))
        _shadings[mesh] = _Shading(origins, Mesh(normals, np.array(split.regular_faces), still, mesh.weights[origins]))
    return _shadings[mesh]


class _Skin:
    """One of an instance's meshes, posed only when it is asked for."""

    def __init__(self, mesh: Mesh, colours: np.ndarray) -> None:
        self._mesh, self._posed_as = mesh, np.full(1, np.nan)
        origins, normals = _shading(mesh)
        # With points of its own: VTK shares an array's memory, and would write through to a read-only one.
        self._data = pv.PolyData.from_regular_faces(np.zeros((len(origins), 3), np.float32), normals.faces, deep=True)
        self._data.point_data.active_normals = np.zeros((len(origins), 3), np.float32)
        self._data.point_data["colours"] = colours[origins]

    def posed(self, instance: Instance) -> pv.PolyData:
        pose = np.append(instance.angles_rad, instance.coefficients)
        if not np.array_equal(pose, self._posed_as):
            self._posed_as, bones, (origins, normals) = pose, instance.bones, _shading(self._mesh)
            self._data.points[:] = pose_vertices(self._mesh, instance.coefficients, bones)[origins]
            turns = bones._replace(offsets_m=np.zeros_like(bones.offsets_m))
            self._data.point_data["Normals"][:] = pose_vertices(normals, np.zeros(0), turns)
        return self._data


class Surface:
    """One instance in its shape's own frame, so that moving it changes a matrix and no vertex."""

    def __init__(self, instance: Instance, colour: Colour) -> None:
        self.instance, self.colour = instance, colour
        shape = instance.shape
        self._proxy = _Skin(shape.proxy, np.full(shape.proxy.vertices_m.shape, colour, np.uint8))
        self._parts: PartColours | None = None

    @cached_property
    def _display(self) -> _Skin:
        """Not before it is drawn, since a draft of a crowd shows mostly proxies."""
        return _Skin(self.instance.shape.display, appearance.vertex_colours(self.instance.shape, self.colour))

    @property
    def display(self) -> pv.PolyData:
        return self._display.posed(self.instance)

    @property
    def proxy(self) -> pv.PolyData:
        return self._proxy.posed(self.instance)

    @property
    def camera_from_shape(self) -> Float[np.ndarray, "4 4"]:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.instance.scale * self.instance.rotation, self.instance.translation_m
        return matrix

    def paint(self, parts: PartColours) -> None:
        """Gives both meshes a second set of colours, "parts"."""
        if parts != self._parts:
            self._parts, shape = parts, self.instance.shape
            colours = appearance.vertex_colours(shape, _UNPAINTED)
            for name, colour in parts:
                colours[shape.parts[name]] = colour
            self.display.point_data.set_array(colours[_shading(shape.display).origins], "parts")
            self.proxy.point_data.set_array(np.full((self.proxy.n_points, 3), _UNPAINTED, np.uint8), "parts")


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
        self._actors: dict[tuple[Surface, bool], vtkActor] = {}  # one a mesh, or each swap would upload it again
        renderer.RemoveAllLights()
        for direction, strength in _LIGHTS:
            light = vtkLight()
            light.SetLightTypeToCameraLight()
            light.SetPosition(*direction)
            light.SetIntensity(strength)
            renderer.AddLight(light)

    def show(
        self,
        surfaces: Mapping[str, Surface],
        from_camera: Float[np.ndarray, "4 4"],
        selection: str | None,
        draft: bool = False,
        parts: Mapping[str, PartColours] | None = None,
    ) -> None:
        """A draft of a crowd spends its faces on the selection, and on whatever is largest in the photo."""
        for gone in [key for key in self._actors if key[0] not in surfaces.values()]:
            self._renderer.RemoveActor(self._actors.pop(gone))
        faces = 0
        for name in sorted(
            surfaces, key=lambda each: (each != selection, -surfaces[each].instance.observation.mask.box.area)
        ):
            surface = surfaces[name]
            faces += len(surface.instance.shape.display.faces)
            rough = draft and faces > _DRAFT_FACES
            data = surface.proxy if rough else surface.display
            if (surface, rough) not in self._actors:
                self._actors[surface, rough] = add_actor(self._renderer, data, lit=True)
            if other := self._actors.get((surface, not rough)):
                other.VisibilityOff()
            actor = self._actors[surface, rough]
            actor.VisibilityOn()
            if parts is not None:
                surface.paint(parts[name])
            mapper = actor.GetMapper()
            mapper.SetScalarModeToUsePointFieldData()
            mapper.SelectColorArray("colours" if parts is None else "parts")
            place(actor, from_camera @ surface.camera_from_shape)
            actor.GetProperty().SetAmbient(0.52 if name == selection else 0.38)
            actor.GetProperty().SetDiffuse(0.85)

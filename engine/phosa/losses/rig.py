"""The few points of a shape that the terms look at, worked out once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np
from jaxtyping import Float, Int

from phosa.model.category import WHOLE_SURFACE
from phosa.model.corrections import Point
from phosa.model.shape import Mesh, Shape
from phosa.model.value import kept_with_value

_LEAST_PART_POINTS, _MOST_PART_POINTS, _PART_SPACING_M = 48, 200, 0.08
_SURFACE_SAMPLES: Final = 1000
_BESIDE_M: Final = 0.025
_NO_FACES: Final = np.empty((0, 3), int)


def _spread_out(points_m: Float[np.ndarray, "n 3"]) -> list[int]:
    """Farthest-point sampling, from the point nearest the middle."""
    chosen = [int(np.linalg.norm(points_m - points_m.mean(axis=0), axis=1).argmin())]
    distances_m = np.full(len(points_m), np.inf)
    while len(chosen) < min(_MOST_PART_POINTS, len(points_m)):
        distances_m = np.minimum(distances_m, np.linalg.norm(points_m - points_m[chosen[-1]], axis=1))
        if len(chosen) >= _LEAST_PART_POINTS and distances_m.max() < _PART_SPACING_M:
            break
        chosen.append(int(distances_m.argmax()))
    return chosen


@kept_with_value
def _nearest_two(mesh: Mesh, among: Mesh) -> Int[np.ndarray, "vertices 2"]:
    return np.linalg.norm(mesh.vertices_m[:, None] - among.vertices_m, axis=-1).argsort(axis=1)[:, :2]


@dataclass(frozen=True)
class Rig:
    shape: Shape

    @cached_property
    def parts(self) -> dict[str, Int[np.ndarray, "_"]]:
        """The display vertices of each part that has any."""
        painted = {name: vertices for name, vertices in self.shape.parts.items() if len(vertices)}
        return {WHOLE_SURFACE: np.arange(len(self.shape.display.vertices_m)), **painted}

    @cached_property
    def part_points(self) -> dict[str, Mesh]:
        """A few evenly spread points of each part."""
        display = self.shape.display
        return {
            name: display.picked(vertices[_spread_out(display.vertices_m[vertices])])
            for name, vertices in self.parts.items()
        }

    @cached_property
    def part_surfaces(self) -> dict[str, Mesh]:
        """The display faces of each part. A labelled vertex in no such face counts as a face of its own."""
        display, surfaces = self.shape.display, {}
        for name, vertices in self.parts.items():
            faces = display.faces[np.isin(display.faces, vertices).all(axis=1)]
            faces = np.vstack([faces, np.setdiff1d(vertices, faces)[:, None].repeat(3, axis=1)])
            used, renumbered = np.unique(faces, return_inverse=True)
            surfaces[name] = display.picked(used, renumbered.reshape(-1, 3))
        return surfaces

    @cached_property
    def landmarks(self) -> Mesh:
        """Each landmark as one skinned point, which is far quicker than regressing it from the posed surface."""
        assert self.shape.landmark_regressor is not None
        return self.shape.display.regressed(self.shape.landmark_regressor)

    def part_at(self, rest_m: Point) -> str:
        """The smallest part that has a vertex beside the point."""
        distances_m = np.linalg.norm(self.shape.display.vertices_m - rest_m, axis=1)
        beside = (name for name, part in self.parts.items() if distances_m[part].min() <= distances_m.min() + _BESIDE_M)
        return min(beside, key=lambda name: len(self.parts[name]))

    def nearest_landmarks(self, mesh: Mesh) -> Int[np.ndarray, "vertices 2"]:
        """For each vertex of one of a body's meshes, the two landmarks nearest to it at rest."""
        return _nearest_two(mesh, self.landmarks)

    @cached_property
    def axes(self) -> Mesh:
        """The origin, then the points 1 m along X, Y and Z, all fixed to the root."""
        directions, joints, _ = self.shape.skeleton.directions_m.shape
        weights = np.eye(joints)[[0, 0, 0, 0]]
        return Mesh(np.vstack([np.zeros(3), np.eye(3)]), _NO_FACES, np.zeros((directions, 4, 3)), weights)

    @cached_property
    def surface_samples(self) -> Mesh:
        """Points spread by area over the surface that the user sees."""
        display = self.shape.display
        a, b, c = display.vertices_m[display.faces.T]
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).cumsum()
        corners = display.faces[
            np.searchsorted(area, (np.arange(_SURFACE_SAMPLES) + 0.5) / _SURFACE_SAMPLES * area[-1])
        ]
        return display.blended(corners, np.random.default_rng(0).dirichlet(np.ones(3), _SURFACE_SAMPLES))

    @cached_property
    def reach_m(self) -> float:
        """No pose or stretch takes a point farther than this from the origin."""
        return 1.5 * float(np.linalg.norm(self.shape.proxy.vertices_m, axis=1).max())


@kept_with_value
def rig_of(shape: Shape) -> Rig:
    return Rig(shape)

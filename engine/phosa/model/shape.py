"""A shape: rest vertices, linear directions, and joints with weights and limits.

Its own frame is in metres, with +X to its left, +Y up and +Z forward. A rigid mesh is the case with no
directions and one joint, the root.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, Self

import numpy as np
from jaxtyping import Float, Int, UInt8

from phosa.model.smpl import Licensed
from phosa.model.texture import Texture
from phosa.model.value import Value

_NO_FACES: Final = np.empty((0, 3), int)


@dataclass(frozen=True, eq=False)
class Mesh(Value):
    vertices_m: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]  # anticlockwise, seen from outside
    directions_m: Float[np.ndarray, "directions vertices 3"]  # each one standard deviation long
    weights: Float[np.ndarray, "vertices joints"]
    # SMPL's pose blend shapes: what each entry of each joint's rotation matrix, less the identity, adds at rest.
    correctives_m: Float[np.ndarray, "9*(joints-1) vertices 3"] | None = None

    @classmethod
    def rigid(cls, vertices_m: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]) -> Self:
        count = len(vertices_m)
        return cls(np.array(vertices_m, float), np.array(faces, int), np.zeros((0, count, 3)), np.ones((count, 1)))

    def picked(self, vertices: Int[np.ndarray, "n"], faces: Int[np.ndarray, "faces 3"] = _NO_FACES) -> "Mesh":
        return self._mapped(lambda rows: rows.take(vertices, axis=-2), faces)

    def blended(
        self, corners: Int[np.ndarray, "n k"], shares: Float[np.ndarray, "n k"], faces: np.ndarray = _NO_FACES
    ) -> "Mesh":
        """Points between its vertices, skinned as those are."""
        return self._mapped(lambda rows: np.einsum("nk,...nkc->...nc", shares, rows[..., corners, :]), faces)

    def regressed(self, regressor: Float[np.ndarray, "n vertices"]) -> "Mesh":
        used = np.flatnonzero(regressor.any(axis=0))
        return self._mapped(lambda rows: regressor[:, used] @ rows[..., used, :], _NO_FACES)

    def _mapped(self, linear: Callable[[np.ndarray], np.ndarray], faces: Int[np.ndarray, "faces 3"]) -> "Mesh":
        correctives_m = None if self.correctives_m is None else linear(self.correctives_m).astype(np.float32, "C")
        return Mesh(linear(self.vertices_m), faces, linear(self.directions_m), linear(self.weights), correctives_m)

    @cached_property
    def edges(self) -> Int[np.ndarray, "edges 4"]:
        """Of a closed mesh: from, to, the face on the left and the face on the right."""
        start, end = self.faces.ravel(), np.roll(self.faces, -1, axis=1).ravel()
        order = np.lexsort((start > end, np.maximum(start, end), np.minimum(start, end)))
        rising, falling = order[start[order] < end[order]], order[start[order] > end[order]]
        return np.column_stack([start[rising], end[rising], rising // 3, falling // 3])


@dataclass(frozen=True, eq=False)
class Skeleton(Value):
    """Joints, parents first. Angles are rotation vectors in the rest frame's axes; the root's stay zero."""

    names: tuple[str, ...]
    parents: Int[np.ndarray, "joints"]  # the root's is -1
    joints_m: Float[np.ndarray, "joints 3"]
    directions_m: Float[np.ndarray, "directions joints 3"]
    lower_rad: Float[np.ndarray, "joints 3"]
    upper_rad: Float[np.ndarray, "joints 3"]
    relaxed_rad: Float[np.ndarray, "joints 3"]  # the pose to expect where nothing is seen
    spread_rad: Float[np.ndarray, "joints 3"]  # how far from it each angle usually strays

    @classmethod
    def rigid(cls) -> Self:
        zero = np.zeros((1, 3))
        return cls(("root",), np.array([-1]), zero, np.zeros((0, 1, 3)), zero, zero, zero, np.ones((1, 3)))


@dataclass(frozen=True, eq=False)
class Wireframe(Value):
    """An object's named keypoints. "left_x" and "right_x" mirror each other."""

    names: tuple[str, ...]
    points: Mesh  # with no faces, so that they are shaped and posed as the object is
    edges: Int[np.ndarray, "edges 2"]


@dataclass(frozen=True, eq=False)
class Shape(Value):
    """The body, or one exemplar of a category, at its usual size."""

    category: str
    name: str
    display: Mesh  # what the user sees and exports
    proxy: Mesh  # closed, about 1,000 faces, holes filled as they are in masks
    parts: Mapping[str, Int[np.ndarray, "_"]]  # display vertices; parts may overlap
    skeleton: Skeleton = field(default_factory=Skeleton.rigid)
    colours: UInt8[np.ndarray, "vertices 3"] | None = None  # of the display vertices' materials, in sRGB
    # The body's `LANDMARKS` as weighted sums of display vertices.
    landmark_regressor: Float[np.ndarray, "landmarks vertices"] | None = None
    texture: Texture | None = None  # of the display mesh, for exports; our own views show `colours`
    prevalence: float = 1.0  # how common its kind is, beside the commonest of its category
    licensed: Licensed | None = None
    keypoints: Wireframe | None = None
    # Its last directions are its category's principal components. This is where it lies along them, from their mean.
    usual_modes: Float[np.ndarray, "modes"] | None = None

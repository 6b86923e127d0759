"""What a term hands the solver: rows of residuals, each a pure function of a few points or parameters.

A term first makes its discrete choices, such as which points lie on the outline. Each residual's slopes along its
points are then found by differences, and the points know how they move with their instance.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Final, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
from jaxtyping import Float, Int

from phosa.kernels.chain import chain
from phosa.kernels.launch import plain
from phosa.kernels.probes import Hits
from phosa.losses.posed import GROWTH, Posed
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.shape import Mesh
from phosa.model.value import kept_with_value

Points: TypeAlias = Float[np.ndarray, "*n 3"]
Column: TypeAlias = Float[np.ndarray, "*n 1"]
Owner: TypeAlias = Posed | str  # of a vector that the solver changes: an instance, or the ground
Entries: TypeAlias = Int[np.ndarray, "entries"]  # of such a vector

_NUDGE: Final = 1e-7  # in metres or radians: slopes come out right to about six digits


@dataclass(frozen=True)
class Anchors:
    """Points fixed to an instance, each a weighted sum of a mesh's vertices."""

    owner: Posed
    mesh: Mesh
    vertices: Int[np.ndarray, "n k"]
    shares: Float[np.ndarray, "n k"]

    @classmethod
    def at_vertices(cls, owner: Posed, mesh: Mesh, vertices: Int[np.ndarray, "n"] | list[int]) -> Self:
        return cls(owner, mesh, np.asarray(vertices)[:, None], np.ones((len(vertices), 1)))

    @classmethod
    def at_middle(cls, owner: Posed, mesh: Mesh, vertices: Int[np.ndarray, "k"] | None = None) -> Self:
        vertices = np.arange(len(mesh.vertices_m)) if vertices is None else vertices
        return cls(owner, mesh, vertices[None], np.full((1, len(vertices)), 1 / len(vertices)))

    @classmethod
    def at_hits(cls, owner: Posed, mesh: Mesh, hits: Hits) -> Self:
        return cls(owner, mesh, mesh.faces[hits.faces], hits.weights)

    def __getitem__(self, chosen: np.ndarray) -> "Anchors":
        return Anchors(self.owner, self.mesh, self.vertices[chosen], self.shares[chosen])

    @cached_property
    def values(self) -> Float[np.ndarray, "n 3"]:
        """In metres, in the camera's frame."""
        return (self.shares[:, None] @ self.owner.points_m(self.mesh)[self.vertices])[:, 0]

    def chain(self, slopes: Float[np.ndarray, "n width 3"], entries: Entries) -> Float[np.ndarray, "n width entries"]:
        """From slopes along the points' coordinates to slopes along some entries of the owner's vector."""
        points = plain(self.values), plain(self.vertices, np.int64), plain(self.shares)
        return chain(plain(slopes), *points, *_skin(self.mesh), self.owner.motion, entries)


@kept_with_value
def _skin(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    return plain(mesh.weights), plain(mesh.directions_m)


def axis_of(posed: Posed, axis: int) -> tuple[Anchors, Anchors]:
    """The origin, and a point along one of the instance's own axes. A body's are those of its pelvis."""
    return Anchors.at_vertices(posed, posed.rig.axes, [0]), Anchors.at_vertices(posed, posed.rig.axes, [1 + axis])


@dataclass(frozen=True)
class Parameters:
    """Entries of an instance's vector, one to a row."""

    owner: Posed
    entries: Int[np.ndarray, "n"]
    values: Float[np.ndarray, "n 1"]

    def chain(self, slopes: Float[np.ndarray, "n width 1"], entries: Entries) -> Float[np.ndarray, "n width entries"]:
        return slopes * (self.entries[:, None, None] == entries)


def log_scale_of(posed: Posed, rows: int = 1) -> Parameters:
    """Gaps and depths are measured against this, or shrinking a whole group would pass for closing them."""
    return Parameters(posed, np.full(rows, GROWTH), np.full((rows, 1), np.log(posed.instance.scale)))


class Penalty(NamedTuple):
    """The cost of a residual: its square up to about `knee`, and beyond that its length to the `power`."""

    power: float
    knee: float = 1.0

    def cost(self, squares: np.ndarray) -> np.ndarray:
        return self.knee**2 * ((1 + squares / self.knee**2) ** (self.power / 2) - 1) / (self.power / 2)

    def slope(self, squares: np.ndarray) -> np.ndarray:
        return (1 + squares / self.knee**2) ** (self.power / 2 - 1)


SQUARED: Final = Penalty(2.0)
LINEAR: Final = Penalty(1.0)


class Input(Protocol):
    """Numbers that a residual takes, and how they change with their owner's vector."""

    @property
    def owner(self) -> Owner: ...

    @property
    def values(self) -> Float[np.ndarray, "n columns"]: ...

    def chain(self, slopes: np.ndarray, entries: Entries) -> np.ndarray: ...


@cache
def _nudges(widths: tuple[int, ...]) -> list[Float[np.ndarray, "columns 1 _"]]:
    """For each input, what to add to it so that one call moves each column of each input in turn."""
    return np.split(_NUDGE * np.eye(sum(widths))[:, None], np.cumsum(widths)[:-1], axis=-1)


@dataclass(frozen=True)
class Rows:
    """`residuals(*inputs, *constants)` is (n, width), and its row i depends on the inputs' row i alone.

    The inputs may come with more axes in front, so it must count axes from the end.
    """

    residuals: Callable[..., np.ndarray]
    inputs: tuple[Input, ...]
    constants: tuple[np.ndarray | float, ...]
    weights: Float[np.ndarray, "n"] | float = 1.0
    penalty: Penalty = SQUARED

    @cached_property
    def _values(self) -> Float[np.ndarray, "n width"]:
        return self.residuals(*(each.values for each in self.inputs), *self.constants)

    @cached_property
    def _squares(self) -> Float[np.ndarray, "n"]:
        return np.vecdot(self._values, self._values)

    @cached_property
    def cost(self) -> float:
        return float((self.weights * self.penalty.cost(self._squares)).sum())

    def linearised(
        self, free: Mapping[Owner, Entries]
    ) -> tuple[Float[np.ndarray, "m"], dict[Owner, Float[np.ndarray, "m entries"]]]:
        """Residuals and each free owner's Jacobian, weighted so that least squares on them follows the penalty."""
        # Rows are independent, so nudging a whole column gives every row's own slope along it.
        widths = tuple(each.values.shape[1] for each in self.inputs)
        nudged = (each.values + nudge for each, nudge in zip(self.inputs, _nudges(widths), strict=True))
        root = np.sqrt(self.weights * self.penalty.slope(self._squares))[:, None]
        slopes = ((self.residuals(*nudged, *self.constants) - self._values) * (root / _NUDGE)).transpose(1, 2, 0)
        jacobians: dict[Owner, np.ndarray] = {}
        for each, end, width in zip(self.inputs, accumulate(widths), widths, strict=True):
            if (entries := free.get(each.owner)) is not None:
                chained = each.chain(slopes[..., end - width : end], entries).reshape(self._values.size, len(entries))
                jacobians[each.owner] = jacobians[each.owner] + chained if each.owner in jacobians else chained
        return (root * self._values).ravel(), jacobians


def unit(vectors: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 3"]:
    return vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-18)[..., None]


def project_px(points_m: Points, focal_px: np.ndarray, centre_px: np.ndarray) -> Float[np.ndarray, "*n 2"]:
    return centre_px + focal_px * points_m[..., :2] / np.maximum(points_m[..., 2:], NEAR_PLANE_M)


def direction_residuals(start_m: Points, end_m: Points, expected: Points, spreads: np.ndarray) -> Points:
    """How far the way from start to end is from an expected unit vector, in spreads."""
    return (unit(end_m - start_m) - expected) / spreads

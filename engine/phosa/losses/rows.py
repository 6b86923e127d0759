"""What a term hands the solver: rows of residuals, each a pure torch function of a few points or parameters.

A term first makes its discrete choices, such as which points lie on the outline. Torch then differentiates each
residual with respect to its points, and the points know how they move with their instance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple, Self

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from phosa.kernels.probes import Hits
from phosa.losses.posed import GROWTH, Posed
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.shape import Mesh

_NEXT, _PREVIOUS = [1, 2, 0], [2, 0, 1]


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

    def _blend(self, per_vertex: Float[np.ndarray, "vertices c"]) -> Float[np.ndarray, "n c"]:
        return (self.shares[:, None] @ per_vertex[self.vertices])[:, 0]

    @cached_property
    def values(self) -> Float[np.ndarray, "n 3"]:
        """In metres, in the camera's frame."""
        return self._blend(self.owner.points_m(self.mesh))

    def chain(self, slopes: Float[np.ndarray, "width n 3"]) -> Float[np.ndarray, "width n size"]:
        """From slopes along the points' coordinates to slopes along the owner's vector."""
        owner, points_m = self.owner, self.values
        moments = points_m[:, _NEXT] * slopes[..., _PREVIOUS] - points_m[:, _PREVIOUS] * slopes[..., _NEXT]
        chained = np.concatenate([moments, slopes], axis=-1) @ owner.twists
        chained[..., GROWTH] = (points_m * slopes).sum(axis=-1)
        instance, weights = owner.instance, self._blend(self.mesh.weights)
        # Exact for a point that follows one bone, and close enough for a step where several share it.
        chained[..., owner.angles] *= (weights @ owner.rig.descends_from).repeat(3, axis=1)
        if instance.coefficients.size:
            turns = (weights @ instance.bones.rotations.reshape(-1, 9)).reshape(-1, 3, 3)
            rest_m = np.einsum("nk,dnkc->ncd", self.shares, self.mesh.directions_m[:, self.vertices])
            moved_m = turns @ rest_m + (weights @ owner.offset_directions_m).transpose(1, 2, 0)
            own_slopes = slopes @ (instance.scale * instance.rotation)
            chained[..., owner.coefficients] = (own_slopes.transpose(1, 0, 2) @ moved_m).transpose(1, 0, 2)
        return chained


def axis_of(posed: Posed, axis: int) -> tuple[Anchors, Anchors]:
    """The origin, and a point along one of the instance's own axes. A body's are those of its pelvis."""
    return Anchors.at_vertices(posed, posed.rig.axes, [0]), Anchors.at_vertices(posed, posed.rig.axes, [1 + axis])


@dataclass(frozen=True)
class Parameters:
    """Entries of an instance's vector, one to a row."""

    owner: Posed
    entries: Int[np.ndarray, "n"]
    values: Float[np.ndarray, "n 1"]

    def chain(self, slopes: Float[np.ndarray, "width n 1"]) -> Float[np.ndarray, "width n size"]:
        return slopes * (self.entries[:, None] == np.arange(self.owner.size))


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


@dataclass(frozen=True)
class Rows:
    """`residuals(*inputs, *constants)` is (n, width), and its row i depends on the inputs' row i alone."""

    residuals: Callable[..., Tensor]
    inputs: tuple[Anchors | Parameters, ...]
    constants: tuple[np.ndarray | float, ...]
    weights: Float[np.ndarray, "n"] | float = 1.0
    penalty: Penalty = SQUARED

    @cached_property
    def _evaluated(self) -> tuple[list[Tensor], Tensor]:
        with torch.enable_grad():
            inputs = [torch.from_numpy(each.values).requires_grad_() for each in self.inputs]
            constants = (torch.tensor(each) if isinstance(each, np.ndarray) else each for each in self.constants)
            return inputs, self.residuals(*inputs, *constants)

    @cached_property
    def _values(self) -> Float[np.ndarray, "n width"]:
        return self._evaluated[1].detach().numpy()

    @cached_property
    def cost(self) -> float:
        return float((self.weights * self.penalty.cost((self._values**2).sum(axis=1))).sum())

    def linearised(self) -> tuple[Float[np.ndarray, "m"], dict[Posed, Float[np.ndarray, "m size"]]]:
        """Residuals and each owner's Jacobian, weighted so that least squares on them follows the penalty."""
        inputs, output = self._evaluated
        count, width = output.shape
        # Rows are independent, so one backward pass for each column gives every row's own slopes.
        seeds = torch.eye(width, dtype=output.dtype)[:, None].expand(width, count, width)
        slopes = [torch.autograd.grad(output, inputs, seed, retain_graph=True) for seed in seeds]
        root = np.sqrt(self.weights * self.penalty.slope((self._values**2).sum(axis=1)))[:, None]
        jacobians: dict[Posed, np.ndarray] = {}
        for each, columns in zip(self.inputs, zip(*slopes, strict=True), strict=True):
            chained = each.chain(root * np.array([column.numpy() for column in columns]))
            jacobians[each.owner] = jacobians.get(each.owner, 0) + chained.reshape(count * width, -1)
        return (root * self._values).T.ravel(), jacobians


def project_px(points_m: Float[Tensor, "n 3"], focal_px: Tensor, centre_px: Tensor) -> Float[Tensor, "n 2"]:
    return torch.addcmul(centre_px, focal_px, points_m[:, :2] / points_m[:, 2:].clamp(min=NEAR_PLANE_M))


def direction_residuals(
    start_m: Float[Tensor, "n 3"], end_m: Float[Tensor, "n 3"], expected: Float[Tensor, "n 3"], spreads: Tensor
) -> Float[Tensor, "n 3"]:
    """How far the way from start to end is from an expected unit vector, in spreads."""
    along_m = end_m - start_m
    return (along_m / torch.linalg.vector_norm(along_m, dim=1, keepdim=True) - expected) / spreads

"""Gives an exemplar its stretch, as linear directions, and its hinge, as joints."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial.transform import Rotation

from phosa.model.flexing import MOST_SPREADS, MOST_STRETCH
from phosa.model.shape import Mesh, Skeleton

# For each set of axes that stretch together, such as "xz": one standard deviation, as a share of their length.
Stretches: TypeAlias = Mapping[str, float]

FULL_SPREAD: Final = MOST_STRETCH / MOST_SPREADS
_ROUND_WITHIN: Final = 0.05


class Pivot(NamedTuple):
    """A hinge's line, and its angles about it."""

    name: str
    point_m: Float[np.ndarray, "3"]
    axis: Float[np.ndarray, "3"]
    built_deg: float  # the angle at which the mesh is made
    limits_deg: tuple[float, float]
    spread_deg: float


def stretches_of(vertices_m: Float[np.ndarray, "n 3"]) -> Stretches:
    """Each axis on its own, except that what is round stays round: a bottle's girth is one, and a ball has none."""
    turns_rad = np.linspace(0, np.pi, 8, endpoint=False)
    ways = np.array([np.cos(turns_rad), np.sin(turns_rad)])
    widths_m = {a + b: np.ptp(vertices_m[:, _axes(a + b)] @ ways, axis=0) for a, b in combinations("xyz", 2)}
    round_in = [plane for plane, each in widths_m.items() if np.ptp(each) < _ROUND_WITHIN * each.mean()]
    if len(round_in) > 1:
        return {}
    return dict.fromkeys([*round_in, *(axis for axis in "xyz" if axis not in "".join(round_in))], FULL_SPREAD)


def _axes(names: str) -> list[bool]:
    return [axis in names for axis in "xyz"]


def _directions_m(points_m: Float[np.ndarray, "n 3"], stretches: Stretches) -> Float[np.ndarray, "directions n 3"]:
    shares = np.array([np.multiply(_axes(names), spread) for names, spread in stretches.items()])
    return shares.reshape(-1, 1, 3) * points_m


def stretchable(mesh: Mesh, stretches: Stretches, followed_m: Float[np.ndarray, "vertices 3"] | None = None) -> Mesh:
    """Each vertex moves as the point that it follows does: by default, itself."""
    return replace(mesh, directions_m=_directions_m(mesh.vertices_m if followed_m is None else followed_m, stretches))


def hinged(mesh: Mesh, swings: Bool[np.ndarray, "vertices"]) -> Mesh:
    """For the joints of a `skeleton` with a pivot."""
    return replace(mesh, weights=np.eye(4)[np.where(swings, 3, 0)])


def skeleton(stretches: Stretches, pivot: Pivot | None = None) -> Skeleton:
    """A joint's limits hold for each axis apart, so a hinge is three joints at one point.

    The first is fixed, and turns X onto the hinge's line. The second turns about X. The third is fixed too, and undoes
    both at the angle at which the mesh is made.
    """
    if not pivot:
        return replace(Skeleton.rigid(), directions_m=np.zeros((len(stretches), 1, 3)))
    mount = Rotation.align_vectors(pivot.axis, (1, 0, 0))[0]
    built = Rotation.from_euler("x", pivot.built_deg, degrees=True)
    relaxed_rad = np.array([np.zeros(3), mount.as_rotvec(), built.as_rotvec(), (mount * built).inv().as_rotvec()])
    lower_rad, upper_rad, spread_rad = relaxed_rad.copy(), relaxed_rad.copy(), np.ones((4, 3))
    lower_rad[2, 0], upper_rad[2, 0], spread_rad[2, 0] = np.radians([*pivot.limits_deg, pivot.spread_deg])
    joints_m = np.array([np.zeros(3), *[pivot.point_m] * 3])
    names = "root", f"{pivot.name}_mount", pivot.name, f"{pivot.name}_piece"
    directions_m = _directions_m(joints_m, stretches)
    return Skeleton(names, np.arange(4) - 1, joints_m, directions_m, lower_rad, upper_rad, relaxed_rad, spread_rad)

"""Sets of an object's poses: which of them differ, and which others would cast much the same silhouettes."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from phosa.kernels.silhouettes import HINGE, ORIGIN
from phosa.model.shape import Shape
from phosa.model.value import kept_with_value

_LEAST_DIFFERENCE: Final = 0.3  # between distinct poses; a turn by 1 radian makes a difference of about 1
_MOST_ALIKE: Final = 2  # exemplars in one pose, so that they do not crowd out the other poses
_HALF_TURNS: Final = np.array([(1, 1, 1), (-1, 1, -1), (-1, -1, 1), (1, -1, -1)])  # none; about Y, Z and X


class PoseSet(NamedTuple):
    exemplars: Int[np.ndarray, "n"]  # each pose's index among the category's
    poses: Float[np.ndarray, "n numbers"]  # as the kernels take them
    costs: Float[np.ndarray, "n"]

    @property
    def rotations(self) -> Float[np.ndarray, "n 3 3"]:
        return self.poses[:, :ORIGIN].reshape(-1, 3, 3)

    def picked(self, chosen: np.ndarray | slice) -> "PoseSet":
        return PoseSet(*(each[chosen] for each in self))

    def joined(self, other: "PoseSet") -> "PoseSet":
        return PoseSet(*map(np.concatenate, zip(self, other, strict=True)))


@kept_with_value
def _traits(shape: Shape) -> Float[np.ndarray, "2 3"]:
    """For each axis: the shape's extent, and whether its two ends differ. A bat's roll shows in neither."""
    points_m = shape.proxy.vertices_m
    spreads = np.ptp(points_m, axis=0) / np.ptp(points_m, axis=0).max()
    parts_m = (shape.display.vertices_m[part] for part in shape.parts.values() if len(part))
    # A part near the middle, such as a board's deck, must still tell which side is up.
    ways_m = np.array([each.mean(axis=0) for each in (points_m, *parts_m)]) - (points_m.min(0) + points_m.max(0)) / 2
    return np.array([spreads, (np.abs(ways_m) / (np.ptp(points_m, axis=0) + 1e-9) > 0.05).any(axis=0)])


def distinct_best(found: PoseSet, shapes: Sequence[Shape], count: int, margin: float = np.inf) -> PoseSet:
    """Best first, and none that costs more than `margin` above the best."""
    order = found.costs.argsort(kind="stable")[: 3 * count]
    found = found.picked(order[found.costs[order] < found.costs.min(initial=np.inf) + margin])
    spreads, ends = np.max([_traits(shape) for shape in shapes], axis=0)
    rotations, depths_m = found.rotations, found.poses[:, ORIGIN + 2]
    lengths_m = np.array([np.ptp(shape.proxy.vertices_m, axis=0).max() for shape in shapes])[found.exemplars]
    looks = np.concatenate([0.7 * rotations * spreads @ rotations.mT, 0.6 * rotations * ends], axis=2)
    looks = np.column_stack([looks.reshape(-1, 18), np.log(depths_m / lengths_m)])
    squares = (looks**2).sum(axis=1)
    alike = squares[:, None] + squares - 2 * looks @ looks.T < _LEAST_DIFFERENCE**2
    crowding = alike * np.where(found.exemplars[:, None] == found.exemplars, _MOST_ALIKE, 1)
    crowded = np.zeros(len(looks), int)
    chosen: list[int] = []
    for rank in range(len(looks)):
        if crowded[rank] < _MOST_ALIKE and len(chosen) < count:
            chosen.append(rank)
            crowded += crowding[rank]
    return found.picked(np.array(chosen, int))


def lookalikes(found: PoseSet, upright: bool) -> PoseSet:
    """Each pose turned end for end, or upside down if it may be; and all of those with near and far exchanged."""
    rays = found.poses[:, ORIGIN:HINGE] / np.linalg.norm(found.poses[:, ORIGIN:HINGE], axis=1, keepdims=True)
    # Most things are their own mirror image from side to side, which makes a rotation of the reflection.
    reflected = (np.eye(3) - 2 * rays[:, None] * rays[..., None]) @ found.rotations * (-1, 1, 1)
    turns = _HALF_TURNS[: 2 if upright else 4]
    rotations = [each * turn for each in (found.rotations, reflected) for turn in turns][1:]
    others = found.picked(np.tile(np.arange(len(rays)), len(rotations)))
    others.poses[:, :ORIGIN] = np.reshape(rotations, (-1, ORIGIN))
    return others

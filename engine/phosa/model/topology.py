"""The keypoints of cars, chairs and couches (Li et al. 2017, DISCO): their names, edges and surfaces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

import numpy as np
from jaxtyping import Float, Int


def mirror_pairs(names: Sequence[str]) -> Int[np.ndarray, "pairs 2"]:
    """The indices of each "left_x" and its "right_x"."""
    twins = {index: "right_" + name.removeprefix("left_") for index, name in enumerate(names) if name[:5] == "left_"}
    return np.array([(index, names.index(twin)) for index, twin in twins.items() if twin in names], int).reshape(-1, 2)


@dataclass(frozen=True)
class Topology:
    """One side is described, by the numbers of its points. The other mirrors it."""

    side: tuple[str, ...]
    lines: tuple[tuple[int, ...], ...]  # paths along a side
    spans: tuple[tuple[int, ...], ...]  # paths that sweep a surface from one side to the other
    panels: tuple[tuple[int, ...], ...]  # polygons of a side
    wheels: tuple[tuple[int, int], ...] = ()  # a centre, and the first of its arch's four points

    @property
    def names(self) -> tuple[str, ...]:
        """The left side's, then the right's."""
        return tuple(f"{side}_{name}" for side in ("left", "right") for name in self.side)

    @property
    def edges(self) -> Int[np.ndarray, "edges 2"]:
        half = len(self.side)
        along = np.array([edge for line in self.lines for edge in pairwise(line)])
        across = np.unique(np.concatenate(self.spans))[:, None] + (0, half)
        return np.vstack([along, along + half, across])

    def both_sides(self, left_m: Float[np.ndarray, "side 3"]) -> Float[np.ndarray, "keypoints 3"]:
        return np.vstack([left_m, np.multiply(left_m, (-1, 1, 1))])

    def surfaces(self, points: Float[np.ndarray, "keypoints d"]) -> list[Float[np.ndarray, "corners d"]]:
        """Polygons, in the photo or in space. A wheel is a hexagon: its arch, and the arch's top turned about it."""
        sides = left, right = np.split(points, 2)
        edges = (edge for span in self.spans for edge in pairwise(span))
        polygons = [np.array([left[a], left[b], right[b], right[a]]) for a, b in edges]
        for side in sides:
            polygons += [side[list(panel)] for panel in self.panels]
            polygons += [np.vstack([side[a : a + 4], 2 * side[hub] - side[a + 1 : a + 3]]) for hub, a in self.wheels]
        return polygons


_ARCH: Final = ("arch_back", "arch_top_back", "arch_top_front", "arch_front")
CAR: Final = Topology(
    side=(
        *("front_bumper", "bonnet", "windscreen_bottom", "windscreen_top"),
        *("rear_window_top", "rear_window_bottom", "boot", "rear_bumper"),
        *(f"{end}_{corner}" for end in ("rear", "front") for corner in _ARCH),
        *("rear_wheel", "front_wheel"),
    ),
    lines=((*range(16), 0), (2, 5)),
    spans=(tuple(range(8)),),
    panels=(tuple(range(16)),),
    wheels=((16, 8), (17, 12)),
)
# Where there are no armrests, their points are the seat's.
SEAT: Final = Topology(
    side=("front_foot", "rear_foot", "seat_front", "seat_rear", "back_top", "arm_front", "arm_rear"),
    lines=((0, 2, 3, 1), (3, 4), (2, 5, 6, 3)),
    spans=((2, 3, 4),),
    panels=((2, 5, 6, 3),),
)
# Upholstered down to its feet.
SOFA: Final = Topology(
    SEAT.side, SEAT.lines, spans=((0, 2, 3, 4, 1),), panels=((0, 5, 6, 4, 1), *SEAT.panels, (0, 2, 5))
)
TOPOLOGIES: Final = {"car": CAR, "chair": SEAT, "couch": SOFA}

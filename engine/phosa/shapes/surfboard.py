"""A surfboard, nose at +Z and fins below."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import IRON, WHITE, Kit, spaced
from phosa.shapes.solid import Solid, both_sides, loft, plate

# A swept-back fin one unit deep, as (y, z) from its trailing root.
_FIN: Final = (
    (0.12, 0.0), (-0.3, 0.03), (-0.6, -0.08), (-0.85, -0.3), (-0.97, -0.32), (-1.0, -0.15), (-0.88, 0.2),
    (-0.6, 0.55), (-0.25, 0.82), (0.12, 1.0),
)  # fmt: skip


@dataclass(frozen=True)
class Surfboard(Design):
    category: ClassVar = "surfboard"
    stretches: ClassVar = {"x": 0.08, "z": 0.06}

    length_m: float = 1.85
    width_m: float = 0.49
    thickness_m: float = 0.06
    tail_width_m: float = 0.15
    nose_roundness: float = 0.0  # from 0, pointed, to 1, a longboard's
    nose_rocker_m: float = 0.12
    tail_rocker_m: float = 0.05
    fin_depth_m: float = 0.115
    side_fins: bool = True
    colour: Colour = (40, 150, 200)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        # From -1 at the tail to 1 at the nose, closer together where the nose curves.
        even = spaced(-1.0, 0.95, kit.pick(0.08 / self.length_m, 0.11))
        along = np.array([*even, *kit.pick((0.97, 0.985, 0.995), (0.985,)), 1.0])[:, None]
        tail_share = self.tail_width_m / self.width_m
        tail = tail_share + (1 - tail_share) * (1 - np.abs(along) ** (2.3 + self.nose_roundness))
        nose = (1 - np.abs(along) ** (2.3 + self.nose_roundness)) ** (0.85 - 0.38 * self.nose_roundness)
        half_width_m = self.width_m / 2 * np.maximum(np.where(along < 0, tail, nose), 0.03)
        half_thickness_m = self.thickness_m / 2 * (1 - 0.78 * np.abs(along) ** 3)
        half = kit.pick((0.02, 0.16, 0.3, 0.44, 0.58, 0.72, 0.86, 0.96), (0.45, 0.88))
        across = np.array([-1.0, *-np.array(half[::-1]), *half])
        x = np.append(across, -across)
        y = np.repeat([1.0, -1.0], len(across)) * np.sqrt(1 - np.abs(x) ** 3)
        rings_m = np.broadcast_arrays(
            half_width_m * x, self._rocker_m(along) + half_thickness_m * y, along * self.length_m / 2
        )
        board = loft(WHITE, np.stack(rings_m, axis=-1))
        centres_m = board.centres_m
        share = np.abs(centres_m[:, 0]) / np.interp(centres_m[:, 2], rings_m[2][:, 0], half_width_m[:, 0])
        yield board.painted(self.colour, share > 0.72).painted((170, 120, 70), share < 0.02).topped("deck")
        yield self._fin(kit, 0.1, 0.0)
        if self.side_fins:
            yield from both_sides(self._fin(kit, 0.28, 0.26 * self.width_m))

    def _rocker_m(self, along: np.ndarray) -> np.ndarray:
        return np.where(along < 0, self.tail_rocker_m, self.nose_rocker_m) * np.abs(along) ** 2.6

    def _fin(self, kit: Kit, from_tail_m: float, x_m: float) -> Solid:
        y_m, z_m = (np.array(_FIN)[:: kit.pick(1, 3)] * self.fin_depth_m).T
        z_m += from_tail_m - self.length_m / 2
        y_m = np.minimum(y_m - 0.012, 0.0) + self._rocker_m(2 * z_m / self.length_m)
        return plate(IRON, np.column_stack([0 * z_m, y_m, z_m]), 0.007).moved((x_m, 0.0, 0.0))


EXEMPLARS = {
    "shortboard": Surfboard(),
    "funboard": Surfboard(2.2, 0.55, 0.07, 0.16, 0.6, 0.11, colour=(240, 176, 50)),
    "longboard": Surfboard(2.75, 0.58, 0.078, 0.2, 1.0, 0.1, 0.07, 0.2, side_fins=False, colour=(206, 72, 60)),
}

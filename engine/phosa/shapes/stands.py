"""Benches that are more than a seat and a back: a picnic table, tiers at a sports ground, and a solid block."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import STEEL, Kit, shaded
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides

_STEP_M: Final = 0.042
_PLANK_M: Final = 0.04  # thickness


def _seat(kit: Kit, colour: Colour, length_m: float, depth_m: float) -> Solid:
    return kit.pad(colour, (length_m, _PLANK_M, depth_m), 0.008, _STEP_M).topped("seat")


@dataclass(frozen=True)
class PicnicBench(Design):
    category: ClassVar = "bench"

    length_m: float = 1.8
    seat_height_m: float = 0.44
    seat_reach_m: float = 0.62  # from the middle of the table to the middle of a seat
    table_height_m: float = 0.75
    table_depth_m: float = 0.72
    colour: Colour = (170, 128, 84)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        seat_m, table_m, frame, x_m = (
            self.seat_height_m,
            self.table_height_m,
            shaded(self.colour, 0.8),
            self.length_m / 3,
        )
        yield kit.pad(self.colour, (self.length_m, _PLANK_M, self.table_depth_m), 0.008).moved(UP * table_m)
        yield from both_sides(
            kit.box(frame, (x_m, seat_m - 0.08, 0.0), (0.045, 0.09, 2 * self.seat_reach_m + 0.2), 0.005),
            kit.box(frame, (x_m, table_m - 0.07, 0.0), (0.045, 0.07, self.table_depth_m - 0.04), 0.005),
        )
        for side in (FORWARD, -FORWARD):
            yield _seat(kit, self.colour, self.length_m, 0.26).moved(UP * seat_m + side * self.seat_reach_m)
            leg_m = np.array([UP * (table_m - 0.06) + 0.2 * side, 0.02 * UP + 0.95 * self.seat_reach_m * side])
            yield from both_sides(kit.tube(frame, leg_m + (x_m + 0.015) * LEFT, 0.045, widening=0.6))


@dataclass(frozen=True)
class Bleachers(Design):
    category: ClassVar = "bench"

    length_m: float = 2.7
    tiers: int = 3
    seat_height_m: float = 0.43  # of the lowest
    rise_m: float = 0.22
    tread_m: float = 0.62
    colour: Colour = (198, 202, 208)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        x_m, run_m = 0.36 * self.length_m, (self.tiers - 1) * self.tread_m
        yield from both_sides(kit.box(STEEL, (x_m, 0.02, -run_m / 2), (0.05, 0.04, run_m + 0.3), 0.005))
        for tier in range(self.tiers):
            top_m = np.array([0.0, self.seat_height_m + tier * self.rise_m, -tier * self.tread_m])
            yield _seat(kit, self.colour, self.length_m, 0.25).moved(top_m)
            yield from both_sides(kit.tube(STEEL, [(x_m, 0.01, top_m[2]), top_m + x_m * LEFT - 0.02 * UP], 0.024))
            if tier:
                board_m = top_m - UP * self.seat_height_m + FORWARD * self.tread_m / 2
                yield kit.pad(shaded(self.colour, 0.85), (self.length_m, _PLANK_M, 0.25), 0.008).moved(board_m)
                bearer = kit.box(STEEL, (x_m, -0.05, 0.0), (0.03, 0.04, self.tread_m), 0.005)
                yield from both_sides(bearer.moved(board_m))


@dataclass(frozen=True)
class BlockBench(Design):
    category: ClassVar = "bench"

    length_m: float = 1.9
    seat_height_m: float = 0.45
    seat_depth_m: float = 0.5
    colour: Colour = (176, 172, 162)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        slab = kit.pad(self.colour, (self.length_m, 0.1, self.seat_depth_m), 0.015, _STEP_M)
        yield slab.topped("seat").moved(UP * self.seat_height_m)
        base_m = np.array([self.length_m - 0.1, self.seat_height_m - 0.05, self.seat_depth_m - 0.12])
        yield kit.box(shaded(self.colour, 0.88), UP * base_m / 2, base_m, 0.01)

"""A step-through scooter, which COCO counts as a motorcycle."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phosa.shapes.kit import BLACK, IRON, RUBBER, STEEL, Kit
from phosa.shapes.motorised import TAIL_LIGHT, Motorised
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides


@dataclass(frozen=True)
class Scooter(Motorised):
    floor_height_m: float = 0.33
    body_width_m: float = 0.42
    shield_width_m: float = 0.46

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        radius_m, floor_m, deck_m = self.wheel_radius_m, self.floor_height_m, self.seat_height_m - 0.07
        step_m, half_m = self.seat_place_m + 0.24, self.body_width_m / 2
        yield from self._wheels(kit)
        yield from self._handlebar(kit)
        yield self._seat(kit, -0.17)
        cowl_m = [
            (-0.36, radius_m + 0.22, deck_m - 0.1, 0.07),
            (-0.16, radius_m + 0.17, deck_m + 0.03, 0.75 * half_m),
            (0.1, radius_m + 0.12, deck_m + 0.03, half_m),
            (step_m - 0.2, floor_m - 0.11, deck_m + 0.01, 0.85 * half_m),
            (step_m - 0.06, floor_m - 0.12, deck_m, 0.14),
            (step_m + 0.04, floor_m - 0.1, floor_m + 0.08, 0.1),
        ]
        cowl = kit.body(self.colour, cowl_m, 2.8, 20, 0.04)
        yield cowl.painted(TAIL_LIGHT, cowl.facing(-FORWARD, 5.0))
        toe_m = self.wheelbase_m - radius_m - 0.07
        boards_m = [(step_m - 0.2, floor_m - 0.13, floor_m, 0.19), (toe_m, floor_m - 0.11, floor_m, 0.21)]
        floor = kit.body(self.colour, boards_m, 6.0, 28, 0.03)
        mat = floor.facing(UP, 30.0) & (floor.centres_m[:, 2] > step_m - 0.03)
        yield floor.painted(RUBBER, mat).labelled("footrest", mat)
        # The leg shield is a body along Z, stood on end: its rows are (height, -front, -back, half width).
        wide_m, neck_m, knee_m = self.shield_width_m / 2, self._head_m[2], 2 * radius_m + 0.1
        shield_m = [
            (floor_m - 0.11, -toe_m - 0.02, -toe_m + 0.07, 0.2),
            (floor_m + 0.1, -toe_m - 0.1, -toe_m + 0.01, wide_m),
            (knee_m, -self._on_fork_m(knee_m)[2] - 0.11, -toe_m - 0.02, wide_m),
            (self.head_height_m - 0.06, -neck_m - 0.12, -neck_m + 0.03, 0.78 * wide_m),
            (self.head_height_m, -neck_m - 0.05, -neck_m + 0.04, 0.07),
        ]
        yield kit.body(self.colour, shield_m, 2.4, 20, 0.04).turned(LEFT, -90.0)
        yield self._mudguard(kit, self.wheelbase_m, self.front_tyre_m + 0.06, (-85.0, 55.0))
        nacelle_m = np.array([0.0, self.bar_height_m - 0.015, neck_m - 0.04])
        yield kit.tube(self.colour, [self._on_fork_m(2 * radius_m - 0.02), nacelle_m], 0.045).swinging()
        across_m = nacelle_m + np.outer((-0.2, 0.0, 0.2), LEFT)
        yield kit.tube(self.colour, across_m, (0.028, 0.065, 0.028), 10, 0.04).swinging()
        yield self._headlamp(kit, nacelle_m + 0.07 * FORWARD, 0.07)
        casing_m = [(-0.1, radius_m - 0.06, radius_m + 0.07, 0.14), (step_m - 0.15, floor_m - 0.17, floor_m, 0.15)]
        yield kit.body(IRON, casing_m, 4.0, step_m=0.15)
        if kit.fine:
            yield self._mudguard(kit, 0.0, self.rear_tyre_m, (-80.0, 0.0)).painted(BLACK)
            fork_m = np.array([self._on_fork_m(radius_m - 0.02), self._on_fork_m(2 * radius_m)])
            yield from both_sides(kit.tube(STEEL, fork_m + LEFT * (self.front_tyre_m / 2 + 0.015), 0.02).swinging())

"""A motocross or trail bike: tall and slim, with a flat seat and its front mudguard high above the wheel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phosa.shapes.kit import BLACK, CHROME, IRON, STEEL, TOUCH_STEP_M, WHITE, Kit
from phosa.shapes.motorised import Motorised
from phosa.shapes.solid import LEFT, UP, Solid, both_sides, lathe, plate


@dataclass(frozen=True)
class DirtBike(Motorised):
    clearance_m: float = 0.33

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        yield from self._wheels(kit)
        yield from self._handlebar(kit, mirrors=False)
        yield from (piece.swinging() for piece in self._fork(kit))
        yield from self._chassis(kit)
        yield from self._bodywork(kit)

    def _fork(self, kit: Kit) -> Iterator[Solid]:
        side_m, (_, head_m, neck_m) = LEFT * (self.front_tyre_m / 2 + 0.045), self._head_m
        axle_m, crown_m = self._on_fork_m(self.wheel_radius_m - 0.02), self._on_fork_m(head_m - 0.19)
        yield from both_sides(kit.tube(CHROME, [axle_m + side_m, self._head_m + side_m], (0.024, 0.03)))
        for clamp_m in (crown_m, self._head_m - 0.02 * UP):
            yield kit.box(IRON, clamp_m, (2 * side_m[0] + 0.07, 0.035, 0.09), 0.01)
        guard_m = np.array([(-0.14, -0.13, -0.09, 0.06), (0.08, -0.04, 0.02, 0.08), (0.45, -0.04, -0.015, 0.055)])
        yield kit.body(self.colour, guard_m).moved(crown_m)
        number = kit.box(WHITE, (0.0, 0.0, 0.0), (0.2, 0.24, 0.05), 0.015).turned(LEFT, -self.rake_deg)
        yield number.moved((0.0, head_m - 0.06, neck_m + 0.08))

    def _chassis(self, kit: Kit) -> Iterator[Solid]:
        radius_m, low_m, arm_m = self.wheel_radius_m, self.clearance_m, self.rear_tyre_m / 2 + 0.035
        rear_m, front_m, under_m = radius_m + 0.2, self.wheelbase_m - radius_m - 0.13, self.seat_height_m - 0.14
        neck_m, peg_m = self._on_fork_m(self.head_height_m - 0.12), np.array([0.0, low_m + 0.07, rear_m + 0.03])
        case_m = [(rear_m, low_m + 0.02, low_m + 0.26, 0.11), (front_m, low_m, low_m + 0.22, 0.13)]
        yield kit.body(IRON, case_m, 4.0, step_m=0.1)
        yield kit.box(STEEL, (0.0, low_m + 0.3, front_m - 0.13), (0.17, 0.24, 0.18), 0.02)
        yield kit.tube(IRON, [peg_m - 0.15 * LEFT, peg_m + 0.15 * LEFT], 0.012)
        silencer_m = [(0.08, under_m - 0.12, rear_m - 0.12), (0.11, under_m - 0.02, 0.2), (0.11, under_m + 0.04, -0.1)]
        yield from both_sides(
            kit.tube(STEEL, [(arm_m, radius_m, -0.04), (arm_m, low_m + 0.14, rear_m + 0.04)], 0.033, 6, widening=0.6),
            kit.tube(IRON, [peg_m + 0.13 * LEFT, peg_m + 0.24 * LEFT], 0.018, 6, TOUCH_STEP_M).topped("footrest"),
            kit.tube(CHROME, silencer_m, (0.022, 0.04, 0.042), 10),
        )
        if not kit.fine:
            outline_m = [(0, low_m + 0.1, rear_m), (0, low_m + 0.1, front_m), neck_m, (0, under_m, 0.3)]
            yield plate(IRON, outline_m, 0.05)
            return
        cradle_m = [neck_m, (0.05, low_m + 0.12, front_m + 0.03), (0.07, low_m, front_m - 0.08), (0.09, low_m, rear_m)]
        yield kit.tube(self.colour, [(0.0, low_m + 0.15, rear_m - 0.05), (0.0, under_m, rear_m + 0.03)], 0.04)
        yield from both_sides(
            kit.tube(STEEL, cradle_m, 0.017, 6, 0.08),
            kit.tube(STEEL, [(0.1, low_m, rear_m), (0.1, low_m + 0.3, rear_m + 0.03), neck_m], 0.026, 6, 0.08),
            self._with_wheel(lathe(STEEL, [(0.052, 0.13), (0.056, 0.13)], 16), self.wheelbase_m),
        )

    def _bodywork(self, kit: Kit) -> Iterator[Solid]:
        seat_m, place_m, neck_m = self.seat_height_m, self.seat_place_m, self._head_m[2]
        saddle_m = [
            (0.02, seat_m - 0.03, seat_m + 0.03, 0.075),
            (place_m, seat_m - 0.09, seat_m, 0.1),
            (place_m + 0.33, seat_m - 0.04, seat_m + 0.035, 0.055),
        ]
        yield kit.body(BLACK, saddle_m, 3.2, 28, 0.032).topped("seat")
        tail_m = [
            (-0.33, seat_m + 0.03, seat_m + 0.05, 0.055),
            (0.05, seat_m - 0.08, seat_m + 0.005, 0.1),
            (place_m - 0.15, seat_m - 0.29, seat_m - 0.04, 0.115),
            (place_m + 0.12, seat_m - 0.2, seat_m - 0.05, 0.095),
        ]
        yield kit.body(WHITE, tail_m, 3.2, step_m=0.07)
        tank_m = [
            (place_m + 0.1, seat_m - 0.19, seat_m - 0.04, 0.09),
            (neck_m - 0.12, seat_m - 0.3, seat_m + 0.06, 0.15),
            (neck_m - 0.02, seat_m - 0.16, seat_m + 0.04, 0.16),
        ]
        yield kit.body(self.colour, tank_m, 3.0)

"""An upholstered couch, long in X. Whoever sits on it faces +Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import IRON, Kit, shaded
from phosa.shapes.solid import FORWARD, LEFT, Solid, both_sides

_STEP_M: Final = 0.065
_FOOT_M: Final = 0.07
_CUSHION_M: Final = 0.15  # thickness


def up_the_back(length_m: float, recline_deg: float) -> np.ndarray:
    return length_m * np.array([0.0, np.cos(np.radians(recline_deg)), -np.sin(np.radians(recline_deg))])


@dataclass(frozen=True)
class Couch(Design):
    category: ClassVar = "couch"

    seats: int = 3
    seat_width_m: float = 0.59
    seat_height_m: float = 0.43
    seat_depth_m: float = 0.55
    back_height_m: float = 0.86  # above the ground
    arm_height_m: float = 0.62
    arm_width_m: float = 0.18
    recline_deg: float = 14.0
    colour: Colour = (104, 122, 146)

    @property
    def left_keypoints_m(self) -> np.ndarray:
        x_m, seat_m, front_m = self.seats * self.seat_width_m / 2, self.seat_height_m, self.seat_depth_m
        arm_x_m, seat = x_m + self.arm_width_m / 2, [(x_m, seat_m, front_m), (x_m, seat_m, 0.0)]
        top_m = np.add((x_m, seat_m, -0.07), up_the_back(self.back_height_m - seat_m, self.recline_deg))
        arm = [(arm_x_m, self.arm_height_m, front_m - 0.03), (arm_x_m, self.arm_height_m, -0.12)]
        feet = [(arm_x_m, 0.0, front_m - 0.1), (arm_x_m, 0.0, -0.21)]
        return np.array([*feet, *seat, top_m, *(arm if self.arm_height_m > seat_m else seat)])

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The seat meets the back at z = 0, and the ground is at y = 0."""
        inner_m, rise_m = self.seats * self.seat_width_m, self.back_height_m - self.seat_height_m
        # A coarse kit makes each row of cushions one, and sinks it into the arms.
        count, width_m = kit.pick((self.seats, self.seat_width_m), (1, inner_m + self.arm_width_m))
        seat = kit.pad(self.colour, (width_m, _CUSHION_M, self.seat_depth_m + 0.06), 0.04, _STEP_M)
        seat = seat.topped("seat").moved(FORWARD * (self.seat_depth_m / 2 - 0.03))
        back = kit.pad(self.colour, (width_m, _CUSHION_M, rise_m + 0.04), 0.05, _STEP_M).topped("backrest")
        back = back.moved(FORWARD * (0.005 - rise_m / 2)).turned(LEFT, 90 - self.recline_deg)
        for x_m in (np.arange(count) - (count - 1) / 2) * width_m:
            yield from (cushion.moved((x_m, self.seat_height_m, 0.0)) for cushion in (seat, back))
        yield from self._frame(kit, inner_m)

    def _frame(self, kit: Kit, inner_m: float) -> Iterator[Solid]:
        def block(x_m: float, width_m: float, top_m: float, rear_m: float, front_m: float, round_m: float) -> Solid:
            pad = kit.pad(shaded(self.colour, 0.86), (width_m, top_m - _FOOT_M, front_m - rear_m), round_m)
            return pad.moved((x_m, top_m, (rear_m + front_m) / 2))

        rear_m, front_m, arm_m = -0.32, self.seat_depth_m, self.arm_width_m
        yield block(0.0, inner_m + 1.2 * arm_m, self.seat_height_m - _CUSHION_M + 0.02, -0.25, front_m - 0.02, 0.015)
        yield block(0.0, inner_m + 1.4 * arm_m, self.back_height_m - 0.07, rear_m, -0.12, 0.04)
        if not kit.fine:
            yield block(0.0, inner_m + 0.6 * arm_m, self.seat_height_m + 0.1, -0.2, -0.03, 0.01)  # behind the cushions
        x_m = (inner_m + arm_m) / 2
        yield from both_sides(block(x_m, arm_m, self.arm_height_m, rear_m + 0.02, front_m - 0.01, 0.05))
        for z_m in (rear_m + 0.11, front_m - 0.1):
            yield from both_sides(kit.tube(IRON, [(x_m, 0.0, z_m), (x_m, _FOOT_M + 0.03, z_m)], (0.02, 0.03)))


EXEMPLARS = {
    "two_seater": Couch(2, 0.62, arm_width_m=0.17, colour=(176, 152, 120)),
    "three_seater": Couch(),
}

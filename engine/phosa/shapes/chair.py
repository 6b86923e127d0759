"""Chairs. Whoever sits on one faces +Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.couch import Couch, up_the_back
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, RUBBER, STEEL, Kit, shaded
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides, lathe

_STEP_M: Final = 0.033


@dataclass(frozen=True)
class DiningChair(Design):
    category: ClassVar = "chair"

    width_m: float = 0.45
    seat_height_m: float = 0.46
    seat_depth_m: float = 0.43
    back_length_m: float = 0.44  # from the seat, up its slope
    recline_deg: float = 9.0
    leg_m: float = 0.036  # thickness
    colour: Colour = (150, 100, 58)
    rails: tuple[tuple[float, float], ...] = ((0.86, 0.1), (0.58, 0.06), (0.33, 0.06))  # share of the way up, height
    spindles: int = 0

    @property
    def left_keypoints_m(self) -> np.ndarray:
        half_m, seat_m, depth_m = self.width_m / 2, self.seat_height_m, self.seat_depth_m
        x_m, seat = half_m - self.leg_m / 2 - 0.008, [(half_m, seat_m, depth_m), (half_m, seat_m, 0.0)]
        top_m = np.add((x_m, seat_m, 0.0), up_the_back(self.back_length_m, self.recline_deg))
        return np.array([(x_m, 0.0, depth_m - 0.03), (x_m, 0.0, -0.06), *seat, top_m, *seat])

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The seat's back edge is at z = 0, and the ground at y = 0."""
        seat_m, depth_m, x_m = self.seat_height_m, self.seat_depth_m, (self.width_m - self.leg_m) / 2 - 0.008
        seat = kit.pad(shaded(self.colour, 1.2), (self.width_m, 0.035, depth_m), 0.014, _STEP_M)
        yield seat.topped("seat").moved((0.0, seat_m, depth_m / 2))
        yield kit.box(self.colour, (0.0, seat_m - 0.055, depth_m / 2 - 0.02), (2 * x_m, 0.06, depth_m - 0.04))
        radii_m = np.array([0.5, 0.38]) * self.leg_m
        for z_m, splay_m in ((depth_m - 0.04, 0.01), (0.0, -0.06)):
            leg_m = [(x_m, seat_m - 0.02, z_m), (x_m, 0.0, z_m + splay_m)]
            yield from both_sides(kit.tube(self.colour, leg_m, radii_m, 12))
        for piece in self._back(kit, x_m):
            yield piece.turned(LEFT, 90 - self.recline_deg).moved(UP * seat_m)

    def _back(self, kit: Kit, x_m: float) -> Iterator[Solid]:
        """Lying along -Z, face up."""
        length_m = self.back_length_m
        yield from both_sides(kit.tube(self.colour, [(x_m, 0.0, 0.04), (x_m, 0.0, -length_m)], 0.48 * self.leg_m, 12))
        if not kit.fine:
            yield kit.box(self.colour, (0.0, 0.0, 0.015 - length_m / 2), (2 * x_m, 0.02, length_m + 0.01))
            return
        for place, height_m in self.rails:
            rail = kit.pad(self.colour, (2 * x_m, 0.02, height_m), 0.006, _STEP_M)
            yield rail.topped("backrest").moved((0.0, 0.01, -place * length_m))
        for across_m in np.linspace(-x_m, x_m, self.spindles + 2)[1:-1]:
            yield kit.box(self.colour, (across_m, 0.0, -0.42 * length_m), (0.1 / self.spindles, 0.014, 0.86 * length_m))


@dataclass(frozen=True)
class GardenChair(DiningChair):
    """Moulded, with arms and a solid back, as at cafés and sports grounds."""

    arm_height_m: float = 0.65

    @property
    def left_keypoints_m(self) -> np.ndarray:
        x_m, arm_m = self.width_m / 2, self.arm_height_m
        arm = [(x_m + 0.02, arm_m, self.seat_depth_m - 0.09), (x_m - 0.02, arm_m + 0.03, -0.05)]
        return np.vstack([super().left_keypoints_m[:-2], arm])

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        yield from super().pieces(kit)
        x_m, front_m, arm_m = self.width_m / 2, self.seat_depth_m - 0.04, self.arm_height_m
        bend_m = [
            (x_m - 0.02, arm_m + 0.02, -0.05),
            (x_m + 0.02, arm_m, 0.1),
            (x_m + 0.02, arm_m - 0.01, front_m - 0.05),
        ]
        bend_m.append((x_m - 0.015, self.seat_height_m - 0.03, front_m))
        yield from both_sides(kit.tube(self.colour, bend_m, 0.016, step_m=0.03, widening=1.5))

    def _back(self, kit: Kit, x_m: float) -> Iterator[Solid]:
        back = kit.pad(self.colour, (self.width_m, 0.025, self.back_length_m + 0.03), 0.07, _STEP_M)
        yield back.topped("backrest").moved((0.0, 0.012, 0.015 - self.back_length_m / 2))


@dataclass(frozen=True)
class OfficeChair(Design):
    category: ClassVar = "chair"

    width_m: float = 0.49
    seat_height_m: float = 0.49
    seat_depth_m: float = 0.47
    back_length_m: float = 0.54
    recline_deg: float = 10.0
    base_radius_m: float = 0.31
    colour: Colour = (62, 78, 108)
    arms: bool = True

    @property
    def left_keypoints_m(self) -> np.ndarray:
        """A base that swivels has no corners, so its feet are those of a square in line with the seat."""
        x_m, seat_m, z_m, foot_m = self.width_m / 2, self.seat_height_m, self.seat_depth_m / 2, 0.7 * self.base_radius_m
        top_m = np.add((0.9 * x_m, seat_m, -z_m), up_the_back(self.back_length_m - 0.02, self.recline_deg))
        feet, seat = [(foot_m, 0.0, foot_m), (foot_m, 0.0, -foot_m)], [(x_m, seat_m, z_m), (x_m, seat_m, -z_m)]
        arm = [(x_m + 0.04, seat_m + 0.2, 0.14), (x_m + 0.04, seat_m + 0.2, -0.12)]
        return np.array([*feet, *seat, top_m, *(arm if self.arms else seat)])

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The column is the Y axis, and the ground is at y = 0."""
        seat_m, half_m, rear_m = self.seat_height_m, self.width_m / 2, -self.seat_depth_m / 2
        seat = kit.pad(self.colour, (self.width_m, 0.08, self.seat_depth_m), 0.04, _STEP_M)
        yield seat.topped("seat").moved(UP * seat_m)
        back = kit.pad(self.colour, (0.94 * self.width_m, 0.06, self.back_length_m - 0.05), 0.06, _STEP_M)
        back = back.topped("backrest").moved(-FORWARD * (self.back_length_m / 2 + 0.025))
        spine_m = [(0.0, -0.06, -0.25), (0.0, -0.07, 0.0), (0.0, 0.0, 0.08), (0.0, 0.2, 0.05)]
        for piece in (back, kit.tube(BLACK, spine_m, 0.016, step_m=0.04, widening=2.4)):
            yield piece.turned(LEFT, 90 - self.recline_deg).moved((0.0, seat_m, rear_m))
        arm_m = np.array([(-0.08, -0.07, 0.0), (0.02, -0.05, 0.0), (0.04, 0.03, 0.0), (0.04, 0.19, 0.0)])
        if self.arms:
            yield from both_sides(
                kit.tube(BLACK, arm_m + np.array([half_m, seat_m, 0.0]), 0.016, step_m=0.04),
                kit.box(RUBBER, (half_m + 0.04, seat_m + 0.19, 0.01), (0.065, 0.03, 0.26), 0.01),
            )
        yield kit.tube(STEEL, [UP * 0.08, UP * (seat_m - 0.06)], 0.027, 12)
        foot = kit.tube(BLACK, [(0.0, 0.125, 0.0), (0.0, 0.07, self.base_radius_m)], (0.024, 0.016))
        castor = lathe(RUBBER, [(-0.022, 0.032), (0.022, 0.032)], kit.pick(12, 6))
        for index in range(5):
            for piece in (foot, castor.moved((0.0, 0.032, self.base_radius_m - 0.014))):
                yield piece.turned(UP, 72 * index)


@dataclass(frozen=True)
class Armchair(Couch):
    category: ClassVar = "chair"


EXEMPLARS = {
    "dining": DiningChair(),
    "garden": GardenChair(0.5, 0.43, 0.44, 0.42, 14.0, 0.05, (74, 132, 104)),
    "office": OfficeChair(),
    "typist": OfficeChair(0.46, 0.47, 0.44, 0.38, 6.0, 0.29, (128, 122, 92), arms=False),
    "arm": Armchair(1, 0.53, 0.44, 0.53, 0.92, 0.61, 0.14, colour=(166, 84, 66)),
}

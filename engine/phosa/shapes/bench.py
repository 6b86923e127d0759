"""A bench, long in X. Whoever sits on it faces +Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import Kit, shaded, spaced, sweep
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides, plate
from phosa.shapes.stands import Bleachers, BlockBench, PicnicBench

_STEP_M: Final = 0.042
_SLAT_GAP_M: Final = 0.016
_BACK_GAP_M: Final = 0.1  # from the seat up to the backrest's first slat
_BAR_M: Final = 0.024  # the frame's radius


@dataclass(frozen=True)
class Bench(Design):
    category: ClassVar = "bench"

    length_m: float = 1.8
    seat_height_m: float = 0.45
    seat_depth_m: float = 0.42
    seat_slats: int = 5
    back_height_m: float = 0.86  # above the ground
    back_slats: int = 3  # none makes it backless
    recline_deg: float = 13.0
    arm_height_m: float | None = 0.65
    slat_thickness_m: float = 0.035
    overhang_m: float = 0.03  # of the slats, beyond the legs
    solid_legs: bool = False
    colour: Colour = (164, 112, 66)
    frame_colour: Colour = (44, 58, 52)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The seat's back edge is at z = 0, and the ground at y = 0."""
        corner_m = UP * self.seat_height_m
        for slat in self._slats(kit, 0.0, self.seat_depth_m, self.seat_slats):
            yield slat.topped("seat").moved(corner_m)
        if self.back_slats:
            slats = [s.topped("backrest") for s in self._slats(kit, -self._back_m, -_BACK_GAP_M, self.back_slats)]
            if not kit.fine:
                gap_m = (self.length_m - 2 * self.overhang_m, 0.008, _BACK_GAP_M + 0.04)
                slats.append(kit.box(self.colour, (0.0, -self.slat_thickness_m / 2, -_BACK_GAP_M / 2), gap_m))
                yield kit.box(self.colour, corner_m - UP * self.slat_thickness_m / 2, (gap_m[0], 0.02, 0.06))
            yield from (slat.turned(LEFT, 90 - self.recline_deg).moved(corner_m) for slat in slats)
        end_m = LEFT * (self.length_m / 2 - self.overhang_m)
        yield from both_sides(*(piece.moved(end_m) for piece in self._end(kit)))

    @property
    def _back_m(self) -> float:
        """The backrest's length up its slope."""
        return (self.back_height_m - self.seat_height_m) / np.cos(np.radians(self.recline_deg))

    def _slats(self, kit: Kit, start_m: float, stop_m: float, count: int) -> Iterator[Solid]:
        """Side by side in Z with their tops at y = 0. A coarse kit makes them one board."""
        count = kit.pick(count, 1)
        pitch_m = (stop_m - start_m + _SLAT_GAP_M) / count
        half_m, bevel_m, thick_m = (pitch_m - _SLAT_GAP_M) / 2, 0.006, self.slat_thickness_m
        top = [(z_m, 0.0) for z_m in spaced(bevel_m - half_m, half_m - bevel_m, _STEP_M)]
        section_m = np.array([*top, (half_m, bevel_m), (half_m, thick_m), (-half_m, thick_m), (-half_m, bevel_m)])
        path_m = np.outer(spaced(-self.length_m / 2, self.length_m / 2, _STEP_M), LEFT)
        for index in range(count):
            colour = shaded(self.colour, (1.0, 0.92, 0.97)[index % 3])
            yield sweep(colour, path_m, section_m).moved(FORWARD * (start_m + index * pitch_m + half_m))

    def _end(self, kit: Kit) -> Iterator[Solid]:
        """The legs, back post and arm of one end, at x = 0."""
        colour, front_m = self.frame_colour, self.seat_depth_m - 0.04
        rail_m = self.seat_height_m - self.slat_thickness_m - 0.6 * _BAR_M
        recline_rad = np.radians(self.recline_deg)
        slope = np.array([0.0, np.cos(recline_rad), -np.sin(recline_rad)])
        post_m = UP * self.seat_height_m - FORWARD * (self.slat_thickness_m + 0.6 * _BAR_M) / np.cos(recline_rad)
        rear_m = post_m[2] if self.back_slats else 0.04
        if self.back_slats:
            yield kit.tube(colour, [post_m - 0.08 * slope, post_m + (self._back_m - 0.01) * slope], _BAR_M)
        if self.solid_legs:
            height_m = rail_m + _BAR_M
            centre_m = (0.0, height_m / 2, (front_m + rear_m) / 2)
            yield kit.box(colour, centre_m, (0.12, height_m, front_m - rear_m + 0.04), 0.012)
        else:
            yield kit.tube(colour, [(0.0, rail_m, rear_m), (0.0, rail_m, front_m + 0.02)], 0.95 * _BAR_M)
            for z_m, splay_m in ((front_m, 0.035), (rear_m, -0.07 if self.back_slats else -0.035)):
                leg_m = [(0.0, rail_m + 0.01, z_m), (0.0, 0.55 * rail_m, z_m), (0.0, 0.01, z_m + splay_m)]
                yield kit.tube(colour, leg_m, 1.05 * _BAR_M, step_m=0.06)
                yield kit.box(colour, (0.0, 0.009, z_m + splay_m), (0.065, 0.018, 0.075), 0.005)
        if self.arm_height_m and self.back_slats:
            arm_m = self.arm_height_m - 0.018
            root_m = post_m + slope * (arm_m - self.seat_height_m) / slope[1]
            bend_m = [(0.0, arm_m, front_m - 0.08), (0.0, arm_m - 0.06, front_m + 0.015), (0.0, rail_m, front_m)]
            yield kit.tube(colour, [root_m, *bend_m], 0.018, step_m=0.03, widening=1.5)
            if not kit.fine:
                yield plate(colour, [root_m, *bend_m, (0.0, rail_m, rear_m)], 0.008)


EXEMPLARS = {
    "park": Bench(),
    "park_long": Bench(2.45, seat_depth_m=0.4, back_slats=4, colour=(120, 62, 54)),
    "backless": Bench(
        1.7, seat_depth_m=0.4, seat_slats=4, back_slats=0, slat_thickness_m=0.045, overhang_m=0.2,
        colour=(188, 146, 96), frame_colour=(70, 73, 80),
    ),
    "two_seater": Bench(
        1.25, 0.44, 0.44, 6, 0.9, 4, 9.0, 0.64, 0.028, colour=(142, 92, 56), frame_colour=(120, 76, 46)
    ),
    "long": Bench(
        2.4, seat_depth_m=0.42, seat_slats=3, back_height_m=0.82, back_slats=2, arm_height_m=None,
        slat_thickness_m=0.055, overhang_m=0.3, solid_legs=True, colour=(84, 120, 90), frame_colour=(168, 166, 160),
    ),
    "stone_ends": Bench(
        1.5, seat_depth_m=0.44, seat_slats=4, back_height_m=0.84, arm_height_m=None, slat_thickness_m=0.045,
        overhang_m=0.18, solid_legs=True, colour=(150, 104, 70), frame_colour=(186, 182, 172),
    ),
    "stone_plank": Bench(
        1.95, seat_depth_m=0.42, seat_slats=3, back_slats=0, slat_thickness_m=0.06, overhang_m=0.28, solid_legs=True,
        colour=(172, 132, 88), frame_colour=(176, 174, 168),
    ),
    "picnic": PicnicBench(),
    "bleachers": Bleachers(),
    "block": BlockBench(),
}  # fmt: skip

"""A bicycle with a diamond frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, CHROME, IRON, RUBBER, STEEL, TOUCH_STEP_M, Kit
from phosa.shapes.rigging import Pivot
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides, lathe, plate
from phosa.shapes.wheel import Wheel

_FORK_OFFSET_M: Final = 0.045
_GRIP_M: Final = 0.13
_CHAINRING_M: Final = 0.09  # radius
_COG_M: Final = 0.045  # radius
_PLATE_M: Final = 0.008
# Rows of (z, bottom, top, half width) from the top of the seat post.
_SADDLE: Final = (
    (-0.125, -0.02, 0.006, 0.055),
    (-0.07, -0.04, 0.002, 0.076),
    (0.03, -0.04, 0.0, 0.034),
    (0.145, -0.03, -0.004, 0.017),
)


def _rising(angle_deg: float) -> np.ndarray:
    """Up a tube that leans back, at this angle to the ground."""
    return np.sin(np.radians(angle_deg)) * UP - np.cos(np.radians(angle_deg)) * FORWARD


@dataclass(frozen=True)
class Bicycle(Design):
    """Heights are above the ground."""

    category: ClassVar = "bicycle"
    stretches: ClassVar = {"x": 0.08, "y": 0.07, "z": 0.06}

    wheel_radius_m: float = 0.352
    tyre_width_m: float = 0.05
    wheelbase_m: float = 1.1
    chainstay_m: float = 0.44
    bracket_height_m: float = 0.29
    saddle_height_m: float = 0.94
    seat_post_m: float = 0.22  # from the top tube to the top of the saddle
    seat_angle_deg: float = 73.0
    head_angle_deg: float = 70.0
    head_height_m: float = 0.92
    head_tube_m: float = 0.13
    bar_height_m: float = 1.03
    bar_width_m: float = 0.64
    stem_m: float = 0.075
    drop_bar: bool = False
    crank_angle_deg: float = 20.0  # of the left crank, down from straight ahead
    colour: Colour = (30, 132, 150)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The rear wheel stands on the origin."""
        wheel = Wheel(self.wheel_radius_m, self.tyre_width_m, self.tyre_width_m, IRON)
        yield from (piece.on_axle(self._rear_axle_m) for piece in wheel.pieces(kit))
        yield from (piece.on_axle(self._front_axle_m).swinging() for piece in wheel.pieces(kit))
        yield from self._frame(kit)
        yield from (piece.swinging() for piece in self._handlebar(kit))
        saddle = kit.body(BLACK, _SADDLE, step_m=0.02).topped("seat")
        yield saddle.moved(self._on_seat_tube_m(self.saddle_height_m))
        # A photo's cranks are at any angle, and its rider's feet are on them, so the proxy has none.
        if kit.fine:
            yield from self._drive(kit)

    @property
    def pivot(self) -> Pivot:
        head_m = self._on_steerer_m(self.head_height_m - self.head_tube_m)
        return Pivot("steering", head_m, _rising(self.head_angle_deg), 0.0, (-70.0, 70.0), spread_deg=12.0)

    @property
    def _rear_axle_m(self) -> np.ndarray:
        return UP * self.wheel_radius_m

    @property
    def _front_axle_m(self) -> np.ndarray:
        return self._rear_axle_m + FORWARD * self.wheelbase_m

    @property
    def _bracket_m(self) -> np.ndarray:
        return UP * self.bracket_height_m + FORWARD * self.chainstay_m

    def _on_seat_tube_m(self, height_m: float) -> np.ndarray:
        axis = _rising(self.seat_angle_deg)
        return self._bracket_m + axis * (height_m - self.bracket_height_m) / axis[1]

    def _on_steerer_m(self, height_m: float) -> np.ndarray:
        axis = _rising(self.head_angle_deg)
        return self._front_axle_m + (axis * (height_m - self.wheel_radius_m) - FORWARD * _FORK_OFFSET_M) / axis[1]

    def _frame(self, kit: Kit) -> Iterator[Solid]:
        colour, bracket_m, axle_m = self.colour, self._bracket_m, self._rear_axle_m
        cluster_height_m, crown_height_m = (
            self.saddle_height_m - self.seat_post_m,
            self.head_height_m - self.head_tube_m,
        )
        cluster_m, collar_m = self._on_seat_tube_m(cluster_height_m), self._on_seat_tube_m(cluster_height_m + 0.035)
        upper_m, lower_m = self._on_steerer_m(self.head_height_m - 0.03), self._on_steerer_m(crown_height_m + 0.035)
        crown_m = self._on_steerer_m(crown_height_m - 0.01)
        yield kit.tube(colour, [bracket_m, collar_m], 0.018, 12)
        yield kit.tube(STEEL, [cluster_m, self._on_seat_tube_m(self.saddle_height_m - 0.025)], 0.0135)
        yield kit.tube(colour, [cluster_m, upper_m], 0.017, 12)
        yield kit.tube(colour, [bracket_m, lower_m], 0.022, 12)
        yield kit.tube(colour, [crown_m, self._on_steerer_m(self.head_height_m)], 0.024, 12)
        clear_m = LEFT * (self.tyre_width_m / 2 + 0.02)
        blade_m = [crown_m + 0.01 * LEFT, self._on_steerer_m(crown_height_m - 0.06) + clear_m]
        blade = kit.tube(colour, [*blade_m, self._front_axle_m + 0.055 * LEFT], (0.017, 0.017, 0.011), step_m=0.03)
        yield from both_sides(
            blade.swinging(),
            kit.tube(colour, [cluster_m + 0.012 * LEFT, axle_m + 0.06 * LEFT], 0.009),
            kit.tube(colour, [bracket_m + 0.012 * LEFT, axle_m + 0.06 * LEFT], (0.013, 0.01)),
        )
        if not kit.fine:
            chain_m = [axle_m - _COG_M * UP, bracket_m - 0.95 * _CHAINRING_M * UP]
            yield plate(colour, [bracket_m, lower_m, upper_m, cluster_m, axle_m, *chain_m], _PLATE_M)
            hub = kit.tube(STEEL, [-0.068 * LEFT, 0.068 * LEFT], 0.018)
            yield from (hub.moved(axle_m), hub.moved(self._front_axle_m).swinging())
            yield lathe(STEEL, [(-0.006, _CHAINRING_M), (0.006, _CHAINRING_M)], 8).moved(bracket_m)

    def _handlebar(self, kit: Kit) -> Iterator[Solid]:
        # The stem lifts the bar by up to 8 cm, and the bar's own bend does the rest.
        clamp_height_m = min(self.bar_height_m, self.head_height_m + 0.08)
        cap_m = self._on_steerer_m(clamp_height_m - 0.015)
        clamp_m = cap_m + 0.015 * UP + self.stem_m * FORWARD
        yield kit.tube(BLACK, [self._on_steerer_m(self.head_height_m - 0.02), cap_m + 0.02 * UP], 0.017)
        yield kit.tube(BLACK, [cap_m, clamp_m + 0.015 * FORWARD], 0.016)
        half_m, rise_m = self.bar_width_m / 2, self.bar_height_m - clamp_height_m
        if self.drop_bar:
            tops = [(-0.005, 0.0, 0.0), (half_m - 0.05, rise_m, 0.0), (half_m - 0.015, rise_m, 0.05)]
            drop = np.array([(0.0, -0.045, 0.105), (0.0, -0.115, 0.07), (0.0, -0.135, -0.04)])
            pieces = [
                kit.tube(RUBBER, [*tops, *drop + (half_m - 0.013) * LEFT + rise_m * UP], 0.014, step_m=0.02),
                kit.tube(BLACK, np.array([(0, -0.02, 0.07), (0, 0.015, 0.15)]) + tops[2] * (LEFT + UP), 0.017, 8, 0.02),
            ]
            pieces = [piece.labelled("handlebar") for piece in pieces]
            lever_m = np.array([(0, 0.005, 0.145), (0, -0.05, 0.15), (0, -0.115, 0.125)]) + tops[2] * (LEFT + UP)
        else:
            inner_m, outer_m = np.array([(half_m - _GRIP_M, rise_m, -0.02), (half_m, rise_m, -0.045)])
            bend_m = [(-0.005, 0.0, 0.0), (0.06, 0.0, 0.0), (0.13, 0.95 * rise_m, -0.005), inner_m + 0.01 * LEFT]
            pieces = [
                kit.tube(IRON, bend_m, 0.012, step_m=0.02),
                kit.tube(RUBBER, [inner_m, outer_m], 0.017, step_m=0.02).labelled("handlebar"),
            ]
            if rise_m > 0.1:
                pieces.append(kit.tube(IRON, [(-0.005, 0.75 * rise_m, 0.0), (0.115, 0.75 * rise_m, 0.0)], 0.009))
            lever_m = inner_m + np.array([(-0.015, 0.0, 0.0), (0.0, -0.015, 0.05), (0.1, -0.025, 0.04)])
        if kit.fine:
            pieces.append(kit.tube(CHROME, lever_m, 0.006, 6, 0.025))
        yield from both_sides(*(piece.moved(clamp_m) for piece in pieces))

    def _drive(self, kit: Kit) -> Iterator[Solid]:
        bracket_m, chain_line_m, ring_m, cog_m = self._bracket_m, -0.046 * LEFT, _CHAINRING_M, _COG_M
        yield lathe(IRON, [(-0.07, 0.02), (0.07, 0.02)], 12).moved(bracket_m)
        ring = [(-0.002, ring_m), (0.002, ring_m), (0.002, ring_m - 0.022), (-0.002, ring_m - 0.022)]
        yield lathe(CHROME, ring, 24, loop=True).moved(bracket_m + chain_line_m)
        for arm in range(5):
            spider = kit.tube(IRON, [(0.0, 0.0, 0.0), UP * (ring_m - 0.012)], 0.008, 4, widening=0.5)
            yield spider.turned(LEFT, 72 * arm).moved(bracket_m + chain_line_m)
        yield lathe(STEEL, [(-0.008, 0.6 * cog_m), (0.012, 1.15 * cog_m)], 16).moved(self._rear_axle_m + chain_line_m)
        for side in (1, -1):
            run_m = np.array([bracket_m + side * ring_m * UP, self._rear_axle_m + side * cog_m * UP])
            yield kit.tube(IRON, run_m + chain_line_m, 0.005, 4)
            angle_rad = np.radians(self.crank_angle_deg)
            spindle_m = bracket_m + side * (0.08 * LEFT + 0.17 * (np.cos(angle_rad) * FORWARD - np.sin(angle_rad) * UP))
            yield kit.tube(STEEL, [bracket_m + side * 0.066 * LEFT, spindle_m], (0.017, 0.012), widening=0.6)
            tread = [(-0.04, -0.011, 0.011, 0.045), (0.04, -0.011, 0.011, 0.045)]
            pedal = kit.body(BLACK, tread, 6.0, step_m=TOUCH_STEP_M).topped("pedal")
            yield pedal.moved(spindle_m + side * 0.05 * LEFT)


@dataclass(frozen=True)
class CityBicycle(Bicycle):
    """With a basket in front and a rack behind."""

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        yield from super().pieces(kit)
        basket_m = self._on_steerer_m(self.head_height_m - 0.03) + 0.19 * FORWARD
        yield kit.box((168, 134, 88), basket_m, (0.34, 0.22, 0.26), 0.03).swinging()
        yield kit.tube(IRON, [self._on_steerer_m(self.head_height_m + 0.02), basket_m + 0.05 * UP], 0.012).swinging()
        rack_m, axle_m = UP * (2 * self.wheel_radius_m + 0.05), self._rear_axle_m + 0.06 * LEFT
        yield kit.box(IRON, rack_m, (0.14, 0.02, 0.42), 0.005)
        yield kit.tube(IRON, [rack_m + 0.19 * FORWARD, self._on_seat_tube_m(rack_m[1] - 0.03)], 0.007)
        yield from both_sides(kit.tube(IRON, [axle_m, rack_m + 0.06 * LEFT - 0.15 * FORWARD], 0.007))
        if not kit.fine:
            stays_m = [axle_m, rack_m - 0.15 * FORWARD, self._on_seat_tube_m(rack_m[1] - 0.03), self._bracket_m]
            yield plate(IRON, stays_m, 0.75 * _PLATE_M)


EXEMPLARS = {
    "road": Bicycle(
        wheel_radius_m=0.338, tyre_width_m=0.028, wheelbase_m=1.01, chainstay_m=0.41, bracket_height_m=0.27,
        saddle_height_m=0.97, seat_post_m=0.2, head_angle_deg=73.0, head_height_m=0.85, head_tube_m=0.14,
        bar_height_m=0.91, bar_width_m=0.43, stem_m=0.1, drop_bar=True, colour=(204, 44, 44),
    ),
    "hybrid": Bicycle(),
    "bmx": Bicycle(
        wheel_radius_m=0.258, tyre_width_m=0.056, wheelbase_m=0.97, chainstay_m=0.35, saddle_height_m=0.65,
        seat_post_m=0.14, seat_angle_deg=71.0, head_angle_deg=75.0, head_height_m=0.69, head_tube_m=0.12,
        bar_height_m=0.96, bar_width_m=0.68, stem_m=0.05, colour=(240, 180, 40),
    ),
    "city": CityBicycle(
        tyre_width_m=0.04, wheelbase_m=1.13, chainstay_m=0.47, saddle_height_m=0.92, seat_post_m=0.4,
        seat_angle_deg=70.0, head_angle_deg=68.0, head_height_m=0.95, head_tube_m=0.17, bar_height_m=1.1,
        bar_width_m=0.58, stem_m=0.01, colour=(92, 150, 84),
    ),
    "child": Bicycle(
        wheel_radius_m=0.205, wheelbase_m=0.78, chainstay_m=0.31, bracket_height_m=0.22, saddle_height_m=0.6,
        seat_post_m=0.17, seat_angle_deg=70.0, head_height_m=0.58, head_tube_m=0.1, bar_height_m=0.75, bar_width_m=0.5,
        stem_m=0.04, crank_angle_deg=10.0, colour=(226, 92, 156),
    ),
}  # fmt: skip

"""A motorcycle, with its engine bare or behind a fairing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from phosa.shapes.dirt_bike import DirtBike
from phosa.shapes.kit import BLACK, CHROME, IRON, RUBBER, STEEL, TOUCH_STEP_M, WHITE, Kit
from phosa.shapes.motorised import TAIL_LIGHT, Motorised
from phosa.shapes.scooter import Scooter
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides, lathe, plate

_SCREEN: Final = (86, 110, 130)


@dataclass(frozen=True)
class Motorcycle(Motorised):
    clearance_m: float = 0.17
    tank_width_m: float = 0.33
    footrest_place_m: float = 0.55
    footrest_height_m: float = 0.32
    fairing: bool = False

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        yield from self._wheels(kit)
        yield from self._handlebar(kit, mirrors=not self.fairing)
        yield from self._chassis(kit)
        yield from self._bodywork(kit)
        yield from self._fairing(kit) if self.fairing else self._engine(kit)

    @property
    def _engine_span_m(self) -> tuple[float, float]:
        return self.wheel_radius_m + 0.1, self.wheelbase_m - self.wheel_radius_m - 0.1

    def _chassis(self, kit: Kit) -> Iterator[Solid]:
        radius_m, (rear_m, front_m), low_m = self.wheel_radius_m, self._engine_span_m, self.clearance_m
        fork_m, arm_m = LEFT * (self.front_tyre_m / 2 + 0.035), self.rear_tyre_m / 2 + 0.03
        axle_m, slider_m = self._on_fork_m(radius_m - 0.025), self._on_fork_m(radius_m + 0.3)
        peg_m = np.array([0.0, self.footrest_height_m, self.footrest_place_m])
        tip_m = np.array([arm_m + 0.075, radius_m + (0.2 if self.fairing else 0.02), -0.15])
        inlet_m = np.array([0.115, low_m + 0.075, rear_m + 0.12])
        silencer_m = [inlet_m, 0.65 * inlet_m + 0.35 * tip_m + (0.03, -0.01, 0.0), tip_m]
        yield from both_sides(
            kit.tube(CHROME, [axle_m + fork_m, self._head_m + fork_m], kit.pick(0.021, 0.028)).swinging(),
            kit.tube(CHROME, silencer_m, (0.022, 0.048, 0.055), 10),
            kit.tube(RUBBER, [peg_m + 0.19 * LEFT, peg_m + 0.3 * LEFT], 0.017, 6, TOUCH_STEP_M).topped("footrest"),
        )
        yield kit.tube(IRON, [peg_m - 0.2 * LEFT, peg_m + 0.2 * LEFT], kit.pick(0.012, 0.017))
        yield kit.box(IRON, self._head_m - 0.02 * UP, (2 * fork_m[0] + 0.06, 0.035, 0.08), 0.01).swinging()
        yield self._mudguard(kit, self.wheelbase_m, self.front_tyre_m, (-75.0, 35.0))
        neck_m, under_seat_m = self._on_fork_m(self.head_height_m - 0.14), self.seat_height_m - 0.12
        if not kit.fine:
            outline_m = [(0, radius_m, 0), (0, low_m + 0.05, rear_m), (0, low_m + 0.05, front_m), neck_m, self._head_m]
            yield plate(IRON, [*outline_m, (0, under_seat_m, self.seat_place_m), (0, under_seat_m, 0.05)], 0.05)
            yield kit.box(IRON, (0.0, radius_m + 0.02, rear_m / 2), (2 * arm_m + 0.03, 0.06, rear_m + 0.08))
            yield kit.box(STEEL, (0.0, (radius_m + under_seat_m) / 2, 0.1), (2 * arm_m, under_seat_m - radius_m, 0.08))
            return
        cradle_m = [
            (0.09, low_m + 0.16, front_m + 0.02),
            (0.1, low_m + 0.02, front_m - 0.08),
            (0.1, low_m, rear_m + 0.1),
        ]
        rail_m = [(0.11, low_m + 0.15, rear_m), (0.1, under_seat_m, rear_m - 0.05)]
        yield kit.tube(BLACK, [self._on_fork_m(self.head_height_m - 0.2), self._head_m], 0.035)
        yield from both_sides(
            kit.tube(BLACK, [neck_m, *cradle_m, *rail_m], 0.018, 6, 0.09),
            kit.tube(IRON, [axle_m + fork_m, slider_m + fork_m], 0.03).swinging(),
            kit.tube(IRON, [(arm_m, radius_m, -0.04), (arm_m, low_m + 0.2, rear_m + 0.05)], 0.032, 6, widening=0.6),
            kit.tube(STEEL, [(arm_m, radius_m, 0.03), (arm_m - 0.01, under_seat_m + 0.03, 0.17)], 0.024),
            self._with_wheel(lathe(STEEL, [(0.052, 0.14), (0.057, 0.14)], 16), self.wheelbase_m),
        )

    def _bodywork(self, kit: Kit) -> Iterator[Solid]:
        seat_m, pillion_m, place_m = self.seat_height_m, self.pillion_height_m, self.seat_place_m
        start_m, stop_m, top_m = place_m + 0.17, self._head_m[2] - 0.05, max(self.head_height_m + 0.03, seat_m + 0.15)
        tank_m = [
            (start_m, seat_m - 0.1, seat_m + 0.04, 0.085),
            (0.55 * start_m + 0.45 * stop_m, seat_m - 0.09, top_m - 0.015, 0.47 * self.tank_width_m),
            (0.2 * start_m + 0.8 * stop_m, top_m - 0.25, top_m, self.tank_width_m / 2),
            (stop_m, top_m - 0.19, top_m - 0.04, 0.085),
        ]
        yield kit.body(self.colour, tank_m, step_m=0.045)
        yield self._seat(kit, -0.08)
        tail_m = [
            (-0.24, pillion_m - 0.11, pillion_m - 0.04, 0.06),
            (0.0, pillion_m - 0.15, pillion_m - 0.045, 0.125),
            (place_m - 0.1, seat_m - 0.3, seat_m - 0.06, 0.135),
            (place_m + 0.2, seat_m - 0.3, seat_m - 0.07, 0.11),
        ]
        tail = kit.body(self.colour, tail_m, 3.2, step_m=0.07)
        yield tail.painted(TAIL_LIGHT, tail.facing(-FORWARD))
        if not self.fairing:
            yield self._mudguard(kit, 0.0, self.rear_tyre_m, (-72.0, 40.0))
            yield self._headlamp(kit, self._on_fork_m(self.head_height_m - 0.09) + 0.085 * FORWARD, 0.095)

    def _engine(self, kit: Kit) -> Iterator[Solid]:
        """A V-twin."""
        (rear_m, front_m), low_m = self._engine_span_m, self.clearance_m
        case_m = [(rear_m, low_m + 0.04, low_m + 0.33, 0.12), ((rear_m + front_m) / 2, low_m, low_m + 0.26, 0.18)]
        yield kit.body(IRON, [*case_m, (front_m, low_m + 0.03, low_m + 0.24, 0.12)], 4.0, step_m=0.12)
        crank_m = np.array([0.0, low_m + 0.14, front_m - 0.22])
        reach_m = self.seat_height_m - low_m - 0.17
        if not kit.fine:
            yield kit.box(STEEL, crank_m + UP * 0.55 * reach_m, (0.2, reach_m, 0.4))
            return
        heights_m = np.linspace(0.1, reach_m, 13)
        fins = lathe(STEEL, np.column_stack([heights_m, 0.1 + 0.018 * (-1) ** np.arange(13)]), 8, FORWARD)
        for lean_deg in (-20.0, 20.0):
            yield fins.turned(LEFT, lean_deg - 90).moved(crank_m)
        port_m = crank_m + np.array([0.06, 0.75 * reach_m, 0.18])
        header_m = [port_m, (0.13, low_m + 0.22, front_m + 0.04), (0.16, low_m + 0.04, front_m - 0.08)]
        yield from both_sides(
            kit.tube(CHROME, [*header_m, (0.125, low_m + 0.075, rear_m + 0.1)], 0.022, 6, 0.05),
            lathe(CHROME, [(0.12, 0.095), (0.185, 0.09), (0.195, 0.07)], 16).moved(crank_m - 0.04 * FORWARD),
        )

    def _fairing(self, kit: Kit) -> Iterator[Solid]:
        (rear_m, front_m), low_m, (_, head_m, neck_m) = self._engine_span_m, self.clearance_m, self._head_m
        flank_m = [
            (rear_m, low_m, low_m + 0.3, 0.13),
            (front_m - 0.25, low_m - 0.02, head_m - 0.17, 0.2),
            (front_m, low_m, head_m - 0.08, 0.23),
            (neck_m + 0.06, head_m - 0.3, head_m - 0.04, 0.23),
            (neck_m + 0.22, head_m - 0.22, head_m + 0.01, 0.19),
            (neck_m + 0.42, head_m - 0.19, head_m - 0.11, 0.07),
        ]
        flank = kit.body(self.colour, flank_m, 3.2, 20, 0.05)
        yield flank
        if kit.fine:
            # A belly pan, the frame's spars and the side vents.
            pan_m = [
                (rear_m - 0.02, low_m - 0.01, low_m + 0.12, 0.13),
                (front_m + 0.02, low_m - 0.03, low_m + 0.14, 0.2),
            ]
            yield kit.body(BLACK, pan_m, 4.0, step_m=0.2)
            spar_m = [
                (0.12, low_m + 0.14, rear_m + 0.03),
                (0.14, head_m - 0.27, rear_m + 0.14),
                (0.12, head_m - 0.13, front_m - 0.15),
            ]
            vent_m = [
                (0.19, low_m + 0.2, front_m - 0.2),
                (0.205, low_m + 0.33, front_m - 0.14),
                (0.205, head_m - 0.24, front_m - 0.02),
            ]
            yield from both_sides(
                kit.tube(IRON, spar_m, 0.055, step_m=0.08, widening=0.7),
                kit.tube(BLACK, vent_m, (0.01, 0.05, 0.015), step_m=0.05, widening=0.45),
            )
        screen_m = [
            (neck_m + 0.06, head_m - 0.1, head_m + 0.2, 0.16),
            (neck_m + 0.35, head_m - 0.12, head_m - 0.05, 0.08),
        ]
        yield kit.body(_SCREEN, screen_m, 2.0)
        mirror_m = np.array([0.29, head_m + 0.1, neck_m + 0.16])
        yield from both_sides(
            kit.tube(BLACK, [(0.12, head_m - 0.04, neck_m + 0.22), mirror_m], 0.01, 6),
            kit.box(self.colour, mirror_m, (0.12, 0.065, 0.05), 0.018),
        )
        if kit.fine:
            lamp_m = [(0.045, head_m - 0.135, neck_m + 0.4), (0.135, head_m - 0.09, neck_m + 0.3)]
            yield from both_sides(kit.tube(WHITE, lamp_m, (0.028, 0.045), 10))


EXEMPLARS = {
    "standard": Motorcycle(),
    "sport": Motorcycle(
        wheelbase_m=1.41, wheel_radius_m=0.31, front_tyre_m=0.12, rear_tyre_m=0.18, wire_spokes=False, rake_deg=24.0,
        head_height_m=0.9, seat_height_m=0.82, pillion_height_m=0.95, bar_height_m=0.9, bar_width_m=0.68,
        bar_setback_m=0.04, clearance_m=0.15, tank_width_m=0.37, footrest_place_m=0.43, footrest_height_m=0.38,
        fairing=True, colour=(204, 36, 40),
    ),
    "cruiser": Motorcycle(
        wheelbase_m=1.65, wheel_radius_m=0.33, front_tyre_m=0.13, rear_tyre_m=0.19, rake_deg=32.0, head_height_m=0.95,
        seat_height_m=0.7, seat_place_m=0.54, pillion_height_m=0.8, bar_height_m=1.1, bar_width_m=0.86,
        bar_setback_m=0.22, clearance_m=0.14, tank_width_m=0.4, footrest_place_m=1.08, footrest_height_m=0.28,
        colour=(110, 28, 40),
    ),
    "scooter": Scooter(
        wheelbase_m=1.3, wheel_radius_m=0.24, rear_tyre_m=0.12, wire_spokes=False, rake_deg=22.0, head_height_m=0.94,
        seat_height_m=0.78, seat_place_m=0.36, pillion_height_m=0.81, bar_height_m=1.05, bar_width_m=0.68,
        bar_setback_m=0.09, colour=(126, 196, 184),
    ),
    "light": Motorcycle(
        wheelbase_m=1.27, wheel_radius_m=0.3, front_tyre_m=0.075, rear_tyre_m=0.09, head_height_m=0.88,
        seat_height_m=0.78, seat_place_m=0.4, pillion_height_m=0.8, bar_height_m=1.0, bar_width_m=0.72,
        clearance_m=0.19, tank_width_m=0.27, footrest_place_m=0.52, footrest_height_m=0.3, colour=(226, 112, 36),
    ),
    "dirt": DirtBike(
        wheelbase_m=1.48, wheel_radius_m=0.345, front_tyre_m=0.085, rear_tyre_m=0.12, rake_deg=27.0, head_height_m=1.08,
        seat_height_m=0.94, seat_place_m=0.5, bar_height_m=1.2, bar_width_m=0.8, bar_setback_m=0.06,
        colour=(74, 170, 60),
    ),
}  # fmt: skip

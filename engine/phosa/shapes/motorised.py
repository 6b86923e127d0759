"""What motorcycles and scooters share. Heights are above the ground, and places are ahead of the rear axle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, CHROME, IRON, RUBBER, STEEL, WHITE, Kit, sweep
from phosa.shapes.rigging import Pivot
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides, lathe, unit
from phosa.shapes.wheel import Wheel

TAIL_LIGHT: Final = (220, 40, 36)


@dataclass(frozen=True)
class Motorised(Design):
    category: ClassVar = "motorcycle"
    stretches: ClassVar = {"x": 0.08, "y": 0.07, "z": 0.05}

    wheelbase_m: float = 1.44
    wheel_radius_m: float = 0.32
    front_tyre_m: float = 0.11
    rear_tyre_m: float = 0.15
    wire_spokes: bool = True
    rake_deg: float = 26.0
    head_height_m: float = 0.93
    seat_height_m: float = 0.8
    seat_place_m: float = 0.46  # where the rider sits
    pillion_height_m: float = 0.83
    bar_height_m: float = 1.04
    bar_width_m: float = 0.78
    bar_setback_m: float = 0.12  # of the grips, behind the steering head
    colour: Colour = (36, 84, 160)

    @property
    def pivot(self) -> Pivot:
        axis = unit(self._head_m - self._on_fork_m(0.0))
        return Pivot("steering", self._head_m, axis, 0.0, (-40.0, 40.0), spread_deg=10.0)

    def _on_fork_m(self, height_m: float) -> np.ndarray:
        back_m = (height_m - self.wheel_radius_m) * np.tan(np.radians(self.rake_deg))
        return UP * height_m + FORWARD * (self.wheelbase_m - back_m)

    @property
    def _head_m(self) -> np.ndarray:
        return self._on_fork_m(self.head_height_m)

    def _with_wheel(self, piece: Solid, place_m: float) -> Solid:
        """From the origin to the axle at that place. The front one steers."""
        piece = piece.on_axle(UP * self.wheel_radius_m + FORWARD * place_m)
        return piece.swinging() if place_m else piece

    def _wheels(self, kit: Kit) -> Iterator[Solid]:
        for place_m, tyre_m in ((0.0, self.rear_tyre_m), (self.wheelbase_m, self.front_tyre_m)):
            rim, spokes, spoke_m = (CHROME, 24, 0.0028) if self.wire_spokes else (STEEL, 6, 0.014)
            wheel = Wheel(self.wheel_radius_m, tyre_m, 0.095, rim, 0.015, 0.07, spokes, spoke_m)
            yield from (self._with_wheel(piece, place_m) for piece in wheel.pieces(kit))

    def _mudguard(self, kit: Kit, place_m: float, tyre_m: float, span_deg: tuple[float, float]) -> Solid:
        """Over a span of angles ahead of the top of the wheel."""
        angles_rad = np.radians(np.linspace(*span_deg, kit.pick(12, 4)))
        arc_m = (np.outer(np.cos(angles_rad), UP) + np.outer(np.sin(angles_rad), FORWARD)) * self.wheel_radius_m
        crown = [(-1.0, -0.02), (-0.8, 0.02), (-0.35, 0.04), (0.35, 0.04), (0.8, 0.02), (1.0, -0.02)]
        section_m = np.array(kit.pick(crown, [(-1.0, -0.03), (-0.6, 0.04), (0.6, 0.04), (1.0, -0.03)]))
        guard = sweep(self.colour, arc_m, section_m * (tyre_m / 2 + 0.015, 1.0))
        return self._with_wheel(guard, place_m)

    def _handlebar(self, kit: Kit, mirrors: bool = True) -> Iterator[Solid]:
        outer_m = np.array([self.bar_width_m / 2, self.bar_height_m, self._head_m[2] - self.bar_setback_m - 0.02])
        inner_m = outer_m + np.array([-0.13, 0.0, 0.04])
        bend_m = inner_m + np.array([-0.08, -0.01, 0.025])
        root_m = self._head_m - 0.01 * UP + 0.03 * LEFT
        pieces = [kit.tube(CHROME, [root_m, bend_m, kit.pick(inner_m, outer_m)], kit.pick(0.013, 0.02), 6, 0.035)]
        mirror_m = inner_m + np.array([0.05, 0.17, 0.03])
        if mirrors:
            pieces.append(kit.tube(IRON, [inner_m - (0.02, 0.0, -0.006), mirror_m], 0.006, 6))
            glass = kit.body(BLACK, [(-0.012, -0.036, 0.036, 0.058), (0.02, -0.03, 0.03, 0.05)], sides=12)
            pieces.append(kit.pick(glass, kit.box(BLACK, (0.0, 0.0, 0.0), (0.1, 0.062, 0.026))).moved(mirror_m))
        if kit.fine:
            pieces.append(kit.tube(RUBBER, [inner_m, outer_m], 0.019, step_m=0.02).labelled("handlebar"))
            lever_m = inner_m + np.array([(-0.02, 0.0, 0.0), (0.0, 0.0, 0.06), (0.12, -0.01, 0.04)])
            pieces.append(kit.tube(CHROME, lever_m, 0.007, 4))
        yield from both_sides(*(piece.swinging() for piece in pieces))

    def _seat(self, kit: Kit, rear_m: float) -> Solid:
        place_m, rider_m, pillion_m = self.seat_place_m, self.seat_height_m, self.pillion_height_m
        stations_m = [
            (rear_m, pillion_m - 0.08, pillion_m - 0.005, 0.095),
            (place_m - 0.25, rider_m - 0.09, pillion_m, 0.135),
            (place_m - 0.07, rider_m - 0.11, rider_m, 0.15),
            (place_m + 0.22, rider_m - 0.1, rider_m + 0.015, 0.085),
        ]
        return kit.body(BLACK, stations_m, 3.2, 28, 0.032).topped("seat")

    def _headlamp(self, kit: Kit, centre_m: np.ndarray, radius_m: float) -> Solid:
        bowl = [(-1.1, 0.3), (-0.7, 0.75), (0.0, 1.0), (0.3, 1.0), (0.33, 0.88), (0.5, 0.5)]
        profile_m = np.array(kit.pick(bowl, [(-1.1, 0.5), (0.35, 1.05)])) * radius_m
        lamp = lathe(CHROME, profile_m, kit.pick(16, 6), FORWARD)
        return lamp.painted(WHITE, lamp.centres_m[:, 2] > 0.33 * radius_m).moved(centre_m).swinging()

"""A skateboard, nose at +Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import CHROME, IRON, STEEL, TOUCH_STEP_M, WHITE, Kit, spaced
from phosa.shapes.solid import FORWARD, UP, Solid, both_sides, lathe, loft

_PLY_M: Final = 0.012
_MAPLE: Final = (222, 188, 138)
_GRIP_TAPE: Final = (52, 53, 58)


@dataclass(frozen=True)
class Skateboard(Design):
    category: ClassVar = "skateboard"
    stretches: ClassVar = {"x": 0.07}

    length_m: float = 0.8
    width_m: float = 0.205
    deck_height_m: float = 0.1
    wheelbase_m: float = 0.42  # between the axles
    end_length_m: float = 0.115  # over which the outline rounds off
    kick_m: float = 0.042  # how far the nose and the tail rise
    wheel_diameter_m: float = 0.054
    wheel_width_m: float = 0.034
    colour: Colour = (210, 66, 52)
    wheel_colour: Colour = WHITE

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        yield self._deck(kit)
        for end in (-1, 1):
            yield from (piece.moved(end * FORWARD * self.wheelbase_m / 2) for piece in self._truck(kit, end))

    def _deck(self, kit: Kit) -> Solid:
        straight_m = self.length_m / 2 - self.end_length_m
        turn_rad = np.linspace(0.0, 1.42, kit.pick(int(self.end_length_m / 0.014), 4) + 1)[1:]
        end_m = straight_m + self.end_length_m * np.sin(turn_rad) / np.sin(turn_rad[-1])
        middle_m = spaced(-straight_m, straight_m, kit.pick(TOUCH_STEP_M, 0.08))
        z_m = np.concatenate([-end_m[::-1], middle_m, end_m])[:, None]
        shares = np.concatenate([np.cos(turn_rad[::-1]), np.ones_like(middle_m), np.cos(turn_rad)])[:, None]
        across = np.linspace(-1.0, 1.0, kit.pick(11, 4))
        x_m = shares * self.width_m / 2 * np.append(across, -across)
        kick_start_m = self.wheelbase_m / 2 + 0.03
        rise = np.maximum(np.abs(z_m) - kick_start_m, 0.0) / (self.length_m / 2 - kick_start_m)
        concave_m = 0.008 * (2 * x_m / self.width_m) ** 2
        y_m = self.deck_height_m + self.kick_m * rise**1.4 + concave_m - np.repeat([0.0, _PLY_M], len(across))
        deck = loft(_MAPLE, np.stack(np.broadcast_arrays(x_m, y_m, z_m), axis=-1))
        return deck.painted(_GRIP_TAPE, deck.facing(UP)).painted(self.colour, deck.facing(-UP)).topped("deck")

    def _truck(self, kit: Kit, end: int) -> Iterator[Solid]:
        radius_m, outer_m, under_m = self.wheel_diameter_m / 2, self.width_m / 2, self.deck_height_m - _PLY_M
        inner_m = outer_m - self.wheel_width_m
        hanger_m = [(x_m, radius_m + lift_m, 0.0) for x_m, lift_m in ((-inner_m - 0.004, 0.0), (0.0, 0.008))]
        yield kit.tube(CHROME, [*hanger_m, (inner_m + 0.004, radius_m, 0.0)], (0.008, 0.017, 0.008), 10, 0.02)
        yield kit.box(STEEL, (0.0, under_m - 0.003, -end * 0.008), (0.056, 0.012, 0.075), 0.003)
        yield kit.tube(STEEL, [(0.0, radius_m + 0.008, 0.0), (0.0, under_m - 0.003, end * 0.016)], 0.011)
        tread = [(0.0, 0.55), (0.0, 0.8), (0.08, 0.94), (0.25, 1.0), (0.75, 1.0), (0.92, 0.94), (1.0, 0.8), (1.0, 0.55)]
        profile_m = np.array(kit.pick(tread, [(0.0, 1.0), (1.0, 1.0)])) * (self.wheel_width_m, radius_m)
        yield from both_sides(lathe(self.wheel_colour, profile_m, kit.pick(16, 12)).moved((inner_m, radius_m, 0.0)))
        if kit.fine:
            yield kit.tube(self.colour, [(0.0, radius_m + 0.004, -end * 0.024), (0.0, under_m, -end * 0.014)], 0.012)
            yield kit.tube(IRON, [(-outer_m - 0.002, radius_m, 0.0), (outer_m + 0.002, radius_m, 0.0)], 0.006)


EXEMPLARS = {
    "street": Skateboard(),
    "cruiser": Skateboard(0.76, 0.22, 0.128, 0.4, 0.13, 0.03, 0.072, 0.05, (236, 190, 60), (210, 60, 70)),
    "longboard": Skateboard(1.0, 0.235, 0.12, 0.68, 0.24, 0.008, 0.07, 0.05, (40, 140, 150), (240, 150, 50)),
}

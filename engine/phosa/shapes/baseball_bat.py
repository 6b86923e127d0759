"""A baseball bat, knob at -Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.interpolate import PchipInterpolator

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import RUBBER, Kit, spaced
from phosa.shapes.solid import FORWARD, Solid, lathe


@dataclass(frozen=True)
class BaseballBat(Design):
    category: ClassVar = "baseball bat"
    stretches: ClassVar = {"xy": 0.08}

    length_m: float = 0.84
    barrel_diameter_m: float = 0.066
    barrel_length_m: float = 0.16  # at the full diameter
    handle_diameter_m: float = 0.026
    handle_length_m: float = 0.24
    colour: Colour = (214, 172, 116)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        handle_m, barrel_m, length_m = self.handle_diameter_m / 2, self.barrel_diameter_m / 2, self.length_m
        knob_end_m, taper_end_m = 0.03, length_m - self.barrel_length_m
        grip_end_m = knob_end_m + self.handle_length_m
        radius_at = PchipInterpolator(
            [knob_end_m, grip_end_m, taper_end_m, length_m], [handle_m, 1.1 * handle_m, barrel_m, barrel_m]
        )
        step_m = kit.pick(0.015, 0.06)
        z_m = np.array([*spaced(knob_end_m, grip_end_m, step_m)[:-1], *spaced(grip_end_m, length_m - 0.02, step_m)])
        knob = np.array([(0.0, 1.1), (0.004, 1.7), (0.01, 1.85), (0.016, 1.6), (0.021, 1.15)]) * (1.0, handle_m)
        tip = [(length_m - short_m, share * barrel_m) for short_m, share in ((0.01, 0.93), (0.003, 0.72), (0.0, 0.4))]
        bat = lathe(self.colour, [*knob, *zip(z_m, radius_at(z_m), strict=True), *tip], kit.pick(20, 12), FORWARD)
        grip = (bat.centres_m[:, 2] > knob_end_m) & (bat.centres_m[:, 2] < grip_end_m)
        yield bat.painted(RUBBER, grip).labelled("handle", grip)


EXEMPLARS = {
    "wooden": BaseballBat(),
    "youth": BaseballBat(0.74, 0.062, 0.22, 0.024, 0.22, colour=(48, 104, 190)),
}

"""Suitcases, as they stand when someone who walks towards +Z takes the handle."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, CHROME, RUBBER, Kit, shaded
from phosa.shapes.solid import UP, Solid, both_sides, lathe, plate


@dataclass(frozen=True)
class WheeledSuitcase(Design):
    category: ClassVar = "suitcase"

    width_m: float = 0.41
    height_m: float = 0.59  # of the case alone
    depth_m: float = 0.25
    handle_height_m: float = 0.98  # above the ground
    colour: Colour = (52, 98, 140)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        bottom_m, x_m, z_m = 0.05, 0.2 * self.width_m, self.depth_m / 2 - 0.045
        top_m, grip_m = bottom_m + self.height_m, self.handle_height_m - 0.014
        yield kit.pad(self.colour, (self.width_m, self.height_m, self.depth_m), 0.04).moved(UP * top_m)
        yield from both_sides(kit.tube(CHROME, [(x_m, top_m - 0.03, z_m), (x_m, grip_m, z_m)], 0.009))
        bar_m = [(side * (x_m + 0.016), grip_m, z_m) for side in (-1, 1)]
        yield kit.tube(RUBBER, bar_m, 0.014, 12, 0.016).labelled("handle")
        wheel = lathe(RUBBER, [(-0.018, 0.03), (0.018, 0.03)], kit.pick(16, 8))
        yield from both_sides(*(wheel.moved((self.width_m / 2 - 0.06, 0.03, end * (z_m - 0.01))) for end in (-1, 1)))
        if not kit.fine:
            yield kit.box(CHROME, (0.0, (top_m + grip_m) / 2 - 0.01, z_m), (2 * x_m, grip_m - top_m + 0.02, 0.008))
            return
        middle_m = bottom_m + self.height_m / 2
        yield kit.box(BLACK, UP * middle_m, (self.width_m + 0.004, self.height_m + 0.004, 0.044), 0.02)
        for share in np.linspace(-0.3, 0.3, 5):
            rib_m = (0.026, 0.8 * self.height_m, self.depth_m + 0.01)
            yield kit.box(shaded(self.colour, 0.85), (share * self.width_m, middle_m, 0.0), rib_m, 0.008)


@dataclass(frozen=True)
class HandSuitcase(Design):
    category: ClassVar = "suitcase"

    length_m: float = 0.64
    height_m: float = 0.44
    thickness_m: float = 0.2
    colour: Colour = (158, 100, 58)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The top of the case is at y = 0."""
        size_m = np.array([self.thickness_m, self.height_m, self.length_m])
        trim = shaded(self.colour, 0.5)
        yield kit.pad(self.colour, size_m, 0.025)
        arch_m = [(0.0, y_m, z_m) for y_m, z_m in ((-0.01, -0.07), (0.04, -0.05), (0.04, 0.05), (-0.01, 0.07))]
        yield kit.tube(trim, arch_m, 0.011, 12, 0.012).labelled("handle")
        if not kit.fine:
            yield plate(trim, arch_m, 0.008)
            return
        for end in (-1, 1):
            strap = kit.pad(trim, (0.036, self.height_m + 0.006, self.thickness_m + 0.006), 0.014).turned(UP, 90)
            yield strap.moved((0.0, 0.003, end * 0.3 * self.length_m))
            yield kit.box(CHROME, (0.0, 0.003, end * 0.3 * self.length_m), (0.04, 0.01, 0.046), 0.003)
        yield kit.box(trim, -UP * self.height_m / 2, (0.024, *size_m[1:] + 0.003), 0.011)


EXEMPLARS = {"wheeled": WheeledSuitcase(), "hand": HandSuitcase()}

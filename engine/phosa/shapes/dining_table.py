"""Dining tables. A rectangular one is long in X."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import IRON, Kit, shaded, spaced, spun
from phosa.shapes.solid import UP, Solid, both_sides

_STEP_M: Final = 0.048
_TOP_M: Final = 0.035  # thickness


@dataclass(frozen=True)
class RectangularTable(Design):
    category: ClassVar = "dining table"

    length_m: float = 1.55
    width_m: float = 0.9
    height_m: float = 0.75
    colour: Colour = (186, 138, 88)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        top = kit.pad(self.colour, (self.length_m, _TOP_M, self.width_m), 0.01, _STEP_M)
        yield top.topped("top").moved(UP * self.height_m)
        colour, x_m, z_m = shaded(self.colour, 0.85), self.length_m / 2 - 0.08, self.width_m / 2 - 0.08
        yield kit.box(colour, UP * (self.height_m - 0.055), (2 * x_m, 0.07, 2 * z_m))
        for end_m in (-z_m, z_m):
            leg_m = [(x_m, 0.0, end_m), (x_m, self.height_m - 0.01, end_m)]
            yield from both_sides(kit.tube(colour, leg_m, (0.022, 0.038), 12))


@dataclass(frozen=True)
class RoundTable(Design):
    category: ClassVar = "dining table"

    diameter_m: float = 1.05
    height_m: float = 0.75
    colour: Colour = (226, 214, 192)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        radius_m, height_m = self.diameter_m / 2, self.height_m
        face_m = [(height_m, each_m) for each_m in spaced(radius_m - 0.008, 0.0, kit.pick(_STEP_M, 1.0))]
        top_m = [(height_m - _TOP_M, radius_m - 0.015), (height_m - 0.01, radius_m), *face_m]
        yield spun(self.colour, top_m, kit.pick(64, 24)).topped("top")
        foot_m = [(0.0, 0.5 * radius_m), (0.015, 0.5 * radius_m), (0.05, 0.11), (0.14, 0.05)]
        neck_m = [(height_m - 0.14, 0.045), (height_m - 0.02, 0.12)]
        yield spun(IRON, [*foot_m, *neck_m], kit.pick(32, 12))


EXEMPLARS = {
    "rectangular": RectangularTable(),
    "round": RoundTable(),
    "coffee": RectangularTable(1.1, 0.6, 0.42, (120, 84, 58)),
}

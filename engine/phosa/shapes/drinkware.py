"""Bottles and cups, standing upright. A handle is at -Z, towards the hand."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import WHITE, Kit, spaced, spun
from phosa.shapes.solid import Solid, plate, unit


@dataclass(frozen=True)
class Bottle(Design):
    category: ClassVar = "bottle"

    height_m: float = 0.22
    diameter_m: float = 0.066
    shoulder: float = 0.68  # where it starts to narrow, as a share of the height
    neck: float = 0.92  # where it stops, likewise
    colour: Colour = (150, 198, 226)
    cap_colour: Colour = (44, 96, 184)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        radius_m, neck_m, cap_m = self.diameter_m / 2, 0.0135, self.height_m - 0.016
        shoulder_m, throat_m = self.height_m * self.shoulder, (cap_m - 0.002) * self.neck
        side_m = [(y_m, radius_m) for y_m in spaced(0.008, shoulder_m, kit.pick(0.014, 1.0))]
        along = np.linspace(0.0, 1.0, kit.pick(9, 4))[1:]
        radii_m = neck_m + (radius_m - neck_m) * (1 + np.cos(np.pi * along)) / 2
        taper_m = np.column_stack([shoulder_m + (throat_m - shoulder_m) * along, radii_m])
        top_m = [(cap_m, neck_m), (cap_m, neck_m + 0.002), (self.height_m, neck_m + 0.002)]
        bottle = spun(self.colour, [(0.0, 0.8 * radius_m), *side_m, *taper_m, *top_m], kit.pick(28, 16))
        rings_m = bottle.vertices_m[bottle.faces, 1].min(axis=1) + 1e-6
        bottle = bottle.painted(WHITE, (rings_m > 0.35 * shoulder_m) & (rings_m < 0.8 * shoulder_m))
        yield bottle.painted(self.cap_colour, rings_m > cap_m).labelled(
            "side", (rings_m > 0.008) & (rings_m < shoulder_m)
        )


@dataclass(frozen=True)
class Cup(Design):
    category: ClassVar = "cup"
    stretches: ClassVar = {"xz": 0.08, "y": 0.08}

    height_m: float = 0.098
    top_diameter_m: float = 0.084
    base_diameter_m: float = 0.08
    handle: bool = True
    colour: Colour = (70, 128, 176)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The proxy is not hollow."""
        height_m, top_m, base_m = self.height_m, self.top_diameter_m / 2, self.base_diameter_m / 2
        wall_m = np.linspace((0.004, base_m), (height_m, top_m), kit.pick(11, 2))
        inside_m = kit.pick([(height_m, top_m - 0.004), (0.008, base_m - 0.004)], [])
        cup = spun(self.colour, [(0.0, base_m - 0.004), *wall_m, *inside_m], kit.pick(40, 16))
        outer = (cup.normals * unit(cup.centres_m * (1, 0, 1))).sum(axis=1) > 0.5
        yield cup.painted(WHITE, ~outer & (cup.centres_m[:, 1] > 0.004)).labelled("side", outer)
        if self.handle:
            turn_rad = np.linspace(0.0, np.pi, kit.pick(13, 5))
            y_m, z_m = (
                height_m * (0.52 + 0.3 * np.cos(turn_rad)),
                0.003 - (top_m + base_m) / 2 - 0.032 * np.sin(turn_rad),
            )
            ear_m = np.column_stack([0 * y_m, y_m, z_m])
            yield kit.tube(self.colour, ear_m, 0.0045, widening=1.5).labelled("side")
            if not kit.fine:
                yield plate(self.colour, ear_m, 0.005)


EXEMPLARS = {
    "water": Bottle(),
    "wine": Bottle(0.3, 0.076, 0.58, 0.78, (44, 92, 58), (132, 36, 48)),
    "mug": Cup(),
    "tumbler": Cup(0.125, 0.086, 0.06, handle=False, colour=(208, 66, 58)),
}

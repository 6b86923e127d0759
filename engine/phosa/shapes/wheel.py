"""The wheel of a bicycle or a motorcycle, with its axle along X at the origin."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.kit import CHROME, RUBBER, STEEL, Kit
from phosa.shapes.solid import LEFT, Solid, circle, lathe


@dataclass(frozen=True)
class Wheel:
    radius_m: float
    tyre_width_m: float
    tyre_depth_m: float
    rim_colour: Colour = CHROME
    rim_depth_m: float = 0.02
    hub_radius_m: float = 0.022
    spokes: int = 28  # an even number
    spoke_radius_m: float = 0.0016

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        half_m, bead_m = self.tyre_width_m / 2, self.radius_m - self.tyre_depth_m
        if not kit.fine:
            # A thin tyre needs no shoulder: its disc is already almost flat.
            shoulder = [(half_m, self.radius_m - self.tyre_depth_m / 2)] if half_m > 0.04 else []
            side = np.array([(half_m, 0.0), *shoulder, (half_m * (0.45 if shoulder else 0.8), self.radius_m)])
            yield lathe(RUBBER, [*side, *side[::-1] * (-1, 1)], 16 if shoulder else 20)
            return
        section = circle(8) * (half_m, self.tyre_depth_m / 2) + (0.0, bead_m + self.tyre_depth_m / 2)
        yield lathe(RUBBER, section, 36, loop=True)
        lip_m, bed_m = bead_m + 0.2 * self.tyre_depth_m, bead_m - self.rim_depth_m
        rim = [(-0.8 * half_m, lip_m), (0.8 * half_m, lip_m), (0.3 * half_m, bed_m), (-0.3 * half_m, bed_m)]
        yield lathe(self.rim_colour, rim, 36, loop=True)
        yield lathe(STEEL, [(-0.05, self.hub_radius_m), (0.05, self.hub_radius_m)], 12)
        wire = self.spoke_radius_m < 0.004
        for spoke in range(self.spokes):
            root_m = (wire * 0.03 * (-1) ** spoke, 0.0, wire * 0.8 * self.hub_radius_m * (-1) ** (spoke // 2))
            path_m = [root_m, (0.0, bed_m + 0.003, 0.0)]
            rod = kit.tube(CHROME if wire else self.rim_colour, path_m, self.spoke_radius_m, 3 if wire else 6)
            yield rod.turned(LEFT, spoke * 360 / self.spokes)

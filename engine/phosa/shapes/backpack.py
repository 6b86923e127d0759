"""A backpack. Its wearer faces +Z, so that is where the straps are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, RUBBER, TOUCH_STEP_M, Kit, shaded
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, both_sides


@dataclass(frozen=True)
class Backpack(Design):
    category: ClassVar = "backpack"

    height_m: float = 0.45
    width_m: float = 0.32
    depth_m: float = 0.18  # without the pocket
    colour: Colour = (74, 146, 114)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The back panel is at z = 0, and the bottom at y = 0."""
        height_m, depth_m, half_m = self.height_m, self.depth_m, self.width_m / 2
        # Rows for `body`, which are stood on end: height, panel, outer face, half width.
        bag = np.array(
            [(0, 0.04, 0.92, 0.92), (0.15, 0, 1, 1), (0.6, 0, 0.95, 0.97), (0.87, 0.02, 0.78, 0.8), (1, 0.1, 0.5, 0.46)]
        )
        pocket = np.array([(0.06, 0.6, 1.2, 0.68), (0.25, 0.6, 1.3, 0.74), (0.54, 0.6, 1.16, 0.68)])
        scale_m, trim = (height_m, depth_m, depth_m, half_m), shaded(self.colour, 0.72)
        smooth = Kit(fine=True)  # A coarse body is too angular for something so plain.
        body = smooth.body(self.colour, bag * scale_m, 3.6, *kit.pick((36, TOUCH_STEP_M), (16, 0.09))).turned(LEFT, -90)
        panel = body.facing(FORWARD, 25.0)
        yield body.labelled("panel", panel)
        yield smooth.body(trim, pocket * scale_m, 4.0, *kit.pick((20, 0.04), (12, 0.1))).turned(LEFT, -90)
        if kit.fine:  # The proxy has no straps, which would collide with the wearer.
            strap = np.array(
                [(0.3, 0.92, -0.02), (0.36, 0.9, 0.016), (0.5, 0.62, 0.028), (0.62, 0.3, 0.018), (0.7, 0.08, -0.02)]
            )
            radii_m = (0.006, 0.007, 0.007, 0.005, 0.003)
            yield from both_sides(kit.tube(RUBBER, strap * (half_m, height_m, 1.0), radii_m, 8, 0.025, widening=4.0))
        turn_rad = np.linspace(0.0, np.pi, kit.pick(9, 5))
        loop_m = 0.04 * np.column_stack([np.cos(turn_rad), np.sin(turn_rad), np.full_like(turn_rad, -1.1)])
        yield kit.tube(BLACK, loop_m, 0.006).labelled("handle").moved(UP * (height_m - 0.012))


EXEMPLARS = {"daypack": Backpack()}

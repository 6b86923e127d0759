"""A laptop. Its user faces the screen, so the hinge is at +Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, IRON, TOUCH_STEP_M, Kit, shaded, spaced
from phosa.shapes.rigging import Pivot
from phosa.shapes.solid import LEFT, UP, Solid, loft

_CORNER_M: Final = 0.012
_LIFT_M: Final = 0.002  # of the lid, clear of the base
_SCREEN: Final = (70, 130, 200)
# Each row's keys by their relative widths, from the space bar back.
_KEY_ROWS: Final = (
    (1.2, 1, 1, 1.2, 5.2, 1.2, 1, 1, 1.2),
    (2.2, *[1] * 10, 2.2),
    (1.7, *[1] * 11, 1.7),
    (1.3, *[1] * 12, 1.3),
    (1,) * 14,
    (1,) * 14,
)


@dataclass(frozen=True)
class Laptop(Design):
    category: ClassVar = "laptop"
    stretches: ClassVar = {"x": 0.06, "yz": 0.06}  # the lid is as deep as the base, at any angle

    lid_angle_deg: float = 110.0
    width_m: float = 0.35
    depth_m: float = 0.245
    base_thickness_m: float = 0.018
    lid_thickness_m: float = 0.008
    colour: Colour = (188, 192, 200)

    @property
    def pivot(self) -> Pivot:
        return Pivot("lid", _LIFT_M * UP, LEFT, self.lid_angle_deg, (0.0, 180.0), spread_deg=15.0)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The hinge is the X axis, and the top of the base is at y = 0."""
        yield self._slab(kit, self.base_thickness_m, TOUCH_STEP_M).topped("keyboard")
        hinge_m = LEFT * 0.4 * self.width_m
        yield kit.tube(IRON, np.array([-hinge_m, hinge_m]) - (0.0, 0.001, 0.002), 0.007, sides=12)
        lid = [self._slab(kit, self.lid_thickness_m, 0.05).moved(UP * self.lid_thickness_m)]
        if kit.fine:
            yield from self._keys(kit)
            middle_m = -self.depth_m / 2
            lid.append(kit.box(BLACK, (0.0, 0.0, middle_m), (self.width_m - 0.01, 0.001, self.depth_m - 0.01)))
            screen_m = (self.width_m - 0.028, 0.002, self.depth_m - 0.04)
            lid.append(kit.box(_SCREEN, (0.0, 0.0, middle_m - 0.005), screen_m))
        yield from (piece.turned(LEFT, self.lid_angle_deg).moved(_LIFT_M * UP).swinging() for piece in lid)

    def _slab(self, kit: Kit, thickness_m: float, step_m: float) -> Solid:
        """With rounded corners, and a grid of vertices on top."""
        turn_rad = np.linspace(0.0, np.pi / 2, kit.pick(4, 2))[:-1]
        tip_m, inset_m = _CORNER_M * (1 - np.cos(turn_rad)), _CORNER_M * (1 - np.sin(turn_rad))
        middle_m = spaced(_CORNER_M, self.depth_m - _CORNER_M, step_m)
        z_m = -np.concatenate([tip_m, middle_m, self.depth_m - tip_m[::-1]])[:, None]
        half_m = self.width_m / 2 - np.concatenate([inset_m, 0 * middle_m, inset_m[::-1]])[:, None]
        top = spaced(-1.0, 1.0, 2 * step_m / self.width_m)
        x = np.append(top, (1.0, 0.975, -0.975, -1.0))
        y = np.append(0 * top, (-0.6, -1.0, -1.0, -0.6))
        return loft(self.colour, np.stack(np.broadcast_arrays(half_m * x, thickness_m * y, z_m), axis=-1))

    def _keys(self, kit: Kit) -> Iterator[Solid]:
        pitch_m, gap_m = 0.078 * self.depth_m, 0.003
        for row, widths in enumerate(_KEY_ROWS):
            edges_m = (np.cumsum([0.0, *widths]) / sum(widths) - 0.5) * 0.86 * self.width_m
            for start_m, stop_m in pairwise(edges_m):
                centre_m = ((start_m + stop_m) / 2, 0.0, row * pitch_m - 0.52 * self.depth_m)
                yield kit.box(BLACK, centre_m, (stop_m - start_m - gap_m, 0.003, pitch_m - gap_m)).topped("keyboard")
        pad_m = (0.33 * self.width_m, 0.001, 0.29 * self.depth_m)
        yield kit.box(shaded(self.colour, 0.8), (0.0, 0.0, -0.78 * self.depth_m), pad_m).topped("keyboard")


EXEMPLARS = {
    "lid_0": Laptop(0.0, colour=(60, 62, 68)),
    "lid_95": Laptop(95.0, 0.36, 0.25, 0.026, 0.01, colour=(84, 87, 94)),
    "lid_110": Laptop(),
    "lid_125": Laptop(125.0, 0.33, 0.23, 0.016, 0.007, colour=(226, 226, 228)),
    "lid_140": Laptop(140.0, 0.345, 0.235, 0.02, colour=(120, 126, 138)),
}

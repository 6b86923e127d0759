"""A snowboard and a pair of skis. A rider faces +Z, so the snowboard is long in X."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, IRON, TOUCH_STEP_M, WHITE, Kit
from phosa.shapes.solid import LEFT, UP, Solid, both_sides, loft

_THICK_M: Final = 0.014


def _plank(kit: Kit, colour: Colour, stations_m: ArrayLike) -> Solid:
    """Along Z with a stripe down its middle, from rows of (z, height of the top, half width)."""
    rows = np.asarray(stations_m, float)
    steps = np.linspace(0, len(rows) - 1, kit.pick(5, 1) * (len(rows) - 1) + 1)
    z_m, top_m, half_m = PchipInterpolator(np.arange(len(rows)), rows)(steps).T[..., None]
    across = np.array(kit.pick([-1.0, -0.3, 0.3, 1.0], [-1.0, 1.0]))
    x_m, y_m = half_m * np.append(across, -across), top_m - np.repeat([0.0, _THICK_M], len(across))
    plank = loft(colour, np.stack(np.broadcast_arrays(x_m, y_m, z_m), axis=-1))
    middle = np.abs(plank.centres_m[:, 0]) < 0.3 * np.interp(plank.centres_m[:, 2], z_m[:, 0], half_m[:, 0])
    return plank.painted(WHITE, middle)


def _bindings(footbed: Solid, *others: Solid) -> Iterator[Solid]:
    """From the left one's pieces."""
    yield footbed.topped("left_binding")
    yield footbed.mirrored().topped("right_binding")
    yield from both_sides(*others)


@dataclass(frozen=True)
class Snowboard(Design):
    category: ClassVar = "snowboard"
    stretches: ClassVar = {"z": 0.07}

    length_m: float = 1.55
    width_m: float = 0.295
    stance_m: float = 0.54
    splay_deg: float = 10.0  # of each foot
    colour: Colour = (36, 132, 186)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        end = np.array([(0.45, 0, 0.9), (0.76, 0.002, 1), (0.88, 0.018, 0.92), (0.96, 0.042, 0.62), (1, 0.06, 0.16)])
        rows = np.vstack([end[::-1] * (-1, 1, 1), (0.0, 0.0, 0.85), end])
        yield _plank(kit, self.colour, rows * (self.length_m / 2, 1.0, self.width_m / 2)).turned(UP, 90)
        footbed = kit.pad(IRON, (0.12, 0.02, 0.24), 0.008, TOUCH_STEP_M).moved(UP * 0.014)
        heel_m = [(0.0, 0.0, -0.11), (0.0, 0.08, -0.125), (0.0, 0.19, -0.135)]
        others = [kit.tube(BLACK, heel_m, (0.008, 0.009, 0.006), 12, 0.04, widening=7.0)]
        if kit.fine:  # The proxy leaves room for the foot.
            for z_m, rise_m in ((-0.03, 0.09), (0.07, 0.055)):
                arch_m = [(0.058 * np.cos(turn), rise_m * np.sin(turn), z_m) for turn in np.linspace(0, np.pi, 9)]
                others.append(kit.tube(BLACK, arch_m, 0.009))
        yield from _bindings(
            *(piece.turned(UP, self.splay_deg).moved(LEFT * self.stance_m / 2) for piece in (footbed, *others))
        )


@dataclass(frozen=True)
class Skis(Design):
    category: ClassVar = "skis"

    length_m: float = 1.68
    width_m: float = 0.115
    stance_m: float = 0.27
    colour: Colour = (214, 58, 48)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The boots are at z = 0."""
        tail = [(-0.45, 0.015, 0.6), (-0.41, 0.002, 0.9), (-0.22, 0.0, 0.76), (0.0, 0.0, 0.68), (0.25, 0.0, 0.8)]
        rows = np.array([*tail, (0.45, 0.003, 1.0), (0.51, 0.026, 0.8), (0.55, 0.065, 0.14)])
        left_m = LEFT * self.stance_m / 2
        yield from both_sides(_plank(kit, self.colour, rows * (self.length_m, 1.0, self.width_m / 2)).moved(left_m))
        footbed = kit.pad(IRON, (0.06, 0.024, 0.32), 0.006, TOUCH_STEP_M).moved(UP * 0.018)
        toe = kit.box(BLACK, (0.0, 0.02, 0.195), (0.066, 0.05, 0.09), 0.012)
        heel = kit.box(BLACK, (0.0, 0.032, -0.21), (0.056, 0.074, 0.12), 0.014)
        yield from _bindings(*(piece.moved(left_m) for piece in (footbed, toe, heel)))


EXEMPLARS = {"twin": Snowboard(), "alpine": Skis()}

"""A tennis racket, handle at -Z, with its face across Y."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, WHITE, Kit, spaced, sweep
from phosa.shapes.solid import FORWARD, UP, Solid, both_sides, circle, hull, lathe, loft

_FRAME_WIDTH_M: Final = 0.013
_STRING: Final = (232, 230, 190)


@dataclass(frozen=True)
class TennisRacket(Design):
    category: ClassVar = "tennis racket"
    stretches: ClassVar = {"x": 0.06}

    length_m: float = 0.685
    head_length_m: float = 0.345
    head_width_m: float = 0.268
    beam_m: float = 0.023  # the frame's thickness across the face
    handle_length_m: float = 0.19
    handle_diameter_m: float = 0.034
    colour: Colour = (206, 48, 52)
    grip_colour: Colour = WHITE

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        # The middle line of the hoop is an ellipse about the origin.
        halves_m = (np.array([self.head_width_m, 0.0, self.head_length_m]) - _FRAME_WIDTH_M) / 2 * (1, 0, 1)
        butt_m = self.head_length_m / 2 - self.length_m
        collar_m = butt_m + self.handle_length_m
        ellipse_m = np.insert(circle(kit.pick(48, 24)), 1, 0.0, axis=1) * halves_m
        section_m = circle(kit.pick(8, 4)) * (_FRAME_WIDTH_M / 2, self.beam_m / 2)
        hoop = sweep(self.colour, ellipse_m, section_m, loop=True)
        yield hoop.painted(BLACK, hoop.centres_m[:, 2] > np.sin(np.pi / 4) * halves_m[2])
        shoulder_m = halves_m * (0.8, 0.0, -0.6)
        fork_m = np.array([0.007, 0.0, collar_m + 0.025])
        waist_m = (shoulder_m + fork_m) / 2 - (0.016, 0.0, 0.0)
        arm_m = [(0.006, 0.0, collar_m - 0.01), fork_m, waist_m, shoulder_m]
        yield from both_sides(kit.tube(self.colour, arm_m, 0.45 * self.beam_m, step_m=0.015, widening=0.7))
        z_m = spaced(butt_m + 0.014, collar_m - 0.012, kit.pick(0.012, 1.0))
        grip = [(butt_m, 1.12), (butt_m + 0.007, 1.12), *((z, 1.0) for z in z_m), (collar_m, 0.85)]
        handle = lathe(self.grip_colour, np.array(grip) * (1.0, self.handle_diameter_m / 2), 8, FORWARD)
        trim = (handle.centres_m[:, 2] < butt_m + 0.007) | (handle.centres_m[:, 2] > z_m[-1])
        yield handle.painted(BLACK, trim).labelled("handle", ~trim)
        if kit.fine:
            yield from self._strings(kit, halves_m)
        else:
            sheet_m = 0.002 * np.array([-UP, UP])[:, None]
            yield loft(_STRING, ellipse_m + sheet_m)
            for near_m, far_m in ((fork_m, waist_m), (waist_m, shoulder_m)):
                corners_m = np.array([near_m, far_m, near_m * (-1, 1, 1), far_m * (-1, 1, 1)])
                overlap_m = np.outer((-1, 1, -1, 1), 0.001 * FORWARD)
                yield hull(_STRING, (corners_m + overlap_m + 0.9 * sheet_m).reshape(-1, 3))

    def _strings(self, kit: Kit, halves_m: np.ndarray) -> Iterator[Solid]:
        for count, order in ((16, 1), (19, -1)):
            for offset in np.linspace(-0.86, 0.86, count):
                reach = np.sqrt(1 - offset**2)
                ends = np.array([(offset, 0.0, -reach), (offset, 0.0, reach)])[:, ::order]
                yield kit.tube(_STRING, ends * halves_m, 0.0009, sides=4)


EXEMPLARS = {
    "midplus": TennisRacket(),
    "junior": TennisRacket(0.635, 0.345, 0.272, 0.022, 0.165, 0.031, (40, 120, 210), (60, 62, 68)),
}

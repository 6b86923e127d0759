"""Things to drag, of a constant size on screen, and the arithmetic that turns a drag into metres or radians."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np

from phosa.model.edits import Edit
from phosa_gui.scene_tools.ink import HOT_COLOUR, Ink, Knob, Line
from phosa_gui.viewport.lens import Lens, Pixel
from phosa_gui.viewport.picking import Vector

END_ON: Final = 0.25  # a direction that looks shorter than this cannot be dragged along with any precision
_EDGE_ON: Final = 0.45  # nor can the pointer circle within a ring that looks flatter than this
_FACE_ON: Final = 0.93
_REACH_PX: Final = 6.0
_ANGLES_RAD: Final = np.linspace(0, 2 * math.pi, 65)
CIRCLE: Final = np.column_stack([np.cos(_ANGLES_RAD), np.sin(_ANGLES_RAD)])


class Change(NamedTuple):
    edit: Edit
    label: str  # of the undo step
    readout: str


Drag = Callable[[Pixel, bool], Change]  # from where the pointer is now, and whether to snap


@dataclass(frozen=True)
class Handle:
    name: str
    tip: str
    colour: str
    line_px: Line  # its knob is at the end
    grab: Callable[[Pixel], Drag] | None  # from where it was pressed
    knob: Knob | None = None
    radius_px: float = 7.0
    dashed: bool = False

    def miss_px(self, point_px: Pixel) -> float:
        """Negative within reach. A knob wins over any line."""
        if self.knob and (off_px := np.linalg.norm(point_px - self.line_px[-1])) <= self.radius_px + 3:
            return float(off_px) - 100
        starts, steps = self.line_px[:-1] - point_px, np.diff(self.line_px, axis=0)
        shares = (-(starts * steps).sum(axis=1) / (steps**2).sum(axis=1).clip(1e-9)).clip(0, 1)
        return float(np.linalg.norm(starts + shares[:, None] * steps, axis=1).min(initial=np.inf)) - _REACH_PX

    def paint(self, ink: Ink, hot: bool) -> None:
        colour = HOT_COLOUR if hot else self.colour
        ink.line(self.line_px, colour, 3.0 if hot else 2.2, self.dashed)
        if self.knob:
            heading = self.line_px[-1] - self.line_px[0] if self.knob == "arrow" else None
            ink.knob(self.line_px[-1], self.knob, colour, self.radius_px + hot, heading)
            ink.keep_clear(self.line_px[-1], self.radius_px)


def snapped(value: float, step: float, snap: bool) -> float:
    return step * round(value / step) if snap else value


def heading(lens: Lens, point_m: Vector, direction: Vector) -> Pixel:
    """Which way to drag, to go along `direction`. Up the screen if it is seen end-on."""
    seen = lens.on_screen(point_m, direction / np.linalg.norm(direction))
    return seen / length if (length := np.linalg.norm(seen)) >= END_ON else np.array([0.0, -1.0])


def slide(lens: Lens, origin_m: Vector, direction: Vector, start_px: Pixel) -> Callable[[Pixel], float]:
    """How many metres along a unit direction the pointer has carried the point that it took hold of."""
    seen, metres_per_px = lens.on_screen(origin_m, direction), lens.metres_per_px(origin_m)
    if np.linalg.norm(seen) < END_ON:
        return lambda point_px: float(start_px[1] - point_px[1]) * metres_per_px
    origin_px, recession = lens.project(origin_m), direction @ lens.axes[2] / lens.depth_m(origin_m)

    def along_m(point_px: Pixel) -> float:
        flat_m = (point_px - origin_px) @ seen / (seen @ seen) * metres_per_px
        return float(flat_m / max(1 - flat_m * recession, 0.2))  # short of the vanishing point

    return lambda point_px: along_m(point_px) - along_m(start_px)


def circle_px(centre_px: Pixel, radius_px: float) -> Line:
    return centre_px + radius_px * CIRCLE


class Ring:
    """A circle about a unit axis."""

    def __init__(self, lens: Lens, centre_m: Vector, axis: Vector, radius_px: float) -> None:
        sight = (lens.eye_m - centre_m) / np.linalg.norm(lens.eye_m - centre_m)
        self._openness = abs(float(axis @ sight))
        side = np.cross(sight, axis) if self._openness < 0.999 else np.cross(lens.axes[1], axis)
        side /= np.linalg.norm(side)
        self._centre_px, self._radius_px = lens.project(centre_m), radius_px
        # The first half of the circle is the half nearer to the eye.
        self._spokes_px = radius_px * lens.on_screen(centre_m, np.array([side, np.cross(axis, side)]))

    def line_px(self, alone: bool = False) -> Line:
        """Only its near half, unless it faces the eye or stands nearly alone: whole rings are hard to tell apart."""
        whole = self._openness >= (_EDGE_ON if alone else _FACE_ON)
        return self._centre_px + CIRCLE[: None if whole else len(CIRCLE) // 2 + 1] @ self._spokes_px

    def sweep(self, start_px: Pixel) -> Callable[[Pixel], float]:
        """How many radians the pointer has turned it, anticlockwise about its axis, through any number of turns."""
        if self._openness < _EDGE_ON:
            return lambda point_px: float((start_px - point_px) @ self._spokes_px[0]) / self._radius_px**2
        turned_rad = 0.0

        def angle_rad(point_px: Pixel) -> float:
            x, y = np.linalg.solve(self._spokes_px.T, point_px - self._centre_px)
            return math.atan2(y, x)

        def follow(point_px: Pixel) -> float:
            nonlocal turned_rad
            turned_rad += math.remainder(angle_rad(point_px) - angle_rad(start_px) - turned_rad, math.tau)
            return turned_rad

        return follow

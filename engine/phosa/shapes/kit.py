"""Tubes, boxes and rounded bodies, made finely for the display mesh or coarsely for the proxy."""

from dataclasses import dataclass
from itertools import product
from typing import Final, TypeVar

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from phosa.model.appearance import Colour
from phosa.shapes.solid import FORWARD, LEFT, UP, Points, Solid, circle, hull, lathe, loft, unit

RUBBER: Final = (38, 38, 42)
BLACK: Final = (28, 29, 33)
IRON: Final = (66, 69, 76)
STEEL: Final = (150, 154, 162)
CHROME: Final = (208, 212, 219)
WHITE: Final = (240, 238, 230)

# Contact is measured to labelled vertices, so they lie about this far apart.
TOUCH_STEP_M: Final = 0.025

_Choice = TypeVar("_Choice")


def spaced(start_m: float, stop_m: float, step_m: float) -> Float[np.ndarray, "n"]:
    """Evenly from start to stop, at most about a step apart."""
    return np.linspace(start_m, stop_m, int(abs(stop_m - start_m) / step_m + 0.95) + 1)


def _distances_m(path_m: np.ndarray) -> np.ndarray:
    return np.append(0.0, np.linalg.norm(np.diff(path_m, axis=0), axis=1).cumsum())


def sweep(colour: Colour, path_m: Points, sections_m: np.ndarray, loop: bool = False) -> Solid:
    """A 2D section, or one for each point, carried along a path. Its first axis starts as near to X as it can."""
    points_m = np.asarray(path_m, float)
    ahead = np.roll(points_m, -1, axis=0) - np.roll(points_m, 1, axis=0) if loop else np.gradient(points_m, axis=0)
    tangents = unit(ahead)
    side = FORWARD if abs(tangents[0, 0]) > 0.9 else LEFT
    frames = []
    for tangent in tangents:
        side = unit(side - (side @ tangent) * tangent)
        frames.append((side, np.cross(tangent, side)))
    return loft(colour, points_m[:, None] + sections_m @ np.array(frames), loop)


def _oval(sides: int, squareness: float) -> Float[np.ndarray, "sides 2"]:
    """A unit superellipse: 2 is a circle, and more is squarer."""
    angles_rad = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    points = np.column_stack([np.sin(angles_rad), np.cos(angles_rad)])
    return points / np.linalg.norm(points, ord=squareness, axis=1, keepdims=True)


@dataclass(frozen=True)
class Kit:
    fine: bool

    def pick(self, fine: _Choice, coarse: _Choice) -> _Choice:
        return fine if self.fine else coarse

    def tube(
        self,
        colour: Colour,
        path_m: Points,
        radius_m: ArrayLike,
        sides: int = 8,
        step_m: float | None = None,
        widening: float = 1.0,
    ) -> Solid:
        """Through the path's points, with one radius or one for each. Given a step, a fine tube curves smoothly."""
        points_m = np.asarray(path_m, float)
        rows = np.column_stack([points_m, np.broadcast_to(radius_m, len(points_m))])
        if self.fine and step_m:
            along_m = _distances_m(points_m)
            rows = PchipInterpolator(along_m, rows)(spaced(0.0, along_m[-1], step_m))
        # The coarse square has the circle's mean width, so it casts the same silhouette on average.
        section = circle(sides) if self.fine else _oval(4, np.inf) * np.pi / 4
        return sweep(colour, rows[:, :3], rows[:, 3, None, None] * section * (widening, 1.0))

    def box(self, colour: Colour, centre_m: ArrayLike, size_m: ArrayLike, bevel_m: float = 0.0) -> Solid:
        corners = np.array(list(product((-1, 1), repeat=3)))
        halves_m = np.asarray(size_m) / 2 - self.pick(bevel_m, 0.0) * (1 - np.eye(3))
        return hull(colour, (corners[:, None] * halves_m).reshape(-1, 3)).moved(centre_m)

    def body(
        self, colour: Colour, stations_m: ArrayLike, squareness: float = 2.6, sides: int = 16, step_m: float = 0.05
    ) -> Solid:
        """A rounded form along Z, such as a tank or a saddle, from rows of (z, bottom, top, half width)."""
        rows = np.asarray(stations_m, float)
        ends = np.ones(len(rows))
        if self.fine:
            z_m = spaced(rows[0, 0], rows[-1, 0], step_m)
            lip_m = (z_m[1] - z_m[0]) / 3
            rows = PchipInterpolator(rows[:, 0], rows)(np.sort([*z_m, z_m[0] + lip_m, z_m[-1] - lip_m]))
            ends = np.pad(np.ones(len(rows) - 2), 1, constant_values=0.72)
        z_m, bottom_m, top_m, half_width_m = rows.T
        halves_m = np.column_stack([half_width_m, (top_m - bottom_m) / 2]) * ends[:, None]
        centres_m = np.outer(z_m, FORWARD) + np.outer((top_m + bottom_m) / 2, UP)
        sections_m = halves_m[:, None] * _oval(self.pick(sides, 8), squareness)
        return loft(colour, centres_m[:, None] + sections_m @ np.array([LEFT, UP]))

    def pad(self, colour: Colour, size_m: ArrayLike, round_m: float, step_m: float = 1.0) -> Solid:
        """A rounded box hanging from y = 0, such as a cushion. A fine one has a grid of vertices on top, to label."""
        half_x_m, half_y_m, half_z_m = np.asarray(size_m) / 2
        edge_m = min(round_m, 0.9 * half_y_m)
        turn_rad = np.linspace(0.0, np.pi / 2, self.pick(4, 2))[1:]
        out, down = np.sin(turn_rad), 1 - np.cos(turn_rad)
        step_m, flat_x_m, flat_z_m = self.pick(step_m, 10.0), half_x_m - round_m, half_z_m - round_m
        top_m = np.column_stack(np.broadcast_arrays(_across(flat_x_m, step_m), half_y_m))
        corner_m = np.column_stack([flat_x_m + round_m * out, half_y_m - edge_m * down])
        side_m = np.vstack([corner_m, np.vstack([corner_m[::-2], top_m[-1]]) * (1, -1)])
        section_m = np.vstack([top_m, side_m, side_m[::-1] * (-1, 1)])
        middle_m, end_m = _across(flat_z_m, step_m), flat_z_m + round_m * out
        z_m = np.concatenate([-end_m[::-1], middle_m, end_m])
        insets = np.concatenate([down[::-1], 0 * middle_m, down])
        shares = 1 - np.outer(insets, (round_m / half_x_m, edge_m / half_y_m))
        rings_m = (shares[:, None] * section_m) @ np.array([LEFT, UP]) + np.outer(z_m, FORWARD)[:, None]
        return loft(colour, rings_m).moved(-UP * half_y_m)


def _across(half_m: float, step_m: float) -> Float[np.ndarray, "n"]:
    """From side to side. An even number of steps keeps a loft's triangles symmetric, and a single one is enough."""
    return np.linspace(-half_m, half_m, 1 + (2 * int(np.ceil(half_m / step_m)) if step_m < 2 * half_m else 1))


def spun(colour: Colour, profile_m: ArrayLike, sides: int) -> Solid:
    """Turned about the Y axis from rows of (height, radius)."""
    return lathe(colour, profile_m, sides, FORWARD).turned(LEFT, -90)


def shaded(colour: Colour, share: float) -> Colour:
    red, green, blue = (round(channel * share) for channel in colour)
    return red, green, blue

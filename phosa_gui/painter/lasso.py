"""Which points lie in a loop drawn on the screen, and which of them can be seen."""

from typing import Final

import numpy as np
from jaxtyping import Bool, Float, Int

_FACES_AT_ONCE: Final = 20_000
_MOST_CELLS: Final = 1024  # each way
_SAME_DEPTH: Final = 1e-6  # as a share of the depth


def enclosed(points_px: Float[np.ndarray, "n 2"], loop_px: Float[np.ndarray, "corners 2"]) -> Bool[np.ndarray, "n"]:
    """By winding number, so a loop that overshoots its start leaves no hole."""
    order = np.argsort(points_px[:, 1])
    x, y = points_px[order].T
    windings = np.zeros(len(order), int)
    for (x0, y0), (x1, y1) in zip(loop_px, np.roll(loop_px, -1, axis=0), strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            windings[order[level]] += (x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)) * (1 if y1 > y0 else -1)
    return windings != 0


def in_sight(
    chosen: Bool[np.ndarray, "n"],
    points_px: Float[np.ndarray, "n 2"],
    depths_m: Float[np.ndarray, "n"],
    faces: Int[np.ndarray, "faces 3"],
) -> Bool[np.ndarray, "n"]:
    """The chosen points that no face covers. It is exact, where a depth buffer would see through a thin wall."""
    seen, points = chosen.copy(), np.flatnonzero(chosen)
    if not len(points):
        return seen
    low_px, high_px = points_px[points].min(axis=0), points_px[points].max(axis=0)
    a, b, c = points_px[faces.T]
    first_px, last_px = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    relevant = np.flatnonzero(((last_px >= low_px) & (first_px <= high_px)).all(axis=1))
    # The points are sorted into a grid, so that each face meets only those in the cells of its box.
    across = int(np.clip(2 * np.sqrt(len(points)), 1, _MOST_CELLS))

    def cells(at_px: np.ndarray) -> np.ndarray:
        return np.clip(across * (at_px - low_px) / (high_px - low_px + 1e-9), 0, across - 1).astype(int).T

    column, row = cells(points_px[points])
    points = points[np.argsort(row * across + column)]
    starts = np.append(0, np.bincount(row * across + column, minlength=across**2).cumsum())
    for some in np.array_split(relevant, len(relevant) // _FACES_AT_ONCE + 1):
        (left, top), (right, bottom) = cells(first_px[some]), cells(last_px[some])
        face, row = _ranges(top, bottom + 1)
        strip, slot = _ranges(starts[row * across + left[face]], starts[row * across + right[face] + 1])
        corners, point = faces[some[face[strip]]].T, points[slot]
        x, y = points_px[:, 0][corners] - points_px[point, 0], points_px[:, 1][corners] - points_px[point, 1]
        weights = x[[1, 2, 0]] * y[[2, 0, 1]] - y[[1, 2, 0]] * x[[2, 0, 1]]
        areas = weights.sum(axis=0)
        weights /= np.where(np.abs(areas) > 1e-9, areas, np.nan)
        nearer = (weights / depths_m[corners]).sum(axis=0) * depths_m[point] > 1 + _SAME_DEPTH
        seen[point[nearer & (weights >= -1e-9).all(axis=0)]] = False
    return seen


def _ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every number in every range: which range, and the number."""
    lengths = stops - starts
    which = np.arange(len(starts)).repeat(lengths)
    return which, np.arange(len(which)) + (stops - lengths.cumsum())[which]

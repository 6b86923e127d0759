"""Samples a posed proxy's outline, and matches the samples with a mask's edge."""

import math
from typing import Final

import numpy as np

from phosa.kernels.compiling import compiled

_MOST_SAMPLES: Final = 100  # of one edge


@compiled(nogil=True, error_model="numpy")
def sample_outline(
    projected: np.ndarray,  # vertices, 3: x and y in pixels, and depth
    faces: np.ndarray,
    edges: np.ndarray,  # as `Mesh.edges`
    spacing_px: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Points on the edges between seen and unseen faces.

    For each: its two vertices, their shares in it, its pixel, a pixel just outside, and the length it stands for.
    """
    xs, ys, depths_m = projected[:, 0], projected[:, 1], projected[:, 2]
    seen, counts = np.empty(len(faces), np.bool_), np.zeros(len(edges), np.int64)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        seen[face] = (xs[b] - xs[a]) * (ys[c] - ys[a]) < (ys[b] - ys[a]) * (xs[c] - xs[a])
    for edge in range(len(edges)):
        if seen[edges[edge, 2]] != seen[edges[edge, 3]]:
            a, b = edges[edge, 0], edges[edge, 1]
            counts[edge] = math.ceil(min(_MOST_SAMPLES, math.hypot(xs[b] - xs[a], ys[b] - ys[a]) / spacing_px))
    total, sample = counts.sum(), 0
    ends, shares, lengths_px = np.empty((total, 2), np.int64), np.empty((total, 2)), np.empty(total)
    points_px, outside_px = np.empty((total, 2)), np.empty((total, 2))
    for edge in range(len(edges)):
        if not counts[edge]:
            continue
        a, b = (edges[edge, 0], edges[edge, 1]) if seen[edges[edge, 2]] else (edges[edge, 1], edges[edge, 0])
        along_x, along_y = xs[b] - xs[a], ys[b] - ys[a]
        length_px = math.hypot(along_x, along_y)
        outward = 0.01 * spacing_px / length_px
        for step in range(counts[edge]):
            across = (step + 0.5) / counts[edge]
            x, y = xs[a] + across * along_x, ys[a] + across * along_y
            # Even in the picture is not even in space, where one end is the nearer.
            share = across * depths_m[a] / (across * depths_m[a] + (1 - across) * depths_m[b])
            ends[sample, 0], ends[sample, 1], shares[sample, 0], shares[sample, 1] = a, b, 1 - share, share
            points_px[sample, 0], points_px[sample, 1], lengths_px[sample] = x, y, length_px / counts[edge]
            outside_px[sample, 0], outside_px[sample, 1] = x - outward * along_y, y + outward * along_x
            sample += 1
    return ends, shares, points_px, outside_px, lengths_px


@compiled(nogil=True, error_model="numpy")
def sample_distances(
    grid_px: np.ndarray,  # rows, columns: signed distances at the cells' centres
    corner_x: float,
    corner_y: float,
    cell_px: float,
    points_px: np.ndarray,
) -> np.ndarray:  # n, 3
    """The distance at each point, and the unit vector along which it grows. Past the grid it carries on that way."""
    sampled = np.empty((len(points_px), 3))
    for point in range(len(points_px)):
        x, y = (points_px[point, 0] - corner_x) / cell_px - 0.5, (points_px[point, 1] - corner_y) / cell_px - 0.5
        near_x, near_y = min(max(0.0, x), grid_px.shape[1] - 1.001), min(max(0.0, y), grid_px.shape[0] - 1.001)
        column, row = int(near_x), int(near_y)
        right, down = near_x - column, near_y - row
        a, b, c, d = (
            grid_px[row, column],
            grid_px[row, column + 1],
            grid_px[row + 1, column],
            grid_px[row + 1, column + 1],
        )
        slope_x, slope_y = (b - a) * (1 - down) + (d - c) * down, (c - a) * (1 - right) + (d - b) * right
        within_px = a + (b - a) * right + slope_y * down
        sampled[point, 0] = within_px + slope_x * (x - near_x) + slope_y * (y - near_y)
        steepness = math.hypot(slope_x, slope_y) + 1e-9
        sampled[point, 1], sampled[point, 2] = slope_x / steepness, slope_y / steepness
    return sampled

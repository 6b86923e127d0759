"""Questions about a few points and one posed mesh. They give the solver its discrete choices."""

import math
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numba.extending import register_jitable

from phosa.kernels.launch import Kernel, plain
from phosa.kernels.triangles import closest_point, corner, depth_at, doubled_area, shares_at

_CELLS: Final = 32  # along each side of the grid that the points are sorted into


class Hits(NamedTuple):
    """One point of the mesh for each point asked about."""

    faces: Int[np.ndarray, "n"]  # -1 where there is none
    weights: Float[np.ndarray, "n 3"]  # of the face's corners
    distances_m: Float[np.ndarray, "n"]


class PierceJob(NamedTuple):
    points: np.ndarray  # x and y in pixels, and depth
    vertices: np.ndarray  # likewise
    faces: np.ndarray
    hits: Hits
    layers: np.ndarray
    first_in_cell: np.ndarray
    next_in_cell: np.ndarray


class ClosestJob(NamedTuple):
    points_m: np.ndarray
    vertices_m: np.ndarray
    faces: np.ndarray
    hits: Hits


@register_jitable
def _cell(value: float, low: float, high: float) -> int:
    return int(min(max((value - low) / (high - low + 1e-9), 0.0), 0.999) * _CELLS)


@register_jitable
def _pierce(worker: int, workers: int, job: PierceJob) -> None:
    points, vertices, faces, hits, layers, first_in_cell, next_in_cell = job
    left, top, right, bottom = points[:, 0].min(), points[:, 1].min(), points[:, 0].max(), points[:, 1].max()
    for point in range(worker, len(points), workers):
        row, column = _cell(points[point, 1], top, bottom), _cell(points[point, 0], left, right)
        next_in_cell[point], first_in_cell[worker, row, column] = first_in_cell[worker, row, column], point
    for face in range(len(faces)):
        a, b, c = corner(vertices, faces[face, 0]), corner(vertices, faces[face, 1]), corner(vertices, faces[face, 2])
        x0, x1, y0, y1 = min(a[0], b[0], c[0]), max(a[0], b[0], c[0]), min(a[1], b[1], c[1]), max(a[1], b[1], c[1])
        area = doubled_area(a, b, c[0], c[1])
        if x1 < left or x0 > right or y1 < top or y0 > bottom or area == 0 or min(a[2], b[2], c[2]) <= 0:
            continue
        for row in range(_cell(y0, top, bottom), _cell(y1, top, bottom) + 1):
            for column in range(_cell(x0, left, right), _cell(x1, left, right) + 1):
                point = first_in_cell[worker, row, column]
                while point >= 0:
                    shares = shares_at(a, b, c, points[point, 0], points[point, 1])
                    if min(shares[0], shares[1], shares[2]) >= 0:
                        depth_m, weights = depth_at(a, b, c, shares, True)
                        if depth_m < points[point, 2]:
                            layers[point] += 1 if area < 0 else -1
                        if depth_m < hits.distances_m[point]:
                            hits.faces[point], hits.distances_m[point] = face, depth_m
                            hits.weights[point, 0], hits.weights[point, 1], hits.weights[point, 2] = weights
                    point = next_in_cell[point]


@register_jitable
def _closest(worker: int, workers: int, job: ClosestJob) -> None:
    points_m, vertices_m, faces, hits = job
    for point in range(worker, len(points_m), workers):
        here = corner(points_m, point)
        # No face is closer than its bounding box, and the closest is no farther than any corner.
        best = math.inf
        for face in range(0, len(faces), 4):
            x, y, z = corner(vertices_m, faces[face, 0])
            best = min(best, (x - here[0]) ** 2 + (y - here[1]) ** 2 + (z - here[2]) ** 2)
        best = best * 1.001 + 1e-12
        for face in range(len(faces)):
            a, b = corner(vertices_m, faces[face, 0]), corner(vertices_m, faces[face, 1])
            c = corner(vertices_m, faces[face, 2])
            dx = max(min(a[0], b[0], c[0]) - here[0], here[0] - max(a[0], b[0], c[0]), 0.0)
            dy = max(min(a[1], b[1], c[1]) - here[1], here[1] - max(a[1], b[1], c[1]), 0.0)
            dz = max(min(a[2], b[2], c[2]) - here[2], here[2] - max(a[2], b[2], c[2]), 0.0)
            if dx * dx + dy * dy + dz * dz < best:
                squared, weights = closest_point(a, b, c, here)
                if squared < best:
                    best, hits.faces[point], hits.distances_m[point] = squared, face, math.sqrt(squared)
                    hits.weights[point, 0], hits.weights[point, 1], hits.weights[point, 2] = weights


# A call takes well under a millisecond, less than waking another core or a GPU would.
_PIERCE, _CLOSEST = Kernel(_pierce, outputs=()), Kernel(_closest, outputs=())


def _no_hits(count: int) -> Hits:
    return Hits(np.full(count, -1, np.int64), np.zeros((count, 3)), np.full(count, np.inf))


def pierce(
    points: Float[np.ndarray, "n 3"], vertices: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]
) -> tuple[Hits, Int[np.ndarray, "n"]]:
    """Follows the camera's ray through each point. Points and vertices are x and y in pixels, then depth.

    Returns where each ray first meets the mesh, and how many layers of a closed mesh the point lies inside.
    """
    count = len(points)
    scratch = np.full((1, _CELLS, _CELLS), -1, np.int64), np.empty(count, np.int64)
    hits, layers = _no_hits(count), np.zeros(count, np.int64)
    if count:
        _PIERCE.run(PierceJob(plain(points), plain(vertices), plain(faces, np.int64), hits, layers, *scratch), 1, "cpu")
    return hits, layers


def closest(
    points_m: Float[np.ndarray, "n 3"], vertices_m: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]
) -> Hits:
    """The point of the mesh's surface that is closest to each point."""
    hits = _no_hits(len(points_m))
    _CLOSEST.run(ClosestJob(plain(points_m), plain(vertices_m), plain(faces, np.int64), hits), 1, "cpu")
    return hits

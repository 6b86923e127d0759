"""The least signed distance from a closed body to points on an object."""

import math
from typing import Final

import numpy as np
import trimesh
from jaxtyping import Float, Int

from phosa.kernels.compiling import compiled
from phosa.kernels.launch import plain
from phosa.kernels.triangles import Triple, closest_point, corner, doubled_area

SAMPLE_COUNT: Final = 20_000


def surface_samples_m(
    vertices_m: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]
) -> Float[np.ndarray, "samples 3"]:
    """Spread evenly by area, and the same on every run."""
    return trimesh.sample.sample_surface(trimesh.Trimesh(vertices_m, faces, process=False), SAMPLE_COUNT, seed=0)[0]


def least_signed_distance_m(
    vertices_m: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"], points_m: Float[np.ndarray, "n 3"]
) -> float:
    """Negative for a point inside the mesh."""
    corners_m = vertices_m[faces]
    centres_m = corners_m.mean(axis=1)
    radii_m = np.linalg.norm(corners_m - centres_m[:, None], axis=2).max(axis=1)
    return _least(plain(corners_m), plain(np.column_stack([centres_m, radii_m])), plain(points_m.T))


def winding_numbers(
    vertices_m: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"], points_m: Float[np.ndarray, "n 3"]
) -> Int[np.ndarray, "n"]:
    """How many layers of a closed mesh each point lies inside."""
    return np.array([abs(_winding(plain(vertices_m[faces]), tuple(point_m))) for point_m in points_m.tolist()])


@compiled()
def _winding(corners_m: np.ndarray, point: Triple) -> int:
    winding = 0
    for face in range(len(corners_m)):
        a, b, c = _triangle(corners_m, face)
        winding += _crossing(a, b, c, point)
    return winding


@compiled()
def _least(corners_m: np.ndarray, spheres_m: np.ndarray, points_m: np.ndarray) -> float:
    """Exact, though it measures few points: a signed distance changes no faster than its point moves, so each
    measurement puts a floor under all the others, and only a point whose floor is below the best is worth trying.
    """
    x, y, z = points_m[0], points_m[1], points_m[2]
    floors_m, least_m, tried = np.full(len(x), -np.inf), np.inf, 0
    while floors_m[tried] < least_m:
        point = x[tried], y[tried], z[tried]
        distance_m = _signed_distance_m(corners_m, spheres_m, point)
        least_m = min(least_m, distance_m)
        for other in range(len(x)):
            apart_m = math.sqrt((x[other] - point[0]) ** 2 + (y[other] - point[1]) ** 2 + (z[other] - point[2]) ** 2)
            floors_m[other] = max(floors_m[other], distance_m - apart_m)
        tried = int(floors_m.argmin())
    return least_m


@compiled()
def _signed_distance_m(corners_m: np.ndarray, spheres_m: np.ndarray, point: Triple) -> float:
    """Inside is where the winding number is not zero, which holds even where a limb passes through the body."""
    nearest_m, winding = np.inf, 0
    for face in range(len(corners_m)):
        radius_m = spheres_m[face, 3]
        aside_m2 = (spheres_m[face, 0] - point[0]) ** 2 + (spheres_m[face, 1] - point[1]) ** 2
        if aside_m2 + (spheres_m[face, 2] - point[2]) ** 2 < (nearest_m + radius_m) ** 2:
            a, b, c = _triangle(corners_m, face)
            nearest_m = min(nearest_m, math.sqrt(closest_point(a, b, c, point)[0]))
        if aside_m2 <= radius_m**2:
            a, b, c = _triangle(corners_m, face)
            winding += _crossing(a, b, c, point)
    return -nearest_m if winding else nearest_m


@compiled(inline="always")
def _triangle(corners_m: np.ndarray, face: int) -> tuple[Triple, Triple, Triple]:
    return corner(corners_m[face], 0), corner(corners_m[face], 1), corner(corners_m[face], 2)


@compiled()
def _crossing(a: Triple, b: Triple, c: Triple, point: Triple) -> int:
    """1 or -1 if the ray from the point along +z passes through the triangle, by the side it enters; else 0."""
    x, y, z = point
    at_a, at_b, at_c = doubled_area(b, c, x, y), doubled_area(c, a, x, y), doubled_area(a, b, x, y)
    side = 1 if min(at_a, at_b, at_c) > 0 else -1 if max(at_a, at_b, at_c) < 0 else 0
    return side if side * (at_a * (a[2] - z) + at_b * (b[2] - z) + at_c * (c[2] - z)) > 0 else 0

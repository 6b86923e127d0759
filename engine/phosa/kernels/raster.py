"""A z-buffer rasteriser. A pixel belongs to a triangle when its centre does."""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from numba.extending import register_jitable

from phosa.kernels.launch import Device, Kernel, plain, worker_count
from phosa.kernels.triangles import corner, depth_at, doubled_area, shares_at


class Fragments(NamedTuple):
    faces: Int[np.ndarray, "height width"]  # -1 where empty
    depths_m: Float[np.ndarray, "height width"]  # infinite where empty
    weights: Float[np.ndarray, "height width 3"]  # of the face's corners


class RasterJob(NamedTuple):
    vertices: np.ndarray  # x and y in pixels, and depth
    faces: np.ndarray
    perspective: bool
    nearest: np.ndarray
    depths_m: np.ndarray
    weights: np.ndarray


@register_jitable
def _draw_rows(worker: int, workers: int, job: RasterJob) -> None:
    vertices, faces, perspective, nearest, depths_m, weights = job
    height, width = nearest.shape
    for face in range(len(faces)):
        a, b, c = corner(vertices, faces[face, 0]), corner(vertices, faces[face, 1]), corner(vertices, faces[face, 2])
        if (perspective and min(a[2], b[2], c[2]) <= 0) or not abs(doubled_area(a, b, c[0], c[1])) > 0:
            continue
        left = np.int64(math.ceil(min(max(min(a[0], b[0], c[0]) - 0.5, 0.0), width)))
        right = int(min(max(max(a[0], b[0], c[0]) + 0.5, 0.0), width))
        top = np.int64(math.ceil(min(max(min(a[1], b[1], c[1]) - 0.5, 0.0), height)))
        bottom = int(min(max(max(a[1], b[1], c[1]) + 0.5, 0.0), height))
        for row in range(top + (worker - top) % workers, bottom, workers):
            for column in range(left, right):
                shares = shares_at(a, b, c, column + 0.5, row + 0.5)
                if min(shares[0], shares[1], shares[2]) < 0:
                    continue
                depth_m, corners = depth_at(a, b, c, shares, perspective)
                if depth_m < depths_m[row, column]:
                    nearest[row, column], depths_m[row, column] = face, depth_m
                    weights[row, column, 0], weights[row, column, 1], weights[row, column, 2] = corners


RASTER = Kernel(_draw_rows, outputs=("nearest", "depths_m", "weights"))


def rasterise(
    vertices_px: Float[np.ndarray, "n 2"],
    depths_m: Float[np.ndarray, "n"],
    faces: Int[np.ndarray, "faces 3"],
    width: int,
    height: int,
    *,
    perspective: bool = True,
    device: Device = "cpu",
) -> Fragments:
    """Both sides of each face are drawn. Under perspective, a face that reaches behind the camera is not."""
    fragments = Fragments(
        np.full((height, width), -1, np.int32),
        np.full((height, width), np.inf, np.float32),
        np.zeros((height, width, 3), np.float32),
    )
    job = RasterJob(plain(np.column_stack([vertices_px, depths_m])), plain(faces, np.int64), perspective, *fragments)
    RASTER.run(job, worker_count(height, device), device)
    return fragments

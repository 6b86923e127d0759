"""Coloured triangles straight to pixels. `raster.py` draws the same ones, but keeps five numbers for each pixel."""

import math
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, UInt8
from numba.extending import register_jitable

from phosa.kernels.launch import Kernel, plain
from phosa.kernels.triangles import corner, doubled_area


class PaintJob(NamedTuple):
    vertices: np.ndarray  # x and y in pixels, and a nearness that is linear across the picture
    colours: np.ndarray  # red, green, blue and 1, each times the vertex's weight
    faces: np.ndarray
    nearest: np.ndarray
    pixels: np.ndarray


@register_jitable
def _paint(worker: int, workers: int, job: PaintJob) -> None:
    vertices, colours, faces, nearest, pixels = job
    height, width = nearest.shape
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        a, b, c = corner(vertices, i), corner(vertices, j), corner(vertices, k)
        left = math.ceil(min(max(min(a[0], b[0], c[0]) - 0.5, 0.0), width))
        right = int(min(max(max(a[0], b[0], c[0]) + 0.5, 0.0), width))
        top = math.ceil(min(max(min(a[1], b[1], c[1]) - 0.5, 0.0), height))
        bottom = int(min(max(max(a[1], b[1], c[1]) + 0.5, 0.0), height))
        area = doubled_area(a, b, c[0], c[1])
        if left >= right or top >= bottom or not abs(area) > 0:
            continue
        per_area = 1.0 / area
        for row in range(top, bottom):
            for column in range(left, right):
                x, y = column + 0.5, row + 0.5
                at_a, at_b = doubled_area(b, c, x, y) * per_area, doubled_area(c, a, x, y) * per_area
                at_c = doubled_area(a, b, x, y) * per_area
                nearness = at_a * a[2] + at_b * b[2] + at_c * c[2]
                if (min(at_a, at_b, at_c) >= 0) & (nearness > nearest[row, column]):
                    nearest[row, column], pixels[row, column, 3] = nearness, 255
                    scale = 1.0 / (at_a * colours[i, 3] + at_b * colours[j, 3] + at_c * colours[k, 3])
                    for channel in range(3):
                        level = at_a * colours[i, channel] + at_b * colours[j, channel] + at_c * colours[k, channel]
                        pixels[row, column, channel] = int(level * scale + 0.5)


_PAINT = Kernel(_paint, outputs=())


def painted(
    vertices_px: Float[np.ndarray, "n 2"],
    depths_m: Float[np.ndarray, "n"],
    colours: Float[np.ndarray, "n 3"],
    faces: Int[np.ndarray, "faces 3"],
    size_px: tuple[int, int],
    *,
    perspective: bool,
) -> UInt8[np.ndarray, "height width 4"]:
    """Both sides of each face, on a clear ground. Under perspective, every face must be in front of the camera."""
    weights = 1 / np.maximum(depths_m, 1e-9) if perspective else np.ones_like(depths_m)
    vertices = np.column_stack([vertices_px, weights if perspective else -depths_m])
    width, height = size_px
    nearest, pixels = np.full((height, width), -np.inf, np.float32), np.zeros((height, width, 4), np.uint8)
    weighted = np.column_stack([colours * weights[:, None], weights])
    # One worker: most triangles are about a pixel large, so each would repeat nearly all the work.
    _PAINT.run(PaintJob(plain(vertices), plain(weighted), plain(faces, np.int64), nearest, pixels), 1, "cpu")
    return pixels

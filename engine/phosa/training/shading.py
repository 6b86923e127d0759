"""Colours a raster: patterns, one light, a mirrored horizon, and the ground with a shadow on it."""

from functools import cache
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.kernels.compiling import compiled
from phosa.kernels.raster import Fragments

PATTERNS: Final = 48
_SIDE: Final = 128
# A finish is a row of: two colours; the pattern that mixes them, and its cells a metre; and the gloss.
_PATTERN: Final = 6
CELLS_PER_M: Final = 7
_GLOSS: Final = 8


class Surroundings(NamedTuple):
    eye_m: np.ndarray
    rays: np.ndarray  # (x, y, 1) of a pixel, times this, is its line of sight
    light: np.ndarray  # towards it
    ambient: float
    sky: np.ndarray  # its colour
    ground: np.ndarray  # a finish
    backdrop: np.ndarray  # a finish
    backdrop_m: float  # the depth at which it hides the ground
    shadow: np.ndarray  # half its width and half its length, about the origin, and its darkness


@cache
def patterns() -> Float[np.ndarray, "patterns side side"]:
    """Tiles of 0 to 1: clouds, grain, blotches, stripes and checks."""
    random, tiles = np.random.default_rng(0), []
    frequencies = np.fft.fftfreq(_SIDE)
    for index in range(PATTERNS):
        radii = np.hypot(frequencies[:, None], frequencies * random.choice([1, 1, 6, 0.2])) + 0.01
        noise = np.fft.ifft2(np.fft.fft2(random.normal(size=radii.shape)) / radii ** random.uniform(1, 2.2)).real
        noise /= noise.std()
        waves = np.sin(2 * np.pi * frequencies * random.choice([4, 8, 16])) > random.uniform(-0.3, 0.9)
        kinds = noise / 4, noise / 2, noise * 2, waves - 0.5 + noise / 8, 0.5 * waves[:, None] + 0.5 * waves - 0.5
        tiles.append(np.clip(0.5 + kinds[index % len(kinds)], 0, 1))
    return np.array(tiles, np.float32)


@compiled(fastmath=True, inline="always")
def _mix(tiles: np.ndarray, finish: np.ndarray, across_m: float, along_m: float) -> float:
    row, column = int(along_m * finish[CELLS_PER_M] + 1e6), int(across_m * finish[CELLS_PER_M] + 1e6)
    return float(tiles[int(finish[_PATTERN]), row % _SIDE, column % _SIDE])


@compiled(fastmath=True)
def shade(
    fragments: Fragments,
    faces: np.ndarray,
    normals: np.ndarray,
    finishes: np.ndarray,
    around: Surroundings,
    tiles: np.ndarray,
) -> Float[np.ndarray, "height width 3"]:
    """`normals` and `finishes` are the vertices'. The ground is at y = 0."""
    height, width = fragments.faces.shape
    image, ray, normal = np.empty((height, width, 3), np.float32), np.empty(3), np.empty(3)
    eye_m, light = around.eye_m, around.light
    for row in range(height):
        for column in range(width):
            for axis in range(3):
                ray[axis] = (column + 0.5) * around.rays[0, axis] + (row + 0.5) * around.rays[1, axis]
                ray[axis] += around.rays[2, axis]
            face = fragments.faces[row, column]
            ground_m = -eye_m[1] / ray[1] if ray[1] < 0 else 1e6
            depth_m = fragments.depths_m[row, column] if face >= 0 else min(ground_m, around.backdrop_m)
            x, y, z = eye_m[0] + depth_m * ray[0], eye_m[1] + depth_m * ray[1], eye_m[2] + depth_m * ray[2]
            lit, shine, mirrored = 1.0, 0.0, 0.0
            if face >= 0:
                finish = finishes[faces[face, 0]]
                normal[:] = 0
                for corner in range(3):
                    for axis in range(3):
                        normal[axis] += fragments.weights[row, column, corner] * normals[faces[face, corner], axis]
                length = np.sqrt(ray[0] ** 2 + ray[1] ** 2 + ray[2] ** 2)
                facing = (normal[0] * ray[0] + normal[1] * ray[1] + normal[2] * ray[2]) / length
                mix = _mix(tiles, finish, x, z) if abs(normal[1]) > 0.7 else _mix(tiles, finish, x + z, y)
                direct = max(normal[0] * light[0] + normal[1] * light[1] + normal[2] * light[2], 0)
                lit = around.ambient * (0.8 + 0.3 * normal[1]) + 1.2 * (1 - around.ambient) * direct
                lit *= min(0.55 + y, 1)
                bounce_x, bounce_y = ray[0] / length - 2 * facing * normal[0], ray[1] / length - 2 * facing * normal[1]
                skyline = _mix(tiles, around.backdrop, 4 * bounce_x + x + z, 6 * bounce_y + 2 * y)
                mirrored = min(max(0.35 + 2 * bounce_y + skyline - 0.5, 0.08), 0.7 + 0.4 * skyline)
                shine = finish[_GLOSS] * (0.35 + 0.65 * (1 - abs(facing)) ** 2)
            elif ground_m < around.backdrop_m:
                finish = around.ground
                mix = _mix(tiles, finish, 0.8 * x + 0.6 * z, 0.8 * z - 0.6 * x)
                beyond_m = max(abs(x + 0.3 * light[0]) - around.shadow[0], abs(z + 0.3 * light[2]) - around.shadow[1])
                lit = 1 - around.shadow[2] * min(max(0.7 - 3 * beyond_m, 0), 1)
            else:
                finish = around.backdrop
                mix = _mix(tiles, finish, x + z, y)
            for channel in range(3):
                own = lit * (finish[channel] + mix * (finish[3 + channel] - finish[channel]))
                image[row, column, channel] = own + shine * (mirrored * around.sky[channel] - own)
    return image

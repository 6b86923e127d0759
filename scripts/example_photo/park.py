"""The scenery, in the level frame: a paved path over a lawn, trees and the sky. Colours are linear."""

import numpy as np
import trimesh
from scipy.ndimage import map_coordinates

from phosa.shapes.kit import Kit
from phosa.shapes.solid import UP, unit

HORIZON = np.array([0.74, 0.82, 0.9])
_ZENITH = np.array([0.2, 0.42, 0.85])
# Right of the camera, away from it, and height.
_TREES_M = (
    (-12.5, 27, 6.5), (-9.5, 40, 6.0), (-20, 46, 8.0), (-2.5, 62, 7.0), (4, 70, 7.0), (7.2, 19, 5.6), (14, 33, 6.8),
    (10.5, 50, 7.5), (22, 48, 8.0), (-17, 70, 8.0),
)  # fmt: skip
_NOISE = np.random.default_rng(0).standard_normal((256, 256))


def _noise(points: np.ndarray, wavelength: float, octaves: int = 1) -> np.ndarray:
    layers = (
        0.6**octave * map_coordinates(_NOISE, points.T * 2.1**octave / wavelength, order=1, mode="grid-wrap")
        for octave in range(octaves)
    )
    return np.sum(list(layers), axis=0)[:, None]


def sky(directions: np.ndarray) -> np.ndarray:
    rise = np.maximum(directions[:, 1:2], 0.0)
    clear = HORIZON + (_ZENITH - HORIZON) * (1 - np.exp(-7 * rise))
    cloud = np.clip(0.55 * _noise(directions[:, ::2] / (rise + 0.12), 0.9, 6) - 0.1, 0.0, 0.9)
    return clear + cloud * (0.97 - clear)


def ground(plan_m: np.ndarray) -> np.ndarray:
    """At (x, z) in the path's own frame, where it runs along Z."""
    across_m, along_m = plan_m.T
    grass = np.array([0.13, 0.23, 0.045]) * np.exp(0.2 * _noise(plan_m, 0.012) + 0.12 * _noise(plan_m, 0.09, 2))
    grass *= 1 + _noise(plan_m, 3.0, 4) * (0.15, 0.07, 0.03)
    row = np.floor(across_m / 0.45)
    slabs = np.column_stack([across_m / 0.45, along_m / 0.7 + row / 2])
    joint = ((slabs % 1) * (0.45, 0.7) < 0.01).any(axis=1, keepdims=True)
    wear = 0.04 * _noise(np.floor(slabs), 1.0) + 0.05 * _noise(plan_m, 0.006) + 0.03 * _noise(plan_m, 0.5, 4)
    paving = np.array([0.46, 0.42, 0.37]) * np.exp(wear - 0.45 * joint)
    paved = np.abs(across_m[:, None] - 0.225) < 2.47 + 0.01 * _noise(plan_m, 0.025)
    return np.where(paved, paving, grass)


def trees() -> tuple[trimesh.Trimesh, np.ndarray]:
    """With a belt of bushes on the horizon, and the colour of each vertex."""
    rng = np.random.default_rng(1)
    meshes, colours = [], []

    def add_crown(centre_m: np.ndarray, radius_m: float, leaves: int, leaf_m: float) -> None:
        clumps_m = centre_m + radius_m * unit(rng.normal(size=(40, 3))) * rng.uniform(0.35, 0.85, (40, 1))
        outward = unit(rng.normal(size=(leaves, 3)))
        leaves_m = clumps_m[rng.integers(40, size=leaves)] + 0.3 * radius_m * outward * rng.random((leaves, 1)) ** 0.4
        corners_m = (leaves_m[:, None] + rng.normal(0.0, leaf_m, (leaves, 3, 3))).reshape(-1, 3)
        facing = unit(outward + (leaves_m - centre_m) / radius_m + 0.4 * UP).repeat(3, axis=0)
        faces = np.arange(3 * leaves).reshape(-1, 3)
        meshes.append(trimesh.Trimesh(corners_m, faces, vertex_normals=facing, process=False))
        green = np.array([rng.uniform(0.08, 0.19), rng.uniform(0.2, 0.27), 0.04])
        colours.append(green * rng.uniform(0.7, 1.3, (leaves, 1)).repeat(3, axis=0))

    for right_m, away_m, height_m in _TREES_M:
        foot_m = np.array([right_m, 0.0, -away_m])
        add_crown(foot_m + 0.64 * height_m * UP, 0.4 * height_m, 20000, 0.04 + 0.0012 * away_m)
        path_m = foot_m + height_m * np.array([(0.0, 0.0, 0.0), (0.004, 0.08, 0.0), (-0.012, 0.6, 0.0)])
        trunk = Kit(fine=True).tube((0, 0, 0), path_m, height_m * np.array([0.036, 0.026, 0.017]), 10, 0.3)
        meshes.append(trimesh.Trimesh(trunk.vertices_m, trunk.faces, process=False))
        colours.append(np.array([0.12, 0.085, 0.06]) * rng.uniform(0.7, 1.3, (len(trunk.vertices_m), 1)))
    for right_m in np.arange(-48.0, 49.0, 2.4):
        radius_m = rng.uniform(1.8, 3.4)
        add_crown(np.array([right_m, 0.45 * radius_m, -rng.uniform(80, 90)]), radius_m, 2500, 0.22)
    joined = trimesh.util.concatenate(meshes)
    joined.vertex_normals = np.vstack([mesh.vertex_normals for mesh in meshes])
    return joined, np.vstack(colours)

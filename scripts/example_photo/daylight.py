"""Sun and sky, with soft shadows from many shadow maps."""

from collections.abc import Sequence

import numpy as np
import trimesh

from phosa.kernels.raster import rasterise
from phosa.shapes.solid import FORWARD, UP, unit

SUN = unit((-0.55, 0.72, 0.5))
_SUNLIGHT = np.array([1.3, 1.17, 0.96])
_SKYLIGHT = np.array([0.42, 0.5, 0.64])
_BOUNCED = np.array([0.2, 0.2, 0.15])  # from the ground
_MAP_PX = 1400


def _disc(count: int) -> np.ndarray:
    """Points spread evenly over the unit disc, along a golden spiral."""
    index = np.arange(count) + 0.5
    angles_rad = index * np.pi * (3 - np.sqrt(5))
    return np.sqrt(index / count)[:, None] * np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])


def _frame(direction: np.ndarray) -> np.ndarray:
    """Rows are the axes of a view that looks along the light from this direction."""
    across = unit(np.cross(direction, FORWARD))
    return np.array([across, np.cross(direction, across), -direction])


def _shadowed(points_m: np.ndarray, normals: np.ndarray, caster: trimesh.Trimesh, direction: np.ndarray) -> np.ndarray:
    frame = _frame(direction)
    vertices_m = caster.vertices @ frame.T
    corner_m, cell_m = vertices_m[:, :2].min(axis=0), np.ptp(vertices_m[:, :2], axis=0).max() / (_MAP_PX - 4)
    # The margin leaves the border empty, for the points that fall outside the map.
    vertices_px = (vertices_m[:, :2] - corner_m) / cell_m + 2
    depths_m = rasterise(vertices_px, vertices_m[:, 2], caster.faces, _MAP_PX, _MAP_PX, perspective=False).depths_m
    lifted_m = frame @ (points_m + 1.5 * cell_m * normals).T
    columns, rows = np.clip((lifted_m[:2] - corner_m[:, None]) / cell_m + 2, 0, _MAP_PX - 1).astype(int)
    return depths_m[rows, columns] < lifted_m[2] - cell_m


def _open_share(
    points_m: np.ndarray, normals: np.ndarray, casters: Sequence[trimesh.Trimesh], directions: np.ndarray
) -> np.ndarray:
    """The mean cosine of the light that arrives from these directions."""
    total = np.zeros(len(points_m))
    for direction in directions:
        shadowed = np.any([_shadowed(points_m, normals, caster, direction) for caster in casters], axis=0)
        total += np.maximum(normals @ direction, 0.0) * ~shadowed
    return total[:, None] / len(directions)


def shade(
    albedo: np.ndarray, points_m: np.ndarray, normals: np.ndarray, casters: Sequence[trimesh.Trimesh]
) -> np.ndarray:
    """Linear colours of matt surfaces. Each caster gets shadow maps as fine as its own size allows."""
    sun = _open_share(points_m, normals, casters, unit(SUN + 0.035 * _disc(10) @ _frame(SUN)[:2]))
    plan = _disc(40)
    dome = np.insert(plan, 1, np.sqrt(1 - (plan**2).sum(axis=1)), axis=1)
    sky = _open_share(points_m, normals, casters, dome) / (dome @ UP).mean()
    return albedo * (_SUNLIGHT * sun + _SKYLIGHT * sky + _BOUNCED * (1 - normals[:, 1:2]) ** 0.5)

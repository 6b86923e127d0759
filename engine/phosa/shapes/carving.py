"""The solid that a mesh stands for, as voxels. It is carved from what can be seen, so it needs no sound surface."""

from collections.abc import Callable
from typing import Final

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage

from phosa.kernels.sightlines import depth_maps, votes

_VIEWS: Final = 90
_SEEN_SHARE: Final = 0.07  # of all directions; a room's corner is seen from 12%, and the inside of a torn mesh from few
_THROUGH_SHARE: Final = 0.3  # of lines of sight; more meet nothing in a wheel, and fewer over a slatted seat
_GAP_SHARE: Final = 0.03  # of the length: the widest slot that is closed
_SPACING: Final = 0.5  # voxels between samples of the surface
_MOST_SAMPLES: Final = 3_000_000


def surface_samples(vertices: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "f 3"]) -> Float[np.ndarray, "m 3"]:
    """Points about half a voxel apart, in rows along each face's longest edge, so that slivers are covered too."""
    corners = vertices[faces].astype(np.float32)
    longest = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2).argmax(axis=1)
    start, end, apex = (corners[np.arange(len(faces)), (longest + step) % 3] for step in range(3))
    bases = np.linalg.norm(end - start, axis=1)
    heights = np.linalg.norm(np.cross(end - start, apex - start), axis=1) / bases.clip(1e-9)
    spacing = max(_SPACING, np.sqrt(bases @ heights / 2 / _MOST_SAMPLES), bases.sum() / _MOST_SAMPLES)
    face, rise = _steps(heights / spacing)
    left, right = (each[face] + rise * (apex - each)[face] for each in (start, end))
    row, along = _steps(np.linalg.norm(right - left, axis=1) / spacing)
    points = left[row] + along * (right - left)[row]
    cells = ((points - points.min(axis=0)) / (0.7 * _SPACING)).astype(int)
    return points[np.unique(np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1), return_index=True)[1]]


def _steps(lengths: Float[np.ndarray, "n"]) -> tuple[Int[np.ndarray, "m"], Float[np.ndarray, "m 1"]]:
    """Each length cut into pieces of at most 1: whose piece each is, and the share of the way to its middle."""
    counts = np.ceil(lengths).astype(int).clip(1)
    owners = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    return owners, ((ranks + 0.5) / counts[owners]).astype(np.float32)[:, None]


def _view_axes() -> Float[np.ndarray, "views 3 3"]:
    """Along the three axes, where made things show their edges, and then evenly over a hemisphere."""
    ranks = np.arange(_VIEWS - 3)
    up, turn_rad = (ranks + 0.5) / len(ranks), ranks * np.pi * (3 - np.sqrt(5))
    along = np.column_stack([np.sqrt(1 - up**2) * np.cos(turn_rad), up, np.sqrt(1 - up**2) * np.sin(turn_rad)])
    across = np.column_stack([-np.sin(turn_rad), 0 * up, np.cos(turn_rad)])
    square = [np.roll(np.eye(3), step, axis=0) for step in range(3)]
    return np.concatenate([square, np.stack([across, np.cross(along, across), along], axis=1)])


def _filled(solid: np.ndarray) -> np.ndarray:
    """With all that cannot be reached from its first corner."""
    regions, _ = ndimage.label(~solid)
    return regions != regions.flat[0]


def carve(
    samples: Float[np.ndarray, "n 3"], grid: tuple[int, ...], keep_holes: bool, progress: Callable[[float], None]
) -> Bool[np.ndarray, "x y z"]:
    """`samples` are in voxels from the middle of the grid, and stay two voxels clear of its sides."""
    maps = depth_maps(samples, _view_axes(), grid)
    progress(0.3)
    # A pixel wider all round, or the skin across a thin ring would be thinner than a voxel.
    outlines = np.stack([_filled(np.isfinite(depths[..., 0])) for depths in maps.depths])
    outlines = ndimage.maximum_filter(outlines, (1, 3, 3))
    progress(0.5)
    outside, seen, through = votes(maps, outlines, grid)
    progress(0.8)
    solid = (outside == 0) & (seen < _SEEN_SHARE * 2 * _VIEWS)
    solid[tuple((samples + np.array(grid) / 2).astype(int).T)] = True
    if not keep_holes:
        solid |= (outside == 0) & (through > _THROUGH_SHARE * _VIEWS)
        solid |= (outside == 0) & ndimage.grey_closing(
            solid, 2 * round(_GAP_SHARE * max(grid) / 2) + 1, mode="constant"
        )
    return _filled(np.pad(solid, 1))[1:-1, 1:-1, 1:-1]

"""Depth maps of points along many parallel lines of sight, and what those maps say of each voxel.

Points are in voxels, from the middle of the grid. A map's pixels are as large as the voxels.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, UInt8
from numba.extending import register_jitable

from phosa.kernels.launch import Kernel, plain, worker_count

_CLEARANCE = 1.0  # voxels between a surface and the space that counts as free before it


class Maps(NamedTuple):
    axes: Float[np.ndarray, "views 3 3"]  # rows: across, down and along the line of sight
    depths: Float[np.ndarray, "views side side 2"]  # the least and the greatest; infinite where there is nothing


class _DrawJob(NamedTuple):
    points: np.ndarray
    axes: np.ndarray
    depths: np.ndarray


class _VoteJob(NamedTuple):
    axes: np.ndarray
    depths: np.ndarray
    outlines: np.ndarray
    votes: np.ndarray


@register_jitable
def _seen(axes: np.ndarray, view: int, side: int, x: float, y: float, z: float) -> tuple[int, int, float]:
    column = axes[view, 0, 0] * x + axes[view, 0, 1] * y + axes[view, 0, 2] * z + side / 2
    row = axes[view, 1, 0] * x + axes[view, 1, 1] * y + axes[view, 1, 2] * z + side / 2
    return int(row), int(column), axes[view, 2, 0] * x + axes[view, 2, 1] * y + axes[view, 2, 2] * z


@register_jitable
def _draw(worker: int, workers: int, job: _DrawJob) -> None:
    points, axes, depths = job
    for view in range(worker, len(axes), workers):
        for point in range(len(points)):
            row, column, depth = _seen(
                axes, view, depths.shape[1], points[point, 0], points[point, 1], points[point, 2]
            )
            depths[view, row, column, 0] = min(depths[view, row, column, 0], depth)
            depths[view, row, column, 1] = max(depths[view, row, column, 1], depth)


@register_jitable
def _vote(worker: int, workers: int, job: _VoteJob) -> None:
    axes, depths, outlines, votes = job
    width, height, length, _ = votes.shape
    for i in range(worker, width, workers):
        for j in range(height):
            for k in range(length):
                x, y, z = i - (width - 1) / 2, j - (height - 1) / 2, k - (length - 1) / 2
                free = through = 0
                for view in range(len(axes)):
                    row, column, depth = _seen(axes, view, depths.shape[1], x, y, z)
                    if not outlines[view, row, column]:
                        votes[i, j, k, 0] = 1
                        break
                    near, far = depths[view, row, column, 0], depths[view, row, column, 1]
                    free += (depth < near - _CLEARANCE) + (depth > far + _CLEARANCE)
                    through += near > far
                votes[i, j, k, 1], votes[i, j, k, 2] = free, through


_DRAW = Kernel(_draw, outputs=("depths",))
_VOTE = Kernel(_vote, outputs=("votes",))


def depth_maps(points: Float[np.ndarray, "n 3"], axes: Float[np.ndarray, "views 3 3"], grid: tuple[int, ...]) -> Maps:
    """The points must lie within the grid."""
    side = int(np.linalg.norm(grid)) + 3
    depths = np.full((len(axes), side, side, 2), (np.inf, -np.inf), np.float32)
    _DRAW.run(_DrawJob(plain(points), plain(axes), depths), worker_count(len(axes), "cpu"), "cpu")
    return Maps(axes, depths)


def votes(
    maps: Maps, outlines: Bool[np.ndarray, "views side side"], grid: tuple[int, ...]
) -> UInt8[np.ndarray, "3 x y z"]:
    """For each voxel: whether it is outside any outline; and if it is not, from how many ends of its lines of sight it
    can be seen, and how many of those lines meet nothing at all. There may be up to 127 views."""
    counts = np.zeros((*grid, 3), np.uint8)
    job = _VoteJob(plain(maps.axes), maps.depths, plain(outlines, np.bool_), counts)
    _VOTE.run(job, worker_count(grid[0], "cpu"), "cpu")
    return np.moveaxis(counts, -1, 0)

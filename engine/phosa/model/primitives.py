"""A box, a cylinder or a ball, to stand in for an object that has no mesh."""

from collections.abc import Sequence
from typing import Final, Literal, TypeAlias

import numpy as np

from phosa.model.errors import PhosaError
from phosa.model.shape import Mesh, Shape

Kind: TypeAlias = Literal["box", "cylinder", "ball"]

_PROXY_SQUARES: Final = 500
_DISPLAY_SQUARES: Final = 3000
_ROUND_AXES: Final = {"box": [], "cylinder": [0, 2], "ball": [0, 1, 2]}
_LEAST_CELLS_IF_ROUND: Final = 4  # so a circle has 16 sides


def stand_in(kind: Kind, category: str, extents_m: Sequence[float] | np.ndarray) -> Shape:
    """`extents_m` are its width, height and length, along X, Y and Z. A cylinder stands on its end."""
    sizes_m = np.array(extents_m, float)
    if not (np.isfinite(sizes_m) & (sizes_m > 0)).all():
        raise PhosaError(f"A {kind} needs a width, a height and a length above zero.")
    display, proxy = (_rounded_grid(sizes_m, _ROUND_AXES[kind], each) for each in (_DISPLAY_SQUARES, _PROXY_SQUARES))
    return Shape(category, kind, display, proxy, parts={})


def _rounded_grid(sizes_m: np.ndarray, round_axes: list[int], squares: int) -> Mesh:
    """A box covered in about that many squares, with the given axes drawn in to a circle."""
    side_m = np.sqrt(2 * sizes_m @ np.roll(sizes_m, 1) / squares)
    # Even, so that a round one has vertices at its full width.
    cells = 2 * np.rint(sizes_m / side_m / 2).clip(1, squares // 32).astype(int)
    cells[round_axes] = cells[round_axes].clip(_LEAST_CELLS_IF_ROUND)
    quads = []
    for normal, across, along in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        grid = np.zeros((cells[across] + 1, cells[along] + 1, 3), int)
        grid[..., across], grid[..., along] = np.indices(grid.shape[:2])
        near = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2).reshape(-1, 4, 3)
        quads += [near[:, ::-1], near + cells * np.eye(3, dtype=int)[normal]]
    nodes, corners = np.unique(np.concatenate(quads).reshape(-1, 3), axis=0, return_inverse=True)
    points = 2 * nodes / cells - 1
    if round_axes:
        square = points[:, round_axes]
        radii = np.linalg.norm(square, axis=1, keepdims=True).clip(1e-9)
        points[:, round_axes] = square * np.abs(square).max(axis=1, keepdims=True) / radii
    return Mesh.rigid(points * sizes_m / 2, corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))

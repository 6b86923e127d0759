"""A rasteriser in NumPy alone: the window has no Numba, and VTK draws only on the GUI thread."""

from typing import Final

import numpy as np
from jaxtyping import Float, Int
from PIL import Image

LIGHT: Final = np.array([-0.35, 0.65, 0.675])  # x right, y up, z towards the viewer


def painted(faces_seen: Int[np.ndarray, "height width"], colours: Float[np.ndarray, "faces 3"]) -> Image.Image:
    """Transparent where no face is seen."""
    palette = np.vstack([np.column_stack([colours, np.full(len(colours), 255)]), np.zeros(4)]).astype(np.uint8)
    return Image.fromarray(palette[faces_seen])


def nearest_faces(corners: Float[np.ndarray, "faces 3 3"], width: int, height: int) -> Int[np.ndarray, "height width"]:
    """Of triangles that lie inside the picture, as x, y and nearness. -1 where there is none."""
    downwards = np.take_along_axis(corners, corners[..., 1:2].argsort(axis=1), axis=1)
    faces, rows = _runs(downwards[:, 0, 1], downwards[:, 2, 1])
    top, middle, bottom, y = downwards[faces, 0], downwards[faces, 1], downwards[faces, 2], rows[:, None] + 0.5

    def crossing(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return start + (end - start) * (y - start[:, 1:2]) / (end - start)[:, 1:2]

    above = y < middle[:, 1:2]
    one, other = crossing(top, bottom), crossing(np.where(above, top, middle), np.where(above, middle, bottom))
    spans, columns = _runs(np.minimum(one, other)[:, 0], np.maximum(one, other)[:, 0])
    start, across = one[spans], (other - one)[spans]
    far_to_near = np.argsort(start[:, 2] + across[:, 2] * (columns + 0.5 - start[:, 0]) / across[:, 0])
    rank = np.full(height * width, -1)
    np.maximum.at(rank, (rows[spans] * width + columns)[far_to_near], np.arange(len(spans)))
    return np.append(faces[spans][far_to_near], -1)[rank].reshape(height, width)


def _runs(starts: Float[np.ndarray, "n"], ends: Float[np.ndarray, "n"]) -> tuple[np.ndarray, np.ndarray]:
    """Every pixel whose centre lies in one of the intervals: the interval's index, and the pixel's."""
    first, last = np.ceil(starts - 0.5).astype(int), np.ceil(ends - 0.5).astype(int)
    owners = np.repeat(np.arange(len(first)), last - first)
    return owners, np.arange(len(owners)) + (last - np.cumsum(last - first))[owners]

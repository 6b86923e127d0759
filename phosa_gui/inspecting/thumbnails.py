"""Small pictures of shapes, drawn with NumPy alone: the window has no Numba, and VTK draws only on the GUI thread."""

from typing import Final

import numpy as np
from jaxtyping import Float, Int, UInt8
from PIL import Image

from phosa.model.appearance import Colour, vertex_colours
from phosa.model.posing import rotation_matrices
from phosa.model.shape import Shape

_SAMPLES: Final = 3  # a side, in each pixel
_TURN_RAD, _LOOK_DOWN_RAD, _STEEP_LOOK_DOWN_RAD = np.radians([28.0, 14.0, 42.0])
_FLAT: Final = 0.25  # height over length, below which a shape is better seen from above
LIGHT: Final = np.array([-0.35, 0.65, 0.675])  # x right, y up, z towards the viewer
_AMBIENT: Final = 0.58
_DIRECT: Final = 0.55
_LIFT: Final = 0.3  # of dark materials, or a tyre would be lost in the dark theme


def thumbnail(shape: Shape, colour: Colour, width_px: int, height_px: int) -> UInt8[np.ndarray, "height width 4"]:
    """A three-quarter view of a long shape's side, else of its front or back: whichever shows more of its top."""
    extents_m = np.ptp(shape.display.vertices_m, axis=0)
    sides_rad = [-np.pi / 2] if extents_m[2] > 1.5 * extents_m[0] else [0.0, np.pi]
    down_rad = _STEEP_LOOK_DOWN_RAD if extents_m[1] < _FLAT * extents_m.max() else _LOOK_DOWN_RAD
    size = np.array([width_px, height_px])
    corners_m = shape.display.vertices_m[shape.display.faces]
    normals = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)

    def faces_seen(view: Float[np.ndarray, "3 3"], size: Int[np.ndarray, "2"]) -> Int[np.ndarray, "height width"]:
        points = corners_m @ view.T * (1, -1, 1)
        low, high = points[..., :2].min(axis=(0, 1)), points[..., :2].max(axis=(0, 1))
        points[..., :2] = (points[..., :2] - (low + high) / 2) * 0.98 * (size / (high - low)).min() + size / 2
        return nearest_faces(points, *size)

    tilt = rotation_matrices(np.array([down_rad, 0.0, 0.0]))
    views = [tilt @ rotation_matrices(np.array([0.0, side_rad + _TURN_RAD, 0.0])) for side_rad in sides_rad]
    view = max(views, key=lambda view: np.append(normals[:, 1], 0.0)[faces_seen(view, size)].sum())
    light = _AMBIENT + _DIRECT * (normals @ view.T @ LIGHT).clip(0)
    materials = vertex_colours(shape, colour)[shape.display.faces].mean(axis=1)
    shaded = ((materials + _LIFT * (colour - materials)) * light[:, None]).clip(0, 255)
    palette = np.vstack([np.column_stack([shaded, np.full(len(shaded), 255)]), np.zeros(4)]).astype(np.uint8)
    return np.array(Image.fromarray(palette[faces_seen(view, _SAMPLES * size)]).reduce(_SAMPLES))


def _runs(starts: Float[np.ndarray, "n"], ends: Float[np.ndarray, "n"]) -> tuple[np.ndarray, np.ndarray]:
    """Every pixel whose centre lies in one of the intervals: the interval's index, and the pixel's."""
    first, last = np.ceil(starts - 0.5).astype(int), np.ceil(ends - 0.5).astype(int)
    owners = np.repeat(np.arange(len(first)), last - first)
    return owners, np.arange(len(owners)) + (last - np.cumsum(last - first))[owners]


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

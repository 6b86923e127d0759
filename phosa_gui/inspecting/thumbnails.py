"""Small pictures of shapes."""

from typing import Final

import numpy as np
from jaxtyping import Float, Int, UInt8

from phosa.model.appearance import Colour, vertex_colours
from phosa.model.posing import rotation_matrices
from phosa.model.shape import Shape
from phosa_gui.viewport.raster import LIGHT, nearest_faces, painted

_SAMPLES: Final = 3  # a side, in each pixel
_TURN_RAD, _LOOK_DOWN_RAD, _STEEP_LOOK_DOWN_RAD = np.radians([28.0, 14.0, 42.0])
_FLAT: Final = 0.25  # height over length, below which a shape is better seen from above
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
    return np.array(painted(faces_seen(view, _SAMPLES * size), shaded).reduce(_SAMPLES))

"""Cutting a mesh at the camera's near plane, since what lies behind the camera has no place in the photo."""

import numpy as np
from jaxtyping import Float, Int

from phosa.model.camera import NEAR_PLANE_M


def clip_to_near_plane(
    vertices: Float[np.ndarray, "vertices columns"], faces: Int[np.ndarray, "faces 3"]
) -> tuple[Float[np.ndarray, "_ columns"], Int[np.ndarray, "_ 3"]]:
    """A vertex is x, y and z in the camera's frame, then any other values, which are blended along each cut."""
    ahead = (vertices[:, 2] >= NEAR_PLANE_M)[faces]
    count = ahead.sum(axis=1)
    cut = np.flatnonzero((count == 1) | (count == 2))
    tip_ahead = count[cut] == 1
    # The tip is the corner that is alone on its side of the plane.
    first = (ahead[cut] == tip_ahead[:, None]).argmax(axis=1)
    tip, left, right = (faces[cut, (first + step) % 3] for step in range(3))

    def crossings(ends: np.ndarray) -> np.ndarray:
        along = vertices[ends] - vertices[tip]
        return vertices[tip] + along * ((NEAR_PLANE_M - vertices[tip, 2]) / along[:, 2])[:, None]

    to_left, to_right = len(vertices) + np.arange(2 * len(cut)).reshape(2, -1)
    kept = (
        faces[count == 3],
        np.column_stack([tip, to_left, to_right])[tip_ahead],
        np.column_stack([to_left, left, right])[~tip_ahead],
        np.column_stack([to_left, right, to_right])[~tip_ahead],
    )
    return np.vstack([vertices, crossings(left), crossings(right)]), np.vstack(kept)

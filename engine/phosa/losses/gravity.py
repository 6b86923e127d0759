"""Up and the camera's height as inputs of a term, so that the solver can find them with the instances.

The ground's vector is two tilts of up, across the photo and into it, and then the camera's height.
"""

from dataclasses import dataclass, replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.losses.layout import Layout
from phosa.losses.rows import Entries, unit

GROUND: Final = "ground"  # owns the vector, as each instance owns its own


@dataclass(frozen=True)
class OfGround:
    values: Float[np.ndarray, "1 width"]
    slopes: Float[np.ndarray, "width 3"]  # along the ground's vector
    owner: str = GROUND

    def chain(self, slopes: Float[np.ndarray, "n m width"], entries: Entries) -> Float[np.ndarray, "n m entries"]:
        return slopes @ self.slopes[:, entries]


def tilts_of(up: Float[np.ndarray, "3"]) -> Float[np.ndarray, "2 3"]:
    x, y, z = up
    return unit(np.array([(-y, x, 0.0), (x * z, y * z, -x * x - y * y)]))


def up_of(layout: Layout) -> OfGround:
    return OfGround(layout.up[None], tilts_of(layout.up).T @ np.eye(2, 3))


def camera_height_of(layout: Layout) -> OfGround:
    return OfGround(np.array([[layout.camera_height_m]]), np.eye(3)[2:])


def with_ground_changed(layout: Layout, change: Float[np.ndarray, "3"]) -> Layout:
    assert layout.camera_height_m is not None
    up = unit(layout.up + change[:2] @ tilts_of(layout.up))
    return replace(layout, up=up, camera_height_m=layout.camera_height_m + float(change[2]))

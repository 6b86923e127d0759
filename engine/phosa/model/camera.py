"""The photo's pinhole camera: x right, y down, z forward, and (0, 0) at the photo's top-left corner."""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
from jaxtyping import Float

from phosa.model.errors import require_within

# Projection divides by depth, so a point nearer than this would swamp every other.
NEAR_PLANE_M: Final = 0.05
_FOCAL_LENGTHS: Final = (0.05, 200.0)  # in the photo's longer sides: from a fisheye to a telescope


def check_focal(focal_px: float, width: int, height: int) -> None:
    least_px, most_px = (each * max(width, height) for each in _FOCAL_LENGTHS)
    require_within(f"The focal length of a {width} x {height} photo", focal_px, least_px, most_px, "px")


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    focal_source: Literal["given", "exif", "assumed"] = "given"

    @property
    def focal_px(self) -> Float[np.ndarray, "2"]:
        return np.array([self.fx, self.fy])

    @property
    def centre_px(self) -> Float[np.ndarray, "2"]:
        return np.array([self.cx, self.cy])

    def project(self, points_m: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 2"]:
        depth_m = np.maximum(points_m[..., 2:], NEAR_PLANE_M)
        return self.focal_px * points_m[..., :2] / depth_m + self.centre_px

    def rays(self, points_px: Float[np.ndarray, "*n 2"]) -> Float[np.ndarray, "*n 3"]:
        """The points at a depth of 1 m that project to `points_px`."""
        slopes = (points_px - self.centre_px) / self.focal_px
        return np.concatenate([slopes, np.ones_like(slopes[..., :1])], axis=-1)

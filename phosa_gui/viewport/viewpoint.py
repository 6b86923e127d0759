"""Where the 3D view looks from, in the level frame. It turns like a turntable, so the horizon stays level."""

import math
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np
from jaxtyping import Float

from phosa.model.camera import Camera

# Azimuth and elevation in degrees. An azimuth of 0 looks the way that the photo does.
PRESETS: Final = {"overview": (30.0, 16.0), "front": (0.0, 0.0), "side": (90.0, 0.0), "top": (0.0, 90.0)}
_MARGIN: Final = 1.2
_DISTANCES_M: Final = (0.1, 2000.0)


@dataclass(frozen=True, eq=False)
class Viewpoint:
    target_m: Float[np.ndarray, "3"]
    axes: Float[np.ndarray, "3 3"]  # columns: right, up, and from the target towards the eye
    distance_m: float
    tan_half_view: float = math.tan(math.radians(15))  # vertically

    @classmethod
    def preset(cls, name: str) -> Self:
        """Only a direction, until `framing` places it."""
        return cls(np.zeros(3), _axes(*np.radians(PRESETS[name])), 1.0)

    @classmethod
    def of_the_photo(
        cls, camera: Camera, level: Float[np.ndarray, "4 4"], middle_m: Float[np.ndarray, "3"], aspect: float
    ) -> Self:
        """At the camera, wide enough for the whole photo, and turning about the subjects' depth when dragged."""
        axes, eye_m = level[:3, :3] * (1, -1, -1), level[:3, 3]
        depth_m = max(float((eye_m - middle_m) @ axes[:, 2]), 0.5)
        wide, high = np.maximum(camera.centre_px, (camera.width, camera.height) - camera.centre_px) / camera.focal_px
        return cls(eye_m - depth_m * axes[:, 2], axes, depth_m, max(high, wide / aspect))

    @property
    def eye_m(self) -> Float[np.ndarray, "3"]:
        return self.target_m + self.distance_m * self.axes[:, 2]

    @property
    def near_m(self) -> float:
        """Nothing nearer is drawn."""
        return self.distance_m / 20

    def carried(self, new_from_old: Float[np.ndarray, "4 4"]) -> Self:
        """The same view, in another level frame."""
        turn = new_from_old[:3, :3]
        return replace(self, target_m=turn @ self.target_m + new_from_old[:3, 3], axes=turn @ self.axes)

    def framing(self, points_m: Float[np.ndarray, "n 3"], aspect: float) -> Self:
        local_m = points_m @ self.axes
        centre_m = (local_m.min(axis=0) + local_m.max(axis=0)) / 2
        x, y, z = (local_m - centre_m).T
        distance_m = np.max(z + _MARGIN * np.maximum(np.abs(x) / aspect, np.abs(y)) / self.tan_half_view)
        return replace(self, target_m=self.axes @ centre_m, distance_m=float(np.clip(distance_m, *_DISTANCES_M)))

    def sees(self, points_m: Float[np.ndarray, "n 3"], aspect: float) -> bool:
        """Any of them."""
        x, y, z = ((points_m - self.eye_m) @ self.axes).T
        return bool((np.maximum(np.abs(x) / aspect, np.abs(y)) < -z * self.tan_half_view).any())

    def is_near(self, other: Self) -> bool:
        return bool(np.linalg.norm(self.eye_m - other.eye_m) < 0.005 * other.distance_m)

    def towards(self, other: Self, share: float) -> Self:
        target_m = self.target_m + share * (other.target_m - self.target_m)
        distance_m = self.distance_m * (other.distance_m / self.distance_m) ** share
        return replace(other, target_m=target_m, distance_m=distance_m)

    def orbited(self, azimuth_rad: float, elevation_rad: float) -> Self:
        right, back = self.axes[:, 0], self.axes[:, 2]
        azimuth_rad += math.atan2(-right[2], right[0])
        elevation_rad += math.asin(np.clip(back[1], -1, 1))
        return replace(self, axes=_axes(azimuth_rad, np.clip(elevation_rad, -math.pi / 2, math.pi / 2)))

    def panned(self, offset: tuple[float, float]) -> Self:
        """Drag the scene right and up, in half view heights."""
        shift_m = self.axes[:, :2] @ offset * self.tan_half_view * self.distance_m
        return replace(self, target_m=self.target_m - shift_m)

    def zoomed(self, factor: float, about: tuple[float, float]) -> Self:
        """About a point right of and above the view's centre, in half view heights."""
        distance_m = float(np.clip(self.distance_m / factor, *_DISTANCES_M))
        return replace(self.panned((-about[0], -about[1])), distance_m=distance_m).panned(about)


def _axes(azimuth_rad: float, elevation_rad: float) -> Float[np.ndarray, "3 3"]:
    right = np.array([math.cos(azimuth_rad), 0.0, -math.sin(azimuth_rad)])
    back = math.cos(elevation_rad) * np.cross(right, (0, 1, 0)) + (0, math.sin(elevation_rad), 0)
    return np.column_stack([right, np.cross(back, right), back])

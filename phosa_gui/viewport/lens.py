"""Between points in the photo camera's frame and the logical pixels of the 3D view."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from PySide6.QtCore import QPointF, QRectF

from phosa.model.scene import Scene
from phosa_gui.theme import Colours
from phosa_gui.viewport.picking import Vector
from phosa_gui.viewport.pyramid import Pixels
from phosa_gui.viewport.viewpoint import Viewpoint

Pixel = Float[np.ndarray, "2"]


def pixel(position: QPointF) -> Pixel:
    return np.array([position.x(), position.y()])


@dataclass(frozen=True, eq=False)
class Lens:
    viewpoint: Viewpoint
    world_from_camera: Float[np.ndarray, "4 4"]
    rect: QRectF  # the part of the view that it draws into

    @property
    def level_axes(self) -> Float[np.ndarray, "3 3"]:
        """Rows: right, up, and towards the photo's camera, all level."""
        return self.world_from_camera[:3, :3]

    @cached_property
    def axes(self) -> Float[np.ndarray, "3 3"]:
        """Rows: right on screen, down on screen, and into the screen."""
        return (self.viewpoint.axes * (1, -1, -1)).T @ self.level_axes

    @cached_property
    def eye_m(self) -> Vector:
        return (self.viewpoint.eye_m - self.world_from_camera[:3, 3]) @ self.level_axes

    @property
    def target_m(self) -> Vector:
        return self.eye_m + self.viewpoint.distance_m * self.axes[2]

    def depth_m(self, points_m: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n"]:
        return (points_m - self.eye_m) @ self.axes[2]

    def faces(self, points_m: Float[np.ndarray, "*n 3"]) -> bool:
        """Whether they are all in front of it, and so can be projected."""
        return bool(np.all(self.depth_m(points_m) > self.viewpoint.near_m))

    def project(self, points_m: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 2"]:
        local_m = (points_m - self.eye_m) @ self.axes.T
        return self._focal_px * local_m[..., :2] / np.maximum(local_m[..., 2:], 1e-6) + self._centre_px

    def ray(self, point_px: Pixel) -> Vector:
        """From the eye to what is seen there at a depth of 1 m."""
        return np.append((point_px - self._centre_px) / self._focal_px, 1.0) @ self.axes

    def metres_per_px(self, point_m: Vector) -> float:
        return float(self.depth_m(point_m)) / self._focal_px

    def on_screen(self, point_m: Vector, directions: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 2"]:
        """How unit directions look at a point: about 1 long if across the view, and 0 if end-on."""
        local_m, local = self.axes @ (point_m - self.eye_m), directions @ self.axes.T
        return local[..., :2] - local[..., 2:] * local_m[:2] / local_m[2]

    @cached_property
    def _focal_px(self) -> float:
        return self.rect.height() / 2 / self.viewpoint.tan_half_view

    @cached_property
    def _centre_px(self) -> Pixel:
        return np.array([self.rect.center().x(), self.rect.center().y()])


class Sight(NamedTuple):
    """What the view, or one half of it, shows."""

    scene: Scene  # without its hidden instances
    lens: Lens


class Look(NamedTuple):
    """How it is drawn."""

    colours: Colours
    selection: str | None
    subjects_m: Float[np.ndarray, "n 3"]  # in the level frame
    photo: Pixels | None  # small; None leaves out the camera too
    fine: bool

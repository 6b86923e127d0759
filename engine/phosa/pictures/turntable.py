"""One turn around the subjects, in perspective, starting from the photographer's side."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from jaxtyping import Float
from PIL import Image

from phosa.model.camera import Camera
from phosa.model.scene import Instance, Scene
from phosa.pictures.clipping import clip_to_near_plane
from phosa.pictures.lettering import INK, PAPER
from phosa.pictures.stage import Stage, viewer_from_level
from phosa.pictures.surfaces import lit_colours, paint, window

_PITCH_DEG: Final = 17.0
_DISTANCE_SPANS: Final = 2.4
_FILL: Final = 0.86  # of the picture, by all that the subjects sweep
_PROBES: Final = tuple(viewer_from_level(yaw_deg, _PITCH_DEG) for yaw_deg in range(0, 360, 15))


class Turntable:
    def __init__(self, scene: Scene, chosen: Sequence[Instance], size_px: tuple[int, int]) -> None:
        self._stage = stage = Stage.around(scene, chosen, _PROBES)
        middle_m = np.array([0, (stage.framed_m[:, 1].min() + stage.framed_m[:, 1].max()) / 2, 0])
        # The floor's origin as the viewer has it, which no turn changes.
        self._origin_m = (0, 0, _DISTANCE_SPANS * stage.span_m) - _PROBES[0] @ middle_m
        swept_m = np.vstack([stage.framed_m @ rotation.T for rotation in _PROBES]) + self._origin_m
        self._camera = _camera_that_holds(swept_m, size_px)
        self._floor_corner_px, self._floor_m = self._floor_in_sight(size_px)

    def draw(self, yaw_deg: float) -> Image.Image:
        picture = Image.new("RGB", (self._camera.width, self._camera.height), PAPER)
        if self._floor_m is not None:
            across_m, nearer_m = self._floor_m
            cos, sin = math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))
            darkness = self._stage.floor.darkness(cos * across_m + sin * nearer_m, cos * nearer_m - sin * across_m)
            picture.paste(INK, self._floor_corner_px, darkness)
        surface = self._stage.surface.moved(viewer_from_level(yaw_deg, _PITCH_DEG), self._origin_m)
        vertices, faces = clip_to_near_plane(np.hstack([surface.vertices_m, lit_colours(surface)]), surface.faces)
        vertices_px = self._camera.project(vertices[:, :3])
        left, top, right, bottom = window(vertices_px, picture.size)
        size_px = right - left, bottom - top
        layer = paint(vertices_px - (left, top), vertices[:, 2], faces, vertices[:, 3:], size_px, perspective=True)
        picture.paste(layer, (left, top), layer)
        return picture

    def _floor_in_sight(self, size_px: tuple[int, int]) -> tuple[tuple[int, int], Float[np.ndarray, "2 h w"] | None]:
        """The top-left pixel of the floor, and the x and z that each of its pixels shows before any turn."""
        rim_m = self._stage.floor.radius_m * np.array([rotation[:, 0] for rotation in _PROBES])
        left, top, right, bottom = window(self._camera.project(1.01 * rim_m + self._origin_m), size_px)
        eye_m = -self._origin_m @ _PROBES[0]
        if min(right - left, bottom - top) < 2 or eye_m[1] <= 0:
            return (left, top), None
        pixels = np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), axis=-1) + 0.5
        rays = self._camera.rays(pixels) @ _PROBES[0]
        hits_m = eye_m - rays * (eye_m[1] / rays[..., 1:2])
        return (left, top), np.array([hits_m[..., 0], hits_m[..., 2]], np.float32)


def _camera_that_holds(points_m: Float[np.ndarray, "n 3"], size_px: tuple[int, int]) -> Camera:
    slopes = points_m[:, :2] / points_m[:, 2:]
    low, high = slopes.min(axis=0), slopes.max(axis=0)
    focal_px = _FILL * float((size_px / (high - low)).min())
    return Camera(*size_px, focal_px, focal_px, *((size_px - focal_px * (low + high)) / 2).tolist())

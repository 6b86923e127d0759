"""What the views and the turntable show: the subjects and whatever is near them, on a floor."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple, Self

import numpy as np
from jaxtyping import Float

from phosa.formats.geometry.surface import Surface
from phosa.model.appearance import world_from_camera
from phosa.model.scene import Instance, Scene
from phosa.pictures.floor import Floor, round_length_m
from phosa.pictures.surfaces import joined, surfaces

_FILL: Final = 0.8  # of the span, by the subjects
_SMALLEST_SPAN_M: Final = 0.3


def viewer_from_level(yaw_deg: float, pitch_deg: float) -> Float[np.ndarray, "3 3"]:
    """To a viewer's frame (x right, y down, z away), `yaw_deg` round to the photographer's right and looking down."""
    yaw_rad, pitch_rad = math.radians(yaw_deg), math.radians(pitch_deg)
    right = np.array([math.cos(yaw_rad), 0, -math.sin(yaw_rad)])
    away = math.cos(pitch_rad) * np.cross((0, 1, 0), right) - (0, math.sin(pitch_rad), 0)
    return np.array([right, np.cross(away, right), away])


class Stage(NamedTuple):
    """In a level frame whose origin is on the ground under the subjects."""

    surface: Surface
    floor: Floor
    framed_m: Float[np.ndarray, "n 3"]
    span_m: float  # of a square that holds the subjects, from each viewpoint
    left_out: int  # instances

    @classmethod
    def around(cls, scene: Scene, chosen: Sequence[Instance], viewers: Sequence[Float[np.ndarray, "3 3"]]) -> Self:
        levelling = world_from_camera(scene)
        level = [surface.moved(levelling[:3, :3], levelling[:3, 3]) for surface in surfaces(scene)]
        framed_m = np.vstack([level[scene.instances.index(subject)].vertices_m for subject in chosen])
        low_m, high_m = framed_m.min(axis=0), framed_m.max(axis=0)
        origin_m = (low_m + high_m) / 2
        origin_m[1] = 0 if scene.ground else low_m[1]
        # The ground stays in the picture under a jump, but not if it would leave the subjects tiny.
        if abs(low_m[1] - origin_m[1]) < (high_m - low_m).max():
            framed_m = np.vstack([framed_m, origin_m])
        widest_m = max(np.ptp(rotation[:2] @ framed_m.T, axis=1).max() for rotation in viewers)
        span_m = max(float(widest_m), _SMALLEST_SPAN_M) / _FILL
        shown = [each for each in level if (abs(each.vertices_m.mean(axis=0) - origin_m)[::2] < span_m / 2).all()]
        surface = joined(shown).moved(np.eye(3), -origin_m)
        floor = Floor.under(surface, 0.75 * span_m, round_length_m(span_m / 4))
        return cls(surface, floor, framed_m - origin_m, span_m, len(level) - len(shown))

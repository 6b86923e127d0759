"""An instance's place as seven numbers that a person can picture."""

from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Float

from phosa.model.appearance import world_from_camera
from phosa.model.edits import Place
from phosa.model.posing import rotation_matrices
from phosa.model.scene import Instance, Scene


class Placement(NamedTuple):
    """In the level frame, from the spot on the ground under the camera."""

    right_m: float
    up_m: float
    away_m: float
    heading_deg: float  # 0 faces the camera, 90 the photo's right
    tilt_deg: float  # raises its front
    roll_deg: float  # leans it to its own right
    scale: float

    @classmethod
    def of(cls, instance: Instance, scene: Scene) -> Self:
        level = world_from_camera(scene)
        x, y, z = (level[:3, :3] @ instance.translation_m + level[:3, 3]).tolist()
        rotation = level[:3, :3] @ instance.rotation
        forward = rotation[:, 2]
        heading, tilt = np.degrees([np.arctan2(forward[0], forward[2]), np.arcsin(forward[1].clip(-1, 1))]).tolist()
        rolled = _rotation(heading, tilt, 0.0).T @ rotation  # what is left, which is right even when it points up
        return cls(x, y, -z, heading, tilt, float(np.degrees(np.arctan2(rolled[1, 0], rolled[0, 0]))), instance.scale)

    def edit(self, instance_id: str, scene: Scene) -> Place:
        level = world_from_camera(scene)
        unlevel = level[:3, :3].T
        rotation = unlevel @ _rotation(self.heading_deg, self.tilt_deg, self.roll_deg)
        return Place(
            instance_id, rotation, unlevel @ ((self.right_m, self.up_m, -self.away_m) - level[:3, 3]), self.scale
        )


def _rotation(heading_deg: float, tilt_deg: float, roll_deg: float) -> Float[np.ndarray, "3 3"]:
    tilt, heading, roll = rotation_matrices(np.diag(np.radians([-tilt_deg, heading_deg, roll_deg])))
    return heading @ tilt @ roll

"""Scenes placed by hand from the library's shapes, for the tests of pictures and of scoring."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import Observation
from phosa.model.photo import Photo
from phosa.model.scene import Ground, Instance, Scene
from phosa.pictures.silhouette import silhouette

CAMERA = Camera(640, 480, 640.0, 640.0, 320.0, 240.0)
GROUND = Ground((0.0, -1.0, 0.0), 1.2)
_FACING_THE_CAMERA = np.diag([1.0, -1.0, -1.0])


def grey_photo(camera=CAMERA):
    return Photo("grey.png", np.full((camera.height, camera.width, 3), 128, np.uint8), "0" * 64)


def seen_as(name, category, cells):
    return Observation(name, category, Mask.cropped_from(cells, Box(0, 0, *cells.shape[::-1])))


def standing(shape, name, x_m, z_m, yaw_deg=0.0, lift_m=0.0, **changes):
    """On the ground, and observed just where it is, or in one pixel if it is out of sight."""
    rotation = _FACING_THE_CAMERA @ Rotation.from_euler("y", yaw_deg, degrees=True).as_matrix()
    unseen = Observation(name, shape.category, Mask(Box(0, 0, 1, 1), np.ones((1, 1), bool)))
    instance = replace(Instance.relaxed(unseen, shape, rotation, np.zeros(3)), **changes)
    drop_m = GROUND.camera_height_m - lift_m - instance.vertices_m()[:, 1].max()
    instance = replace(instance, translation_m=np.array([x_m, drop_m, z_m]))
    cells = silhouette(CAMERA, instance.vertices_m(), shape.display.faces)
    return replace(instance, observation=seen_as(name, shape.category, cells)) if cells.any() else instance


def scene_of(*instances, **changes):
    return replace(Scene(CAMERA, instances, ground=GROUND), **changes)

"""The masks and landmarks that a faultless annotator would give a known scene."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import binary_fill_holes

from phosa.kernels.raster import rasterise
from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Landmarks, Observation
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Shape

HIDDEN_CONFIDENCE: Final = 0.5
_ON_THE_FACE: Final = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
# How far behind the nearest surface a landmark may lie and count as seen. Joints are inside the body.
_SEEN_WITHIN_M: Final = np.array([0.03 if name in _ON_THE_FACE else 0.15 for name in LANDMARKS])


def unobserved(instance_id: str, shape: Shape) -> Instance:
    """Relaxed, at the origin, with a mask of one pixel until `observed` draws its own."""
    observation = Observation(instance_id, shape.category, Mask(Box(0, 0, 1, 1), np.ones((1, 1), bool)))
    return Instance.relaxed(observation, shape, np.eye(3), np.zeros(3))


def observed(scene: Scene) -> Scene:
    """With each observation drawn from its instance's pose. All must show."""
    camera, depths_m = scene.camera, depth_maps_m(scene.camera, scene.instances)
    instances = []
    for instance, own_m, cells in zip(scene.instances, depths_m, shown(scene.instances, depths_m), strict=True):
        mask, landmarks = Mask.cropped_from(cells, Box(0, 0, camera.width, camera.height)), None
        assert mask is not None
        if instance.is_person:
            seen = seen_landmarks(instance, camera, np.where(cells, own_m, -np.inf))
            landmarks = Landmarks(camera.project(instance.landmarks_m()), np.where(seen, 1.0, HIDDEN_CONFIDENCE))
        instances.append(replace(instance, observation=replace(instance.observation, mask=mask, landmarks=landmarks)))
    return replace(scene, instances=tuple(instances))


def depth_maps_m(camera: Camera, instances: Sequence[Instance]) -> Float[np.ndarray, "instances height width"]:
    """Of each alone, and infinite beside it."""
    meshes = ((each.vertices_m(), each.shape.display.faces) for each in instances)
    size_px = camera.width, camera.height
    return np.array([rasterise(camera.project(at_m), at_m[:, 2], faces, *size_px).depths_m for at_m, faces in meshes])


def shown(
    instances: Sequence[Instance], depths_m: Float[np.ndarray, "instances height width"]
) -> Bool[np.ndarray, "instances height width"]:
    """Each one's mask. COCO outlines a wheel or a bench's back without its gaps."""
    drawn = np.isfinite(depths_m)
    covered = drawn.any(axis=0)
    cells = drawn & (depths_m.argmin(axis=0) == np.arange(len(instances))[:, None, None])
    for index, instance in enumerate(instances):
        if not instance.is_person:
            cells[index] |= binary_fill_holes(drawn[index]) & ~covered
    return cells


def seen_landmarks(
    person: Instance, camera: Camera, surface_m: Float[np.ndarray, "height width"]
) -> Bool[np.ndarray, "landmarks"]:
    """`surface_m` is the depth of the person's skin where it shows, and minus infinity elsewhere."""
    points_m = person.landmarks_m()
    pixels = np.floor(camera.project(points_m)).astype(int)
    framed = pixels.clip(0, (camera.width - 1, camera.height - 1))
    return (pixels == framed).all(axis=1) & (points_m[:, 2] - surface_m[framed[:, 1], framed[:, 0]] < _SEEN_WITHIN_M)

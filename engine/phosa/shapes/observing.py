"""The masks and landmarks that a faultless annotator would give a known scene."""

from dataclasses import replace
from typing import Final

import numpy as np
from scipy.ndimage import binary_fill_holes

from phosa.kernels.raster import rasterise
from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Landmarks
from phosa.model.scene import Instance, Scene

HIDDEN_CONFIDENCE: Final = 0.5
_ON_THE_FACE: Final = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
# How far behind the nearest surface a landmark may lie and count as seen. Joints are inside the body.
_SEEN_WITHIN_M: Final = np.array([0.03 if name in _ON_THE_FACE else 0.15 for name in LANDMARKS])


def observed(scene: Scene) -> Scene:
    """With each observation drawn from its instance's pose. All must show, with every landmark in frame."""
    camera = scene.camera
    depths_m = np.array([_depths_m(instance, camera) for instance in scene.instances])
    owners = np.where(np.isfinite(depths_m).any(axis=0), depths_m.argmin(axis=0), -1)
    instances = []
    for index, instance in enumerate(scene.instances):
        cells, landmarks = owners == index, None
        if instance.is_person:
            landmarks = _landmarks(instance, camera, np.where(cells, depths_m[index], -np.inf))
        else:  # COCO outlines a wheel or a bench's back without its gaps
            cells |= binary_fill_holes(np.isfinite(depths_m[index])) & (owners < 0)
        mask = Mask.cropped_from(cells, Box(0, 0, camera.width, camera.height))
        assert mask is not None
        instances.append(replace(instance, observation=replace(instance.observation, mask=mask, landmarks=landmarks)))
    return replace(scene, instances=tuple(instances))


def _depths_m(instance: Instance, camera: Camera) -> np.ndarray:
    vertices_m, faces = instance.vertices_m(), instance.shape.display.faces
    return rasterise(camera.project(vertices_m), vertices_m[:, 2], faces, camera.width, camera.height).depths_m


def _landmarks(person: Instance, camera: Camera, surface_m: np.ndarray) -> Landmarks:
    points_m = person.landmarks_m()
    points_px = camera.project(points_m)
    columns, rows = points_px.astype(int).T
    seen = points_m[:, 2] - surface_m[rows, columns] < _SEEN_WITHIN_M
    return Landmarks(points_px, np.where(seen, 1.0, HIDDEN_CONFIDENCE))

"""Planted objects, with the keypoints that a network would find on them."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from phosa.losses.layout import USUAL_UP
from phosa.losses.posture import seated_angles_rad
from phosa.model.camera import Camera
from phosa.model.observation import Keypoints
from phosa.model.scene import Scene
from phosa.model.wireframes import keypoints_m
from phosa.shapes.observing import observed, unobserved

CAMERA = Camera(480, 360, 480.0, 480.0, 240.0, 180.0)
_LEVEL = np.column_stack([(1, 0, 0), USUAL_UP, np.cross((1, 0, 0), USUAL_UP)])


def standing(shape, yaw_deg, depth_m, across_m=0.0):
    """Alone in a scene, on the ground 1.5 m below the camera."""
    rotation = _LEVEL @ Rotation.from_euler("y", yaw_deg + 90, degrees=True).as_matrix()
    translation_m = _LEVEL @ (across_m, -1.5 - shape.display.vertices_m[:, 1].min(), -depth_m)
    thing = unobserved(f"{shape.category}-1", shape)
    return observed(Scene(CAMERA, (replace(thing, rotation=rotation, translation_m=translation_m),))).instances[0]


def sighted(thing, camera=CAMERA, noise=0.0, seed=0):
    """`noise` is a share of its longer side in the photo."""
    names, points_m = zip(*keypoints_m(thing).items(), strict=True)
    size_px, ones = thing.observation.mask.box.longer_side, np.ones(len(names))
    points_px = np.random.default_rng(seed).normal(camera.project(np.array(points_m)), noise * size_px)
    keypoints = Keypoints(names, points_px, ones, max(noise, 0.02) * size_px * ones)
    return replace(thing, observation=replace(thing.observation, keypoints=keypoints))


def turn_deg(one, other):
    return np.degrees(Rotation.from_matrix(one.rotation @ other.rotation.T).magnitude())


def sitting_on(seat, body):
    person = replace(unobserved("person-1", body), rotation=seat.rotation, angles_rad=seated_angles_rad(body.skeleton))
    seat_m, own_m = seat.vertices_m()[seat.shape.parts["seat"]], person.vertices_m()[body.parts["seat"]]
    return replace(person, translation_m=seat_m.mean(axis=0) - own_m.mean(axis=0) + 0.04 * seat.rotation[:, 1])

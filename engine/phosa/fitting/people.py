"""Fits the body to one person's landmarks, under the photo's perspective."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.fitting.mimicry import mimicking
from phosa.fitting.solver import solve
from phosa.losses.keypoints import camera_from_sight
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.posture import seated_angles_rad
from phosa.model.camera import Camera
from phosa.model.corrections import Holds
from phosa.model.observation import Landmarks, Observation
from phosa.model.posing import rotation_matrices
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance
from phosa.model.shape import Shape

TO_LANDMARKS: Final = Recipe({"keypoints": 1.0, "posture": 1.0, "upright": 1.0, "scale": 1.0})
TO_MASK: Final = Recipe({**TO_LANDMARKS.weights, "silhouette": 1.0, "self_collision": 1.0})

_FACING_CAMERA: Final = np.diag([1.0, -1.0, -1.0])
_TURNS: Final = rotation_matrices(np.outer(np.radians(range(0, 360, 60)), [0, 1, 0]))
_LEG_JOINTS: Final = ("hip", "knee", "ankle")
_STEPS: Final = 8
_NEAREST_M: Final = 0.5
_SURE_LANDMARKS, _LEAST_CONFIDENCE = 6, 0.25


def recognisable(seen: Landmarks | None) -> bool:
    """Whether a body fitted to these landmarks is likelier right than wrong."""
    return bool(seen and (seen.placed or np.sort(seen.confidence)[-_SURE_LANDMARKS:].mean() >= _LEAST_CONFIDENCE))


def _over_landmarks(instance: Instance, camera: Camera, seen: Landmarks) -> Posed:
    """Moved so that its landmarks have the same middle and spread in the photo as the seen ones."""
    posed = Posed(replace(instance, translation_m=np.zeros(3)), camera)
    own_m, rays = posed.points_m(posed.rig.landmarks), camera.rays(seen.points_px)
    own_middle_m, middle_ray = (np.average(each, axis=0, weights=seen.confidence) for each in (own_m, rays))
    own_spread_m, spread = (
        np.sqrt(seen.confidence @ (each[:, :2] ** 2).sum(axis=1)) for each in (own_m - own_middle_m, rays - middle_ray)
    )
    depth_m = max(own_spread_m / max(spread, 1 / camera.fx), _NEAREST_M)
    return Posed(replace(instance, translation_m=depth_m * middle_ray - own_middle_m), camera)


def _posed_as(person: Instance, angles_rad: Float[np.ndarray, "joints 3"]) -> Instance:
    """But for the joints that the user holds."""
    held = np.array([[name in person.holds.joints] for name in person.shape.skeleton.names])
    return replace(person, angles_rad=np.where(held, person.angles_rad, angles_rad))


def seated_on(person: Posed, thing: Posed) -> Posed:
    """Where they are, but facing the object's way with their legs bent: a start free of any wrong guess."""
    instance = person.instance
    if instance.holds != Holds(size=instance.holds.size):
        return person
    angles_rad = seated_angles_rad(instance.shape.skeleton)
    return Posed(replace(instance, rotation=thing.instance.rotation, angles_rad=angles_rad), person.camera)


def with_hidden_legs_seated(person: Posed) -> Posed | None:
    """A start for someone beside a seat, or None if the photo or the user says how their legs are."""
    instance, skeleton, seen = person.instance, person.instance.shape.skeleton, person.instance.observation.landmarks
    if instance.holds.locked or seen is None or {"left_knee", "right_knee"} & {*seen.seen}:
        return None
    legs = np.array([[name.endswith(_LEG_JOINTS)] for name in skeleton.names])
    return Posed(_posed_as(instance, np.where(legs, seated_angles_rad(skeleton), instance.angles_rad)), person.camera)


def alone(layout: Layout, person: Posed, recipe: Recipe, freedom: Freedom) -> Layout:
    return replace(layout, recipe=recipe, posed={person.id: person}, freedom={person.id: freedom}, links=())


def _starts(person: Instance, camera: Camera, seen: Landmarks) -> Iterator[Posed]:
    sight, skeleton = camera_from_sight(camera, person.observation), person.shape.skeleton
    if seen.points_m is None:
        # A leg that starts straight may bend the wrong way out of the picture.
        poses = list(product(_FACING_CAMERA @ _TURNS, (skeleton.relaxed_rad, seated_angles_rad(skeleton))))
    else:
        poses = [mimicking(person.shape, seen.points_m, _FACING_CAMERA)]
    for rotation, angles_rad in poses:
        yield _over_landmarks(replace(_posed_as(person, angles_rad), rotation=sight @ rotation), camera, seen)


def place_person(layout: Layout, observation: Observation, body: Shape) -> Posed:
    """The best of several starts, each fitted to the landmarks alone. Where the person already is counts as one."""
    seen, camera, current = observation.landmarks, layout.evidence.camera, layout.posed.get(observation.id)
    assert seen is not None
    person = current.instance if current else Instance.relaxed(observation, body, np.eye(3), np.zeros(3))
    starts = [current] if current else []
    if not (person.holds.locked or person.holds.place):
        starts += _starts(person, camera, seen)
    fits = (solve(alone(layout, start, TO_LANDMARKS, Freedom.POSE), _STEPS) for start in starts)
    return min(fits, key=lambda state: state.cost).layout.posed[observation.id]

"""Fits the body to one person's landmarks, under the photo's perspective."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from phosa.fitting.solver import solve
from phosa.losses.keypoints import camera_from_sight
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.model.camera import Camera
from phosa.model.corrections import Holds
from phosa.model.observation import Landmarks, Observation, left_and_right
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance
from phosa.model.shape import Shape, Skeleton

TO_LANDMARKS: Final = Recipe({"keypoints": 1.0, "posture": 1.0, "upright": 1.0, "scale": 1.0})
TO_MASK: Final = Recipe({**TO_LANDMARKS.weights, "silhouette": 1.0})

_TORSO: Final = [*left_and_right("hip"), *left_and_right("shoulder")]
_FACING_CAMERA: Final = np.diag([1.0, -1.0, -1.0])
# Flexion, in radians about the body's X. A leg that starts straight may bend the wrong way out of the picture.
_STANCES: Final[tuple[dict[str, float], ...]] = ({}, {"hip": -1.3, "knee": 1.4})
_NEAREST_M: Final = 0.5
_SURE_LANDMARKS, _LEAST_CONFIDENCE = 6, 0.35


def recognisable(seen: Landmarks | None) -> bool:
    """Whether a body fitted to these landmarks is likelier right than wrong."""
    return bool(seen and (seen.placed or np.sort(seen.confidence)[-_SURE_LANDMARKS:].mean() >= _LEAST_CONFIDENCE))


def _torso_rotations(person: Posed, seen: Landmarks) -> list[Float[np.ndarray, "3 3"]]:
    sight = camera_from_sight(person.camera, person.instance.observation)
    if seen.points_m is None:
        return [
            sight @ _FACING_CAMERA @ Rotation.from_euler("y", turn, degrees=True).as_matrix()
            for turn in range(0, 360, 60)
        ]
    guessed_m, own_m = seen.points_m[_TORSO], person.rig.landmarks.vertices_m[_TORSO]
    # Kabsch's alignment; the small addend keeps it defined when the guessed torso has collapsed.
    u, _, vt = np.linalg.svd(
        (guessed_m - guessed_m.mean(axis=0)).T @ (own_m - own_m.mean(axis=0)) + 1e-9 * _FACING_CAMERA
    )
    return [sight @ u @ np.diag([1.0, 1.0, np.linalg.det(u @ vt)]) @ vt]


def _in_stance(skeleton: Skeleton, stance: dict[str, float]) -> Float[np.ndarray, "joints 3"]:
    angles_rad = skeleton.relaxed_rad.copy()
    for joint, flexion_rad in stance.items():
        for side in ("left", "right"):
            angles_rad[skeleton.names.index(f"{side}_{joint}"), 0] = flexion_rad
    return angles_rad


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


def seated_on(person: Posed, thing: Posed) -> Posed:
    """Where they are, but facing the object's way with their legs bent: a start free of any wrong guess."""
    instance = person.instance
    if instance.holds != Holds(size=instance.holds.size):
        return person
    angles_rad = _in_stance(instance.shape.skeleton, _STANCES[1])
    return Posed(replace(instance, rotation=thing.instance.rotation, angles_rad=angles_rad), person.camera)


def alone(layout: Layout, person: Posed, recipe: Recipe, freedom: Freedom) -> Layout:
    return replace(layout, recipe=recipe, posed={person.id: person}, freedom={person.id: freedom}, links=())


def _starts(person: Instance, camera: Camera, seen: Landmarks) -> Iterator[Posed]:
    skeleton = person.shape.skeleton
    held = np.array([[name in person.holds.joints] for name in skeleton.names])
    for rotation in _torso_rotations(Posed(person, camera), seen):
        for stance in _STANCES:
            angles_rad = np.where(held, person.angles_rad, _in_stance(skeleton, stance))
            yield _over_landmarks(replace(person, rotation=rotation, angles_rad=angles_rad), camera, seen)


def place_person(layout: Layout, observation: Observation, body: Shape) -> Posed:
    """The best of several starts, each fitted to the landmarks alone. Where the person already is counts as one."""
    seen, camera, current = observation.landmarks, layout.evidence.camera, layout.posed.get(observation.id)
    assert seen is not None
    person = current.instance if current else Instance.relaxed(observation, body, np.eye(3), np.zeros(3))
    starts = [current] if current else []
    if not (person.holds.locked or person.holds.place):
        starts += _starts(person, camera, seen)
    fits = (solve(alone(layout, start, TO_LANDMARKS, Freedom.POSE), steps=12) for start in starts)
    return min(fits, key=lambda state: state.cost).layout.posed[observation.id]

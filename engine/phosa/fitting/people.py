"""Fits the body to one person's landmarks, under the photo's perspective."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.fitting.mimicry import mimicking
from phosa.fitting.solver import State, solve
from phosa.losses.keypoints import camera_from_sight
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.posture import seated_angles_rad
from phosa.losses.proportions import usual_build, usual_share
from phosa.model.camera import Camera
from phosa.model.corrections import Holds
from phosa.model.observation import Landmarks, Observation, left_and_right
from phosa.model.posing import rotation_matrices
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance
from phosa.model.shape import Shape

TO_LANDMARKS: Final = Recipe({"keypoints": 1.0, "posture": 1.0, "upright": 1.0, "scale": 1.0})
TO_MASK: Final = Recipe({**TO_LANDMARKS.weights, "silhouette": 1.0, "self_collision": 1.0})

_FACING_CAMERA: Final = np.diag([1.0, -1.0, -1.0])
_TURNS: Final = rotation_matrices(np.outer(np.radians(range(0, 360, 60)), [0, 1, 0]))
_LEG_JOINTS: Final = ("hip", "knee", "ankle")
_KNEES, _ELBOWS, _WRISTS = map(left_and_right, ("knee", "elbow", "wrist"))
_FAINT: Final = 0.25  # a landmark's confidence
_STEPS: Final = 8
# The first start is nearly always the best, so the others are tried only for a large person whom it fits badly.
_CONVINCING_COST, _SMALL_PX = 45.0, 100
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


def _with_legs(person: Instance, angles_rad: Float[np.ndarray, "joints 3"]) -> Instance:
    legs = np.array([[name.endswith(_LEG_JOINTS)] for name in person.shape.skeleton.names])
    return _posed_as(person, np.where(legs, angles_rad, person.angles_rad))


def with_hidden_legs_seated(person: Posed) -> Posed | None:
    """A start for someone beside a seat, or None if the photo or the user says how their legs are."""
    instance, seen = person.instance, person.instance.observation.landmarks
    if instance.holds.locked or seen is None or {"left_knee", "right_knee"} & {*seen.seen}:
        return None
    return Posed(_with_legs(instance, seated_angles_rad(instance.shape.skeleton)), person.camera)


def alone(layout: Layout, person: Posed, recipe: Recipe, freedom: Freedom) -> Layout:
    return replace(layout, recipe=recipe, posed={person.id: person}, freedom={person.id: freedom}, links=())


def _forearms_flipped(points_m: Float[np.ndarray, "landmarks 3"]) -> Float[np.ndarray, "landmarks 3"]:
    """Pointing away from the camera where they pointed at it, which looks the same."""
    flipped_m = points_m.copy()
    flipped_m[_WRISTS, 2] = 2 * points_m[_ELBOWS, 2] - points_m[_WRISTS, 2]
    return flipped_m


def _likely_legs(person: Instance, seen: Landmarks) -> Float[np.ndarray, "joints 3"]:
    """The network folds a leg that it cannot see into whatever it can. It is likelier as the other is, or straight."""
    skeleton, hidden = person.shape.skeleton, seen.confidence[_KNEES] < _FAINT
    if hidden.all():
        return skeleton.relaxed_rad
    angles_rad = person.angles_rad.copy()
    legs = np.array([[skeleton.names.index(f"{side}_{joint}") for joint in _LEG_JOINTS] for side in ("left", "right")])
    angles_rad[legs[hidden]] = angles_rad[legs[::-1][hidden]] * (1, -1, -1)
    return angles_rad


def _starts(person: Instance, camera: Camera, seen: Landmarks) -> Iterator[Instance]:
    """The likeliest first."""
    sight, skeleton = camera_from_sight(camera, person.observation), person.shape.skeleton
    # A leg that starts straight may bend the wrong way out of the picture.
    stances = skeleton.relaxed_rad, seated_angles_rad(skeleton)
    if seen.points_m is None:
        for rotation, angles_rad in product(_FACING_CAMERA @ _TURNS, stances):
            yield replace(_posed_as(person, angles_rad), rotation=sight @ rotation)
        return

    def mimic(points_m: Float[np.ndarray, "landmarks 3"]) -> Instance:
        rotation, angles_rad = mimicking(person.shape, points_m, _FACING_CAMERA)
        return replace(_posed_as(person, angles_rad), rotation=sight @ rotation)

    guess = mimic(seen.points_m)
    yield _with_legs(guess, _likely_legs(guess, seen))
    yield from (_with_legs(guess, stance) for stance in stances)
    yield mimic(_forearms_flipped(seen.points_m))


def place_person(layout: Layout, observation: Observation, body: Shape) -> Posed:
    """The best of several starts, each fitted to the landmarks alone. Where the person already is counts as one."""
    seen, camera, current = observation.landmarks, layout.evidence.camera, layout.posed.get(observation.id)
    assert seen is not None

    def fitted(start: Posed) -> State:
        return solve(alone(layout, start, TO_LANDMARKS, Freedom.POSE), _STEPS)

    if current:
        person, fits = current.instance, [fitted(current)]
    else:
        person, fits = Instance.relaxed(observation, body, np.eye(3), np.zeros(3)), []
        person = replace(person, scale=usual_share(person), coefficients=usual_build(person))
    if not (person.holds.locked or person.holds.place):
        for start in _starts(person, camera, seen):
            fits.append(fitted(_over_landmarks(start, camera, seen)))
            convincing = fits[-1].cost < _CONVINCING_COST or observation.mask.box.longer_side < _SMALL_PX
            if convincing and seen.points_m is not None and not seen.placed:
                break
    return min(fits, key=lambda state: state.cost).layout.posed[observation.id]

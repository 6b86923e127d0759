"""Fits the body to one person's landmarks, under the photo's perspective."""

from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from phosa.fitting.solver import solve
from phosa.kernels.probes import pierce
from phosa.losses.evidence import Evidence
from phosa.losses.keypoints import camera_from_sight
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.model.camera import Camera
from phosa.model.observation import LANDMARKS, Landmarks, Observation
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance
from phosa.model.shape import Shape

LEAST_LANDMARKS: Final = 4
TO_LANDMARKS: Final = Recipe({"keypoints": 1.0, "posture": 1.0, "upright": 1.0, "scale": 1.0})
TO_MASK: Final = Recipe({**TO_LANDMARKS.weights, "silhouette": 1.0})

_TORSO: Final = [LANDMARKS.index(f"{side}_{joint}") for joint in ("hip", "shoulder") for side in ("left", "right")]
_FACING_CAMERA: Final = np.diag([1.0, -1.0, -1.0])
# Flexion, in radians about the body's X. A leg that starts straight may bend the wrong way out of the picture.
_STANCES: Final[tuple[dict[str, float], ...]] = ({}, {"hip": -1.3, "knee": 1.4})
_NEAREST_M: Final = 0.5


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


def _in_stance(instance: Instance, stance: dict[str, float]) -> Instance:
    angles_rad = instance.angles_rad.copy()
    for joint, flexion_rad in stance.items():
        for side in ("left", "right"):
            angles_rad[instance.shape.skeleton.names.index(f"{side}_{joint}"), 0] = flexion_rad
    return replace(instance, angles_rad=angles_rad)


def _over_landmarks(instance: Instance, camera: Camera, seen: Landmarks) -> Posed:
    """Moved so that its landmarks have the same middle and spread in the photo as the seen ones."""
    posed = Posed(instance, camera)
    own_m, rays = posed.points_m(posed.rig.landmarks), camera.rays(seen.points_px)
    own_middle_m, middle_ray = (np.average(each, axis=0, weights=seen.confidence) for each in (own_m, rays))
    own_spread_m, spread = (
        np.sqrt(seen.confidence @ (each[:, :2] ** 2).sum(axis=1)) for each in (own_m - own_middle_m, rays - middle_ray)
    )
    depth_m = max(own_spread_m / max(spread, 1 / camera.fx), _NEAREST_M)
    return Posed(replace(instance, translation_m=depth_m * middle_ray - own_middle_m), camera)


def alone(layout: Layout, person: Posed, recipe: Recipe, freedom: Freedom) -> Layout:
    return replace(layout, recipe=recipe, posed={person.id: person}, freedom={person.id: freedom})


def place_person(layout: Layout, observation: Observation, body: Shape) -> Posed:
    """The best of several starts, each fitted to the landmarks alone."""
    seen, camera = observation.landmarks, layout.evidence.camera
    assert seen is not None
    relaxed = Instance.relaxed(observation, body, np.eye(3), np.zeros(3))
    starts = (
        _over_landmarks(replace(_in_stance(relaxed, stance), rotation=rotation), camera, seen)
        for rotation in _torso_rotations(Posed(relaxed, camera), seen)
        for stance in _STANCES
    )
    fits = (solve(alone(layout, start, TO_LANDMARKS, Freedom.POSE), steps=12) for start in starts)
    return min(fits, key=lambda state: state.cost).layout.posed[observation.id]


def mask_overlap(posed: Posed, evidence: Evidence) -> float:
    """The intersection over union of an instance's silhouette and its mask, wherever nothing else hides it."""
    observation = posed.instance.observation
    window, cells = evidence.field(observation).window, 48
    mask, hidden = evidence.visibility(observation, window, cells, cells)
    points_px = window.cell_centres(cells, cells)[~hidden]
    hits, _ = pierce(np.column_stack([points_px, np.zeros(len(points_px))]), posed.projected, posed.proxy.faces)
    covered, wanted = hits.faces >= 0, mask[~hidden]
    return float((covered & wanted).sum() / max((covered | wanted).sum(), 1))

"""Bakes NAVER's Anny into the library's body. Needs the `bake` extra; see docs/body.md."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from body_baking import labels, rig, surface
from body_baking.population import Population, draw_population

from phosa.library.built_in import save_built_in
from phosa.model.observation import PERSON
from phosa.model.posing import Bones, pose_bones
from phosa.model.shape import Mesh, Shape, Skeleton

_DIRECTIONS: Final = 10
_DISPLAY_FACES: Final = 10_000
_PROXY_FACES: Final = 1_200
_HALF_BENT_DEG: Final = {"hip": (-45, 0, 4), "knee": (55, 0, 0), "shoulder": (0, 0, -30), "elbow": (0, -50, 0)}
# Where a mannequin has less detail than a person: a joint, a radius, an offset from the joint, the blur's reach.
_SOFTENED_M: Final = (
    ("head", 0.11, (0, 0, 0.05), 0.003),  # face and ears
    ("spine3", 0.085, (0.08, -0.03, 0.18), 0.028),  # chest
    ("spine1", 0.04, (0, 0.03, 0.15), 0.03),  # navel
    ("pelvis", 0.06, (0, -0.07, 0.05), 0.012),  # groin
    ("pelvis", 0.05, (0, -0.03, -0.1), 0.015),  # between the buttocks
    ("left_foot", 0.06, (0, 0.03, 0.04), 0.004),  # toes
)
# One joint now does the work of several of Anny's bones, so the skin must share its bend more widely.
_WEIGHT_REACH_M: Final = 0.02


def _mixtures(population: Population) -> np.ndarray:
    """The mean adult, then each principal direction about it, as weighted sums of the population's bodies."""
    count = len(population.adult)
    mean = population.adult / population.adult.sum()
    centring = np.eye(count) - mean
    # Weighted by area, or the finely meshed face and fingers would decide every direction.
    shares = surface.vertex_areas_m2(population.vertices_m[0], population.faces)
    offsets = centring @ (population.vertices_m * np.sqrt(shares)[:, None]).reshape(count, -1)
    components = np.linalg.eigh(offsets @ offsets.T).eigenvectors.T[::-1][:_DIRECTIONS]
    return np.vstack([mean, components @ centring / np.sqrt(count)])


def _mannequin(skin: Mesh, hidden: np.ndarray, skeleton: Skeleton) -> Mesh:
    mirrored_m = np.column_stack([abs(skin.vertices_m[:, 0]), skin.vertices_m[:, 1:]])

    def near(joint: str, radius_m: float, offset_m: tuple[float, float, float] = (0, 0, 0)) -> np.ndarray:
        centre_m = skeleton.joints_m[skeleton.names.index(joint)] + offset_m
        return np.exp(-((np.linalg.norm(mirrored_m - centre_m, axis=1) / radius_m) ** 4))

    reach_m = np.sum([blur_m * near(joint, size_m, offset_m) for joint, size_m, offset_m, blur_m in _SOFTENED_M], 0)
    spread = surface.with_spread_weights(skin, _WEIGHT_REACH_M * (near("left_shoulder", 0.15) + near("left_hip", 0.16)))
    return surface.softened(surface.softened(spread, np.where(hidden, 1.0, 0.0)), reach_m)


def _bones(skeleton: Skeleton, both_sides_deg: Mapping[str, tuple[float, float, float]]) -> Bones:
    angles_deg = np.zeros_like(skeleton.relaxed_rad)
    for joint, (x, y, z) in both_sides_deg.items():
        angles_deg[[skeleton.names.index(f"{side}_{joint}") for side in ("left", "right")]] = (x, y, z), (x, -y, -z)
    return pose_bones(skeleton, np.zeros(_DIRECTIONS), np.radians(angles_deg))


def bake(population: Population) -> Shape:
    mixtures = _mixtures(population)
    vertices_m, joints_m, landmarks_m = (
        np.tensordot(mixtures, points_m, 1)
        for points_m in (population.vertices_m, population.joints_m, population.landmarks_m)
    )
    skeleton = rig.skeleton(joints_m[0], joints_m[1:])
    skin = Mesh(vertices_m[0], population.faces, vertices_m[1:], population.weights)
    landmarks = Mesh(landmarks_m[0], np.zeros((0, 3), int), landmarks_m[1:], population.landmark_weights)
    mannequin = _mannequin(skin, population.hidden, skeleton)
    display = surface.simplified(mannequin, _DISPLAY_FACES, _bones(skeleton, {}))
    proxy = surface.simplified(mannequin, _PROXY_FACES, _bones(skeleton, _HALF_BENT_DEG))
    regressor = labels.landmark_regressor(display, landmarks, skeleton)
    return Shape(
        PERSON, "body", display, proxy, labels.parts(display, skeleton), skeleton, landmark_regressor=regressor
    )


if __name__ == "__main__":
    save_built_in(bake(draw_population()))

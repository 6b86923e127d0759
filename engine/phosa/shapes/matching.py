"""Laying one body over another, to carry poses, labels and pins between two body models."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.optimize import least_squares
from scipy.spatial import KDTree

from phosa.formats.geometry.normals import smooth_normals
from phosa.model.mask import Box, Mask
from phosa.model.observation import PERSON, Observation
from phosa.model.posing import rotation_matrices
from phosa.model.scene import Instance
from phosa.model.shape import Mesh, Shape

SHARED_JOINTS: Final = 22  # every body starts with these, from the pelvis to the wrists
_LIMB_JOINTS: Final = ("knee", "ankle", "shoulder", "elbow", "wrist")  # which all models put in about the same place
_JOINT_ERROR_M, _SURFACE_ERROR_M, _LANDMARK_ERROR_M = 0.01, 0.015, 0.005
_ANGLE_SPREAD_RAD, _BUILD_SPREAD = 0.1, 0.25
# Skin that faces the other way counts as twice this much farther, which keeps the thighs and a hand's two sides apart.
_FACING_M: Final = 0.03
_ROUNDS: Final = 3
_NOBODY: Final = Observation(PERSON, PERSON, Mask(Box(0, 0, 1, 1), np.ones((1, 1), bool)))


class Skin(NamedTuple):
    points_m: Float[np.ndarray, "n 3"]
    normals: Float[np.ndarray, "n 3"]

    @classmethod
    def of(cls, person: Instance, mesh: Mesh | None = None) -> "Skin":
        points_m = person.vertices_m(mesh := mesh or person.shape.display)
        return cls(points_m, smooth_normals(points_m, mesh.faces))

    def only(self, vertices: Int[np.ndarray, "m"]) -> "Skin":
        return Skin(self.points_m[vertices], self.normals[vertices])

    def nearest_to(self, other: "Skin") -> Int[np.ndarray, "m"]:
        """For each of the other's points, the nearest of these that faces about the same way."""
        own, wanted = (np.hstack([each.points_m, _FACING_M * each.normals]) for each in (self, other))
        return KDTree(own).query(wanted)[1]


def at_rest(body: Shape) -> Instance:
    """With only its fixed joints bent, as fingers are."""
    skeleton = body.skeleton
    angles_rad = np.where(skeleton.lower_rad == skeleton.upper_rad, skeleton.relaxed_rad, 0.0)
    return replace(Instance.relaxed(_NOBODY, body, np.eye(3), np.zeros(3)), angles_rad=angles_rad)


def _solved(start: Instance, misfit: Callable[[Instance], np.ndarray], limited: bool) -> Instance:
    """The pose, build, size and place, near those of `start`, with the least squared misfit.

    A `limited` one is for a scene: within the joints' limits, and of no odd build just to make two models agree.
    """
    skeleton, count = start.shape.skeleton, 7 + len(start.coefficients)
    free = skeleton.upper_rad > skeleton.lower_rad

    def changed(unknowns: np.ndarray) -> Instance:
        angles_rad = start.angles_rad.copy()
        angles_rad[free] = unknowns[count:]
        return replace(
            start,
            rotation=rotation_matrices(unknowns[:3]) @ start.rotation,
            translation_m=start.translation_m + unknowns[3:6],
            scale=start.scale * float(np.exp(unknowns[6])),
            coefficients=unknowns[7:count].copy(),
            angles_rad=angles_rad,
        )

    first = np.concatenate([np.zeros(7), start.coefficients, start.angles_rad[free]])
    spreads, (lower, upper) = np.ones(len(first)), np.full((2, len(first)), np.inf) * [[-1], [1]]
    spreads[:3] = spreads[count:] = _ANGLE_SPREAD_RAD
    if limited:
        spreads[7:count] = _BUILD_SPREAD
        lower[count:], upper[count:] = skeleton.lower_rad[free], skeleton.upper_rad[free]
    found = least_squares(
        lambda unknowns: np.append(misfit(changed(unknowns)), (unknowns - first) / spreads),
        first.clip(lower, upper),
        bounds=(lower, upper),
        method="dogbox",
        x_scale=spreads,
        ftol=0.01,
        max_nfev=12,
    )
    return changed(found.x)


def _joints_m(person: Instance, names: Sequence[str]) -> Float[np.ndarray, "n 3"]:
    return person.to_camera(person.bones.joints_m[[person.shape.skeleton.names.index(name) for name in names]])


def laid_over(body: Shape, other: Instance) -> Instance:
    """The body, posed and built so that its skin lies on that of another who stands at rest."""
    names = [f"{side}_{name}" for name in _LIMB_JOINTS for side in ("left", "right")]
    wanted_m, skin, person = _joints_m(other, names), Skin.of(other), at_rest(body)

    def joint_misfit(person: Instance) -> np.ndarray:
        return (_joints_m(person, names) - wanted_m) / _JOINT_ERROR_M

    def skin_misfit(person: Instance) -> np.ndarray:
        gaps_m = np.vecdot(person.vertices_m(body.proxy) - nearest.points_m, nearest.normals)
        return np.append(gaps_m / _SURFACE_ERROR_M, joint_misfit(person) / 2)

    person = _solved(person, joint_misfit, limited=False)
    for _ in range(_ROUNDS):
        nearest = skin.only(skin.nearest_to(Skin.of(person, body.proxy)))
        person = _solved(person, skin_misfit, limited=False)
    return person


def posed_as(body: Shape, other: Instance) -> Instance:
    """The same person in another body: as tall, and with their landmarks in the same places."""
    own, theirs, shared = body.skeleton, other.shape.skeleton, slice(SHARED_JOINTS)
    assert body.landmark_regressor is not None
    angles_rad = own.relaxed_rad.copy()
    angles_rad[shared] += (other.angles_rad - theirs.relaxed_rad)[shared] * (own.upper_rad > own.lower_rad)[shared]
    usual = np.zeros(len(body.display.directions_m))
    holds = replace(other.holds, joints=other.holds.joints & set(own.names))
    start = replace(other, shape=body, coefficients=usual, angles_rad=angles_rad, holds=holds)
    landmarks, wanted_m, size_m = body.display.regressed(body.landmark_regressor), other.landmarks_m(), other.size_m
    heights_m = body.display.vertices_m[:, 1]
    ends = body.display.picked(np.array([heights_m.argmin(), heights_m.argmax()]))

    def misfit(person: Instance) -> np.ndarray:
        stature_m = person.scale * np.ptp(ends.vertices_m[:, 1] + person.coefficients @ ends.directions_m[..., 1])
        return np.append(person.vertices_m(landmarks) - wanted_m, 3 * (stature_m - size_m)) / _LANDMARK_ERROR_M

    person = _solved(start, misfit, limited=True)
    return replace(person, scale=person.scale * size_m / person.size_m)

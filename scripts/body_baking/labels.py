"""What the body's vertices mean: its parts, and the landmarks as sums of a few of them."""

from typing import Final

import numpy as np
import trimesh
from scipy.optimize import nnls

from phosa.model.posing import pose_bones, pose_vertices
from phosa.model.shape import Mesh, Skeleton

_VERTICES_PER_LANDMARK: Final = 12
_CANDIDATES: Final = 250
_POSES: Final = 60


def _convex_fit(columns: np.ndarray) -> np.ndarray:
    """The weights, never negative and summing to 1, that bring the columns nearest to zero."""
    weights = nnls(np.vstack([columns, np.ones(columns.shape[1])]), np.r_[np.zeros(len(columns)), 1.0])[0]
    return weights / weights.sum()


def landmark_regressor(display: Mesh, landmarks: Mesh, skeleton: Skeleton) -> np.ndarray:
    """Fitted over many builds and poses at once, so that it holds when the body moves."""
    random = np.random.default_rng(0)
    surfaces_m, targets_m = [], []
    for _ in range(_POSES):
        coefficients = random.normal(size=len(display.directions_m))
        angles_rad = random.normal(skeleton.relaxed_rad, skeleton.spread_rad)
        bones = pose_bones(skeleton, coefficients, angles_rad.clip(skeleton.lower_rad, skeleton.upper_rad))
        surfaces_m.append(pose_vertices(display, coefficients, bones))
        targets_m.append(pose_vertices(landmarks, coefficients, bones))
    regressor = np.zeros((len(landmarks.vertices_m), len(display.vertices_m)))
    for row, target_m in zip(regressor, np.hstack(targets_m), strict=True):
        offsets_m = (np.hstack(surfaces_m) - target_m).T
        chosen = np.argsort(np.linalg.norm(offsets_m, axis=0))[:_CANDIDATES]
        while len(chosen) > _VERTICES_PER_LANDMARK:
            weights = _convex_fit(offsets_m[:, chosen])
            chosen = chosen[weights > weights.min()]
        row[chosen] = _convex_fit(offsets_m[:, chosen])
    return regressor


def parts(display: Mesh, skeleton: Skeleton) -> dict[str, np.ndarray]:
    x, y, z = display.vertices_m.T
    normals = trimesh.Trimesh(display.vertices_m, display.faces, process=False).vertex_normals
    joints_m = dict(zip(skeleton.names, skeleton.joints_m, strict=True))

    def follows(*joints: str) -> np.ndarray:
        return display.weights[:, [skeleton.names.index(joint) for joint in joints]].sum(axis=1) > 0.5

    chosen = {}
    for side, outwards in (("left", 1), ("right", -1)):
        # The inside of the grip: the skin that faces a handle lying across the hand, under the knuckles.
        to_handle_m = (joints_m[f"{side}_hand"] + (-0.015 * outwards, -0.045, 0) - display.vertices_m) * (1, 1, 0)
        distance_m = np.linalg.norm(to_handle_m, axis=1)
        facing = (normals * to_handle_m).sum(axis=1) > 0.5 * distance_m
        chosen[f"{side}_palm"] = follows(f"{side}_wrist", f"{side}_hand") & facing & (distance_m < 0.07)
        sole = (normals[:, 1] < -0.6) & (y < y.min() + 0.02)
        chosen[f"{side}_foot"] = follows(f"{side}_ankle", f"{side}_foot") & sole
    behind = normals[:, 2] < -0.3
    hip_m = joints_m["left_hip"]
    # As the thighs swing forward, the lower half of the buttocks turns to face down.
    chosen["seat"] = (y < hip_m[1] - 0.03) & (y > hip_m[1] - 0.14) & (abs(x) < 0.12) & (z < hip_m[2] - 0.02) & behind
    chosen["back"] = (
        (y > joints_m["spine1"][1]) & (y < joints_m["left_shoulder"][1]) & (abs(x) < 0.13) & (normals[:, 2] < -0.6)
    )
    return {part: np.flatnonzero(vertices) for part, vertices in chosen.items()}

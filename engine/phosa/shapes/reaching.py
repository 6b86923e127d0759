"""Inverse kinematics: a body posed so that its parts lie on given points."""

from collections.abc import Mapping
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from phosa.model.posing import pose_bones, pose_vertices, rotation_matrices
from phosa.model.shape import Mesh, Shape

# Missing a point or a heading by this much costs as much as one joint straying by its usual spread.
_POINT_TOLERANCE_M: Final = 0.002
_HEADING_TOLERANCE_RAD: Final = 0.06


class Posture(NamedTuple):
    rotation: Float[np.ndarray, "3 3"]
    translation_m: Float[np.ndarray, "3"]
    angles_rad: Float[np.ndarray, "joints 3"]


def reach(
    body: Shape,
    coefficients: Float[np.ndarray, "directions"],
    points_m: Mapping[str, ArrayLike],
    headings: Mapping[str, Rotation],
) -> Posture:
    """The most relaxed posture that puts each part's centre on its point and turns each joint to its heading."""
    skeleton, display = body.skeleton, body.display
    touching = np.concatenate([body.parts[part] for part in points_m])
    patches = Mesh(
        display.vertices_m[touching],
        np.zeros((0, 3), int),
        display.directions_m[:, touching],
        display.weights[touching],
    )
    sizes = np.array([len(body.parts[part]) for part in points_m])
    averaging = np.repeat(np.diag(1 / sizes), sizes, axis=1)
    targets_m = np.array(list(points_m.values()))
    joints = [skeleton.names.index(name) for name in headings]
    turns = np.array([heading.as_matrix() for heading in headings.values()])
    free = skeleton.upper_rad > skeleton.lower_rad

    def posture(unknowns: np.ndarray) -> Posture:
        angles_rad = skeleton.relaxed_rad.copy()
        angles_rad[free] = unknowns[6:]
        return Posture(rotation_matrices(unknowns[:3]), unknowns[3:6], angles_rad)

    def residuals(unknowns: np.ndarray) -> np.ndarray:
        rotation, translation_m, angles_rad = posture(unknowns)
        bones = pose_bones(skeleton, coefficients, angles_rad)
        centres_m = averaging @ pose_vertices(patches, coefficients, bones) @ rotation.T + translation_m
        return np.concatenate(
            [
                (centres_m - targets_m) / _POINT_TOLERANCE_M,
                (rotation @ bones.rotations[joints] - turns) / _HEADING_TOLERANCE_RAD,
                ((angles_rad - skeleton.relaxed_rad) / skeleton.spread_rad)[free],
            ],
            axis=None,
        )

    # From the middle of each range: a straight limb does not know which way to bend.
    middle_rad = (skeleton.lower_rad + skeleton.upper_rad) / 2
    start = np.concatenate([np.zeros(3), targets_m.mean(axis=0), middle_rad[free]])
    unbounded = np.full(6, np.inf)
    bounds = np.append(-unbounded, skeleton.lower_rad[free]), np.append(unbounded, skeleton.upper_rad[free])
    return posture(least_squares(residuals, start, bounds=bounds, ftol=1e-4).x)

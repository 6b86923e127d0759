"""Pose and shape from 2D keypoints (DISCO's equation 1), from many rotations at once and under perspective."""

from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.losses.object_keypoints import MISPLACED, Sightings
from phosa.losses.upright import UP_SPREADS
from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.flexing import coefficient_limits, coefficient_spreads
from phosa.model.posing import cross_matrices, pose_vertices, rotation_matrices
from phosa.model.scene import Instance

_STEPS: Final = 7
_RIGID_STEPS: Final = 3  # a shape that may change at once bends to suit a wrong pose
_STRIDES: Final = 0.7, 0.5  # a fair turn in radians, and a fair shift as a share of the distance


def resected(
    usual: Instance,
    seen: Sightings,
    camera: Camera,
    rotations: Float[np.ndarray, "starts 3 3"],
    up: Float[np.ndarray, "3"] | None,
    flexes: bool,
) -> list[tuple[float, Instance]]:
    """From each rotation, by Gauss-Newton: the cost and the fit, best first. Its size and hinges stay `usual`'s."""
    shape, count, box = usual.shape, len(rotations), usual.observation.mask.box
    assert shape.keypoints
    points = shape.keypoints.points.picked(seen.indices)
    rest_m = usual.scale * pose_vertices(points, usual.coefficients, usual.bones)
    directions_m = usual.scale * points.directions_m
    limits, spreads = coefficient_limits(shape) - usual.coefficients, coefficient_spreads(shape)
    depth_m = usual.size_m * max(camera.fx / box.longer_side, 1.0)
    origins_m, changes = np.tile(depth_m * camera.rays(box.centre), (count, 1)), np.zeros((count, len(spreads)))
    damping = np.diag(np.append(np.repeat(np.multiply(_STRIDES, (1, depth_m)) ** -2, 3), spreads**-2))

    for step in range(_STEPS + 1):
        turned_m = (rest_m + np.tensordot(changes, directions_m, 1)) @ rotations.mT
        points_m = turned_m + origins_m[:, None]
        misses = (camera.project(points_m) - seen.points_px) / seen.spread_px
        squares = np.vecdot(misses, misses)
        leans = np.zeros((count, 3)) if up is None else (rotations[..., 1] - up) / UP_SPREADS
        if step == _STEPS:
            break
        depths_m = np.maximum(points_m[..., 2:], NEAR_PLANE_M)
        along = np.eye(2, 3) - (points_m[..., :2] / depths_m)[..., None] * (0, 0, 1)
        along *= (camera.focal_px / depths_m / seen.spread_px)[..., None]
        reshaping = along @ rotations[:, None] @ directions_m.transpose(1, 2, 0) * (flexes and step >= _RIGID_STEPS)
        slopes = np.concatenate([-along @ cross_matrices(turned_m), along, reshaping], axis=-1)
        weighted = (slopes * (seen.worth * MISPLACED.slope(squares))[..., None, None]).reshape(count, -1, len(damping))
        hessians = weighted.mT @ slopes.reshape(weighted.shape) + damping
        gradients = weighted.mT @ misses.reshape(count, -1, 1)
        gradients[:, 6:, 0] += changes / spreads**2
        if up is not None:
            tipping = -cross_matrices(rotations[..., 1]) / UP_SPREADS[:, None]
            hessians[:, :3, :3] += tipping.mT @ tipping
            gradients[:, :3] += tipping.mT @ leans[..., None]
        moves = -np.linalg.solve(hessians, gradients)[..., 0]
        # Far from the answer, a whole step could carry it past the camera.
        reach = np.maximum(abs(moves[:, :3]).max(axis=1), abs(moves[:, 5]) / (_STRIDES[1] * origins_m[:, 2]))
        moves /= np.maximum(reach, 1.0)[:, None]
        rotations, origins_m = rotation_matrices(moves[:, :3]) @ rotations, origins_m + moves[:, 3:6]
        changes = (changes + moves[:, 6:]).clip(*limits)

    costs = MISPLACED.cost(squares) @ seen.worth + np.vecdot(leans, leans) + ((changes / spreads) ** 2).sum(axis=1)
    return [
        (
            costs[i],
            replace(
                usual, rotation=rotations[i], translation_m=origins_m[i], coefficients=usual.coefficients + changes[i]
            ),
        )
        for i in costs.argsort()
    ]

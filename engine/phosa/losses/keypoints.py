"""The keypoint term: landmarks project onto where they were seen, and limbs point as the network guessed."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import (
    Anchors,
    Column,
    Penalty,
    Points,
    Rows,
    direction_residuals,
    log_scale_of,
    project_px,
)
from phosa.model.camera import Camera
from phosa.model.observation import LANDMARKS, Observation, left_and_right

# How far a landmark usually is from the body's own, as a share of the person's longer side.
_ERRORS: Final = np.array([0.025 if name.endswith("hip") else 0.014 for name in LANDMARKS])
# The face's five landmarks, and a hand's or foot's two, move as one and should not outvote a joint.
_CLUSTERED: Final = ("nose", "eye", "ear", "heel", "toe", "index", "pinky")
_WORTH: Final = np.array([0.4 if name.endswith(_CLUSTERED) else 1.0 for name in LANDMARKS])
_MISPLACED: Final = Penalty(power=0.5, knee=2.0)
_PLACED_WORTH: Final = 25.0
_PUSHED_ERROR_M: Final = 0.005
_PUSHED: Final = Penalty(power=1.0, knee=2.0)  # a push past the limb's reach must not wrench the whole body

_ACROSS: Final = (("hip", 0.15), ("shoulder", 0.15), ("ear", 0.3))
_ALONG: Final = (
    *(("hip", "shoulder", 0.25), ("shoulder", "elbow", 0.25), ("elbow", "wrist", 0.25)),
    *(("hip", "knee", 0.25), ("knee", "ankle", 0.3), ("heel", "toe", 0.6), ("wrist", "index", 0.6)),
    ("pinky", "index", 0.6),
)
_LIMBS: Final = (
    *((f"right_{name}", f"left_{name}", spread) for name, spread in _ACROSS),
    *((f"{side}_{start}", f"{side}_{end}", spread) for start, end, spread in _ALONG for side in ("left", "right")),
)
_STARTS, _ENDS = (np.array([LANDMARKS.index(limb[end]) for limb in _LIMBS]) for end in (0, 1))
# The landmarks in the photo say more of the other two axes than the guess does.
_SPREADS: Final = np.outer([limb[2] for limb in _LIMBS], [1.3, 1.3, 0.8])
_HIDDEN_WORTH: Final = 0.04  # the posture term knows more of a hidden limb than the network does


def reprojection_residuals(
    points_m: Points, focal_px: np.ndarray, centre_px: np.ndarray, seen_px: np.ndarray, errors_px: np.ndarray
) -> Float[np.ndarray, "*n 2"]:
    return (project_px(points_m, focal_px, centre_px) - seen_px) / errors_px


def depth_residuals(points_m: Points, hips_m: Points, log_scale: Column, wanted_m: np.ndarray) -> Column:
    return ((points_m - hips_m)[..., 2:] / np.exp(log_scale) - wanted_m) / _PUSHED_ERROR_M


def camera_from_sight(camera: Camera, observation: Observation) -> Float[np.ndarray, "3 3"]:
    """A network sees a crop as if the camera had turned to face it."""
    forward = camera.rays(observation.mask.box.centre)
    right = np.array([1.0, 0.0, -forward[0]])
    axes = np.array([right, np.cross(forward, right), forward])
    return (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T


def _pushed_rows(posed: Posed, points: Anchors) -> Rows:
    depths_m = posed.instance.holds.depths_m
    pushed = points[np.array([LANDMARKS.index(name) for name in depths_m])]
    hips = Anchors(
        posed, points.mesh, np.tile(left_and_right("hip"), (len(depths_m), 1)), np.full((len(depths_m), 2), 0.5)
    )
    inputs = pushed, hips, log_scale_of(posed, len(depths_m))
    return Rows(depth_residuals, inputs, (np.array([*depths_m.values()])[:, None],), 1.0, _PUSHED)


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        observation, camera = posed.instance.observation, posed.camera
        if (seen := observation.landmarks) is None:
            continue
        points = Anchors.at_vertices(posed, posed.rig.landmarks, np.arange(len(LANDMARKS)))
        errors_px = np.hypot(_ERRORS * observation.mask.box.longer_side, 1.0)[:, None]
        constants = camera.focal_px, camera.centre_px, seen.points_px, errors_px
        placed = np.array([name in seen.placed for name in LANDMARKS])
        weights = np.where(placed, _PLACED_WORTH, _WORTH * seen.confidence)
        yield Rows(reprojection_residuals, (points,), constants, weights, _MISPLACED)
        if posed.instance.holds.depths_m:
            yield _pushed_rows(posed, points)
        if seen.points_m is not None:
            limbs_m = (seen.points_m[_ENDS] - seen.points_m[_STARTS]) @ camera_from_sight(camera, observation).T
            expected = limbs_m / (np.linalg.norm(limbs_m, axis=1, keepdims=True) + 1e-9)
            weights = _HIDDEN_WORTH + (1 - _HIDDEN_WORTH) * np.minimum(seen.confidence[_STARTS], seen.confidence[_ENDS])
            weights *= ~(placed[_STARTS] | placed[_ENDS])  # the guess is void once the user moves the limb
            yield Rows(direction_residuals, (points[_STARTS], points[_ENDS]), (expected, _SPREADS), weights, _MISPLACED)

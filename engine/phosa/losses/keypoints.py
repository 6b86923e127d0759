"""The keypoint term: landmarks project onto where they were seen, and limbs point as the network guessed."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from jaxtyping import Bool, Float

from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rig import rig_of
from phosa.losses.rows import (
    Anchors,
    Column,
    Penalty,
    Points,
    Rows,
    log_scale_of,
    project_px,
    unit,
)
from phosa.model.camera import Camera
from phosa.model.observation import LANDMARKS, Landmarks, Observation, left_and_right
from phosa.model.shape import Shape
from phosa.model.value import kept_with_value

# How far a sure landmark usually is from the body's own, as a share of the person's longer side.
_ERRORS: Final = np.array([0.022 if name.endswith("hip") else 0.014 for name in LANDMARKS])
_ERROR_GROWTH: Final = 1.7  # the logarithm of how much larger that is with no confidence
_FAINT: Final = 0.2  # below this confidence a landmark fades out altogether
_MISPLACED: Final = Penalty(power=0.5, knee=2.0)
_PLACED_WORTH: Final = 25.0
_PUSHED_ERROR_M: Final = 0.005
_PUSHED: Final = Penalty(power=1.0, knee=2.0)  # a push past the limb's reach must not wrench the whole body

# A face, hand or foot is misplaced as one, so its tips say how it is turned and little of where it is.
_ROOTS_OF: Final = {"eye": "nose", "ear": "nose", "heel": "ankle", "toe": "ankle", "index": "wrist", "pinky": "wrist"}
_TIPS: Final = np.ravel([left_and_right(tip) for tip in _ROOTS_OF])
_ROOTS: Final = np.ravel([[0, 0] if each == "nose" else left_and_right(each) for each in _ROOTS_OF.values()])
_WORTH: Final = np.where(np.isin(np.arange(len(LANDMARKS)), _TIPS), 0.1, 1.0)
_TIP_ERROR: Final = 0.01

# For each limb: how far the network's guess errs across the line of sight, in radians, and along it, in metres.
_ACROSS: Final = (("hip", 0.2, 0.09), ("shoulder", 0.2, 0.09), ("ear", 0.4, 0.04))
_ALONG: Final = (
    *(("hip", "shoulder", 0.33, 0.1), ("shoulder", "elbow", 0.33, 0.12), ("elbow", "wrist", 0.33, 0.12)),
    *(("hip", "knee", 0.33, 0.12), ("knee", "ankle", 0.4, 0.12), ("heel", "toe", 0.8, 0.07)),
    *(("wrist", "index", 0.8, 0.04), ("pinky", "index", 0.8, 0.04)),
)
_LIMBS: Final = (
    *((f"right_{name}", f"left_{name}", *errors) for name, *errors in _ACROSS),
    *((f"{side}_{start}", f"{side}_{end}", *errors) for start, end, *errors in _ALONG for side in ("left", "right")),
)
_STARTS, _ENDS = (np.array([LANDMARKS.index(limb[end]) for limb in _LIMBS]) for end in (0, 1))
_GUESS_ERRORS: Final = np.array([(across_rad, across_rad, along_m) for *_, across_rad, along_m in _LIMBS])
_GUESSED_SIZE: Final = 0.9  # the network draws everyone about this large
_HIDDEN_WORTH: Final = 0.04  # the posture term knows more of a hidden limb than the network does


def reprojection_residuals(
    points_m: Points, focal_px: np.ndarray, centre_px: np.ndarray, seen_px: np.ndarray, errors_px: np.ndarray
) -> Float[np.ndarray, "*n 2"]:
    return (project_px(points_m, focal_px, centre_px) - seen_px) / errors_px


def offset_residuals(
    roots_m: Points, tips_m: Points, focal_px: np.ndarray, seen_px: np.ndarray, error_px: float
) -> Float[np.ndarray, "*n 2"]:
    return (project_px(tips_m, focal_px, -seen_px) - project_px(roots_m, focal_px, np.zeros(2))) / error_px


def limb_residuals(
    starts_m: Points, ends_m: Points, log_scale: Column, from_sight: np.ndarray, guess: Points, errors: Points
) -> Points:
    """Across the line of sight, of a limb's direction. Along it, of how much farther one end is than the other."""
    limbs_m = (ends_m - starts_m) @ from_sight / np.exp(log_scale)
    return (np.concatenate([unit(limbs_m)[..., :2], limbs_m[..., 2:]], axis=-1) - guess) / errors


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


def _photo_rows(
    posed: Posed, seen: Landmarks, points: Anchors, placed: Bool[np.ndarray, "landmarks"]
) -> Iterator[Rows]:
    camera, size_px = posed.camera, posed.instance.observation.mask.box.longer_side
    errors_px = np.hypot(_ERRORS * np.exp(_ERROR_GROWTH * (1 - seen.confidence) * ~placed) * size_px, 1.0)
    constants = camera.focal_px, camera.centre_px, seen.points_px, errors_px[:, None]
    weights = np.where(placed, _PLACED_WORTH, _WORTH * np.minimum(seen.confidence / _FAINT, 1.0))
    yield Rows(reprojection_residuals, (points,), constants, weights, _MISPLACED)
    offsets = camera.focal_px, seen.points_px[_TIPS] - seen.points_px[_ROOTS], np.hypot(_TIP_ERROR * size_px, 1.0)
    weights = np.minimum(seen.confidence[_TIPS], seen.confidence[_ROOTS]) * ~(placed[_TIPS] | placed[_ROOTS])
    yield Rows(offset_residuals, (points[_ROOTS], points[_TIPS]), offsets, weights, _MISPLACED)


@kept_with_value
def _guess(seen: Landmarks, body: Shape) -> Float[np.ndarray, "limbs 3"]:
    """As `limb_residuals` takes it. A limb that the network draws short is one that it is unsure of, not a flat one."""
    assert seen.points_m is not None
    limbs_m, rest_m = (each[_ENDS] - each[_STARTS] for each in (seen.points_m, rig_of(body).landmarks.vertices_m))
    lengths_m = np.maximum(np.linalg.norm(limbs_m, axis=1), _GUESSED_SIZE * np.linalg.norm(rest_m, axis=1))
    return unit(limbs_m) * np.column_stack([np.ones((len(limbs_m), 2)), _GUESSED_SIZE * lengths_m])


def _guess_rows(posed: Posed, seen: Landmarks, points: Anchors, placed: Bool[np.ndarray, "landmarks"]) -> Rows:
    confidence = np.minimum(seen.confidence[_STARTS], seen.confidence[_ENDS])
    weights = _HIDDEN_WORTH + (1 - _HIDDEN_WORTH) * confidence
    weights *= ~(placed[_STARTS] | placed[_ENDS])  # the guess is void once the user moves the limb
    inputs = points[_STARTS], points[_ENDS], log_scale_of(posed, len(_LIMBS))
    from_sight = camera_from_sight(posed.camera, posed.instance.observation)
    return Rows(
        limb_residuals, inputs, (from_sight, _guess(seen, posed.instance.shape), _GUESS_ERRORS), weights, _MISPLACED
    )


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        if (seen := posed.instance.observation.landmarks) is None:
            continue
        points = Anchors.at_vertices(posed, posed.rig.landmarks, np.arange(len(LANDMARKS)))
        placed = np.array([name in seen.placed for name in LANDMARKS])
        yield from _photo_rows(posed, seen, points, placed)
        if posed.instance.holds.depths_m:
            yield _pushed_rows(posed, points)
        if seen.points_m is not None:
            yield _guess_rows(posed, seen, points, placed)

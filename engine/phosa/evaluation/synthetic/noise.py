"""Errors as large as those of the real networks on COCO photos. docs/evaluation.md compares the two."""

from typing import Final

import numpy as np
from jaxtyping import Bool, Float
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation
from scipy.special import ndtr

from phosa.evaluation.synthetic.stances import UnnaturalError
from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Landmarks, left_and_right
from phosa.model.scene import Instance

_HANGS_FROM: Final = {
    "knee": "hip", "ankle": "knee", "heel": "ankle", "toe": "ankle", "elbow": "shoulder", "wrist": "elbow",
    "index": "wrist", "pinky": "wrist", "eye": "nose", "ear": "nose",
}  # fmt: skip
_KINDS: Final = np.array([name.split("_")[-1] for name in LANDMARKS])
_PARENTS: Final = {
    index: LANDMARKS.index("nose" if parent == "nose" else name.replace(kind, parent))
    for index, (name, kind) in enumerate(zip(LANDMARKS, _KINDS.tolist(), strict=True))
    if (parent := _HANGS_FROM.get(kind))
}
_TIPS: Final = np.isin(_KINDS, ("heel", "toe", "index", "pinky", "eye", "ear"))  # err as their parents do, nearly
_FACE: Final = np.isin(_KINDS, ("nose", "eye", "ear"))
_TRUNK: Final = np.isin(_KINDS, ("shoulder", "hip"))
_LIMBS: Final = (("elbow", "wrist", "index", "pinky"), ("knee", "ankle", "heel", "toe"))
_QUANTILES: Final = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0)
# The landmark network's confidence at those quantiles.
_SEEN_LIMB: Final = (0.05, 0.3, 0.57, 0.84, 0.955, 0.985, 1.0)
_SEEN_TRUNK: Final = (0.1, 0.62, 0.84, 0.97, 0.99, 0.995, 1.0)
_HIDDEN: Final = (0.01, 0.04, 0.12, 0.28, 0.5, 0.72, 0.95)
_SWAPPED_SHARE: Final = 0.034  # of pairs of limbs, left for right
_FLIPPED_SHARE: Final = 0.08  # of limbs, near for far
_TILT_DEG: Final = (11.0, 9.0, 0.0)  # of the whole 3D guess
_DEPTH_ERROR_M: Final = 0.118  # added by each long bone


def noisy_mask(random: Generator, cells: Bool[np.ndarray, "height width"], clothing_px: float) -> Mask:
    """Its edge wanders and is biased in or out, fine gaps close, and now and then a piece is missed or added."""
    size_px, (window,) = np.sqrt(cells.sum()), ndimage.find_objects(cells.astype(np.uint8))
    margin = int(0.15 * size_px) + 6
    rows, columns = (slice(max(each.start - margin, 0), each.stop + margin) for each in window)
    own = cells[rows, columns]
    outside_px = ndimage.distance_transform_edt(~own) - ndimage.distance_transform_edt(own)
    error_px = (0.95 + 0.011 * size_px) * np.exp(random.normal(0, 0.35))
    grid = np.indices(own.shape) / (2 + 0.2 * size_px)
    wander = ndimage.map_coordinates(random.normal(size=(16, 16)), grid, order=1, mode="grid-wrap") * 1.5
    kept = ndimage.gaussian_filter(outside_px, 1.0) < clothing_px + error_px * (wander + random.normal(0.1, 0.5))
    chance, along, radius = random.random(3)
    if chance < 0.35:
        edge = np.argwhere(abs(outside_px) <= 1)
        offsets = np.indices(own.shape) - edge[int(along * len(edge))][:, None, None]
        blot = np.hypot(*offsets) < (0.12 + 0.25 * radius) * size_px
        kept = kept | (blot & (outside_px < 0.14 * size_px)) if chance < 0.12 else kept & ~blot
    if not (mask := Mask.cropped_from(kept, Box(columns.start, rows.start, *own.shape[::-1]))):
        raise UnnaturalError
    return mask


def noisy_landmarks(
    random: Generator, person: Instance, camera: Camera, seen: Bool[np.ndarray, "landmarks"], size_px: float
) -> Landmarks:
    """`size_px` is the longer side of the person's box."""
    true_m = person.landmarks_m()
    true_px = camera.project(true_m)
    luck = ndtr(_along_limbs(random, 0.6, 1)[:, 0])
    hidden, trunk, limb = (np.interp(luck, _QUANTILES, each) for each in (_HIDDEN, _SEEN_TRUNK, _SEEN_LIMB))
    framed = ((true_px >= 0) & (true_px < (camera.width, camera.height))).all(axis=1)
    # The network is as sure of the far side of a head as of the near.
    confidence = np.select([~framed, _FACE, ~seen, _TRUNK], [0.15 * hidden, trunk, hidden, trunk], limb)
    median_px = 0.016 * size_px * np.exp(2.5 * (0.95 - confidence)) * np.where(_FACE, 0.7, 1.0)
    tails = np.exp(0.45 * _along_limbs(random, 0.6, 1))
    errors_px = _along_limbs(random, 0.5, 2) * tails * median_px[:, None] / 1.18  # a 2D normal's median length
    for tip in np.flatnonzero(_TIPS).tolist():
        errors_px[tip] = errors_px[_PARENTS[tip]] + random.normal(0, 0.008 * size_px, 2)
    points_px, points_m = true_px + errors_px, _guess_m(random, person, true_m, errors_px / camera.fx, confidence)
    order = np.arange(len(LANDMARKS))
    for kinds in _LIMBS:
        if random.random() < _SWAPPED_SHARE:
            for kind in kinds:
                order[left_and_right(kind)] = left_and_right(kind)[::-1]
    return Landmarks(points_px[order], confidence[order], points_m[order])


def _along_limbs(random: Generator, likeness: float, columns: int) -> Float[np.ndarray, "landmarks columns"]:
    """Standard normals, each correlated with its parent's."""
    draws = random.normal(size=(len(LANDMARKS), columns))
    for child, parent in _PARENTS.items():
        kept = 0.95 if _TIPS[child] else likeness
        draws[child] = kept * draws[parent] + np.sqrt(1 - kept**2) * draws[child]
    return draws


def _guess_m(
    random: Generator, person: Instance, true_m: np.ndarray, errors_rad: np.ndarray, confidence: np.ndarray
) -> Float[np.ndarray, "landmarks 3"]:
    """Across the picture it errs with the 2D points. It knows nobody's stature, and makes everyone a little small."""
    hips_m = true_m[left_and_right("hip")].mean(axis=0)
    to_sight = Rotation.align_vectors([[0, 0, 1]], [hips_m])[0]
    points_m = to_sight.apply(true_m - hips_m) / person.scale
    depths_m = Rotation.from_rotvec(random.normal(0, _TILT_DEG), degrees=True).apply(points_m)[:, 2]
    slips_m = random.normal(0, _DEPTH_ERROR_M, len(LANDMARKS)) * (1.5 - 0.6 * confidence)
    slips_m *= np.select([_TIPS, _TRUNK], [0.25, 0.5], 1.0)
    flipped = random.random(len(LANDMARKS)) < _FLIPPED_SHARE
    for child, parent in _PARENTS.items():
        slips_m[child] += slips_m[parent] - 2 * flipped[child] * (depths_m[child] - depths_m[parent])
    across_m = points_m[:, :2] + 0.7 * errors_rad * hips_m[2] / person.scale + random.normal(0, 0.015, errors_rad.shape)
    guess_m = np.column_stack([across_m, depths_m + slips_m])
    return 0.92 * (guess_m - guess_m[left_and_right("hip")].mean(axis=0))

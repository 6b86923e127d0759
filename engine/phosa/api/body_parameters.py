"""Body parameters as estimators of HMR 2.0's kind give them."""

from typing import Final

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from phosa.api.arrays import as_array, numbers, rotations
from phosa.model.errors import PhosaError
from phosa.model.smpl import BETAS, Estimate

_CROP_FOCAL: Final = 5000 / 256  # HMR 2.0's focal length, in sides of its crop
_MOST_BETA: Final = 20.0


class BodyParameters:
    """One person's parameters for SMPL, SMPL-H or SMPL-X, under the names that `smplx` gives them.

    Poses are rotation matrices or rotation vectors. The camera has x right, y down and z forward, and is either

    - full: `transl`, with the `focal_px` and `principal_px` that it is for, unless those are the scene's own; or
    - weak: `weak_camera`, a scale, an x and a y, with the `box_center_px` and `box_size_px` of the square crop.
    """

    def __init__(
        self,
        global_orient: ArrayLike,
        body_pose: ArrayLike,
        betas: ArrayLike,
        *,
        transl: ArrayLike | None = None,
        focal_px: ArrayLike | None = None,
        principal_px: ArrayLike | None = None,
        weak_camera: ArrayLike | None = None,
        box_center_px: ArrayLike | None = None,
        box_size_px: ArrayLike | None = None,
        left_hand_pose: ArrayLike | None = None,
        right_hand_pose: ArrayLike | None = None,
        jaw_pose: ArrayLike | None = None,
        leye_pose: ArrayLike | None = None,
        reye_pose: ArrayLike | None = None,
    ) -> None:
        if transl is None and weak_camera is not None and box_center_px is not None and box_size_px is not None:
            scale, x_m, y_m = numbers("weak_camera", weak_camera, 3)
            transl = x_m, y_m, 2 * _CROP_FOCAL / _positive("The scale of weak_camera", scale)
            focal_px, principal_px = _CROP_FOCAL * _positive("box_size_px", box_size_px), box_center_px
        elif transl is None or weak_camera is not None:
            raise PhosaError("Give body parameters either transl, or weak_camera with box_center_px and box_size_px.")
        if focal_px is None and principal_px is not None:
            raise PhosaError("principal_px is of the estimator's camera. Give its focal_px too.")
        optional = (
            *(("left_hand_pose", left_hand_pose, 15), ("right_hand_pose", right_hand_pose, 15)),
            *(("jaw_pose", jaw_pose, 1), ("leye_pose", leye_pose, 1), ("reye_pose", reye_pose, 1)),
        )
        poses_rad = {name: _vectors_rad(name, pose, joints) for name, pose, joints in optional if pose is not None}
        self.estimate = Estimate(
            Rotation.from_rotvec(_vectors_rad("global_orient", global_orient, 1)[0]).as_matrix(),
            {"body_pose": _vectors_rad("body_pose", body_pose, 23, 21), **poses_rad},
            _betas(betas),
            numbers("transl", transl, 3),
            None if focal_px is None else _positive("focal_px", focal_px),
            None if principal_px is None else tuple(numbers("The centre", principal_px, 2).tolist()),
        )


def _positive(what: str, value: ArrayLike) -> float:
    if (number := float(numbers(what, value))) <= 0:
        raise PhosaError(f"{what} must be positive, not {number:g}.")
    return number


def _betas(given: ArrayLike) -> np.ndarray:
    betas = numbers("betas", given, BETAS)
    if np.abs(betas).max() > _MOST_BETA:
        raise PhosaError(f"betas are standard deviations, and {np.abs(betas).max():g} is too many.")
    return betas


def _vectors_rad(what: str, given: ArrayLike, *counts: int) -> np.ndarray:
    """For one of those counts of joints."""
    array = as_array(what, given)
    for count in counts:
        if array.size == 3 * count:
            return numbers(what, array.ravel(), 3 * count).reshape(count, 3)
        if array.size == 9 * count and array.shape[-2:] == (3, 3):
            matrices = rotations(what, array, *(count,) * (count > 1))
            return Rotation.from_matrix(matrices).as_rotvec().reshape(count, 3)
    joints = " or ".join(map(str, counts))
    raise PhosaError(f"{what} must be {joints} rotation matrices or vectors, for one person, not {array.shape}.")

"""The pose whose bones point as given landmarks' do, in closed form: a start that the solver need only polish."""

from typing import Final

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from phosa.losses.rig import rig_of
from phosa.losses.rows import unit
from phosa.model.observation import LANDMARKS, left_and_right
from phosa.model.posing import rotation_matrices
from phosa.model.shape import Shape

_TRUNK: Final = [*left_and_right("hip"), *left_and_right("shoulder")]
_FACE: Final = [LANDMARKS.index("nose"), *left_and_right("ear")]
_LIMBS: Final = tuple(
    tuple(f"{side}_{name}" for name in limb)
    for limb in (("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist"))
    for side in ("left", "right")
)
_LIMB_POINTS: Final = np.array([[LANDMARKS.index(name) for name in limb] for limb in _LIMBS])
_RELAXED_PULL: Final = 0.04  # settles what the points leave open, such as the roll of a straight limb


def _alignment(
    wanted: Float[np.ndarray, "*n points 3"], own: Float[np.ndarray, "*n points 3"], usual: Float[np.ndarray, "*n 3 3"]
) -> Float[np.ndarray, "*n 3 3"]:
    """Kabsch's rotation of one set of directions onto another, drawn slightly towards `usual`."""
    u, _, vt = np.linalg.svd(unit(wanted).mT @ unit(own) + _RELAXED_PULL * usual)
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return u @ vt


def _centred(points_m: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, "n 3"]:
    return points_m - points_m.mean(axis=0)


def mimicking(
    body: Shape, points_m: Float[np.ndarray, "landmarks 3"], usual_rotation: Float[np.ndarray, "3 3"]
) -> tuple[Float[np.ndarray, "3 3"], Float[np.ndarray, "joints 3"]]:
    """The body's rotation into the points' frame, and its joints' angles, within their limits."""
    skeleton, rest_m = body.skeleton, rig_of(body).landmarks.vertices_m
    rotation = _alignment(_centred(points_m[_TRUNK]), _centred(rest_m[_TRUNK]), usual_rotation)
    own_m, angles_rad = points_m @ rotation, skeleton.relaxed_rad.copy()

    balls, hinges = ([skeleton.names.index(limb[place]) for limb in _LIMBS] for place in (0, 1))
    bones, rest = unit(np.diff(own_m[_LIMB_POINTS], axis=1)), np.diff(rest_m[_LIMB_POINTS], axis=1)
    axes = (skeleton.upper_rad - skeleton.lower_rad)[hinges].argmax(axis=1)
    ways = np.sign(skeleton.upper_rad + skeleton.lower_rad)[hinges, axes]
    angles_rad[hinges, axes] = ways * np.arccos(np.vecdot(bones[:, 0], bones[:, 1]).clip(-1, 1))
    rest[:, 1] = (rotation_matrices(angles_rad[hinges]) @ rest[:, 1, :, None])[..., 0]
    limbs = _alignment(bones, rest, rotation_matrices(angles_rad[balls]))
    head = _alignment(_centred(own_m[_FACE]), _centred(rest_m[_FACE]), np.eye(3))
    turns_rad = Rotation.from_matrix([*limbs, head]).as_rotvec()
    angles_rad[balls] = turns_rad[:-1]
    angles_rad[[skeleton.names.index("neck"), skeleton.names.index("head")]] = turns_rad[-1] / 2
    return rotation, angles_rad.clip(skeleton.lower_rad, skeleton.upper_rad)

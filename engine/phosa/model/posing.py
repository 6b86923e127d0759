"""Linear blend skinning (Loper et al. 2015), for NumPy and torch arrays alike."""

from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np
from array_api_compat import array_namespace

from phosa.model.shape import Mesh, Skeleton

Array: TypeAlias = Any  # a NumPy array or a torch tensor

_CROSS_BASIS: Final = (
    (0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0),
    (0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0),
    (0.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0),
)


class Bones(NamedTuple):
    """Each joint's posed frame, in the shape's own frame."""

    rotations: Array  # joints, 3, 3
    joints_m: Array  # joints, 3
    offsets_m: Array  # joints, 3: a rest point v that follows joint j goes to rotations[j] @ v + offsets_m[j]
    bends: Array  # joints, 3, 3: each joint's own rotation


def _like(constant: Any, array: Array) -> Array:
    # torch cannot share a read-only array's memory, and NumPy need not copy it.
    copy = None if type(constant) is type(array) else True
    return array_namespace(array).asarray(constant, dtype=array.dtype, device=array.device, copy=copy)


def cross_matrices(vectors: Array) -> Array:
    """The matrices K with K @ u = vector x u."""
    return (vectors @ _like(_CROSS_BASIS, vectors)).reshape(*vectors.shape[:-1], 3, 3)


def rotation_matrices(vectors_rad: Array) -> Array:
    """Rodrigues' formula."""
    xp = array_namespace(vectors_rad)
    # The small addend keeps the value and the gradient finite at zero.
    angle = xp.sqrt((vectors_rad**2).sum(-1) + 1e-16)[..., None, None]
    cross = cross_matrices(vectors_rad) / angle
    identity = xp.eye(3, dtype=vectors_rad.dtype, device=vectors_rad.device)
    return identity + xp.sin(angle) * cross + (1 - xp.cos(angle)) * (cross @ cross)


def _shaped(points_m: Array, directions_m: Array, coefficients: Array) -> Array:
    directions = _like(directions_m, coefficients).reshape(len(coefficients), points_m.size)
    return _like(points_m, coefficients) + (coefficients @ directions).reshape(-1, 3)


def pose_bones(skeleton: Skeleton, coefficients: Array, angles_rad: Array) -> Bones:
    xp = array_namespace(angles_rad)
    rest_m = _shaped(skeleton.joints_m, skeleton.directions_m, coefficients)
    local = rotation_matrices(angles_rad)
    rotations, joints_m = [local[0]], [rest_m[0]]
    for joint, parent in enumerate(skeleton.parents.tolist()[1:], start=1):
        joints_m.append(joints_m[parent] + rotations[parent] @ (rest_m[joint] - rest_m[parent]))
        rotations.append(rotations[parent] @ local[joint])
    turned, placed_m = xp.stack(rotations), xp.stack(joints_m)
    return Bones(turned, placed_m, placed_m - (turned @ rest_m[..., None])[..., 0], local)


def pose_vertices(mesh: Mesh, coefficients: Array, bones: Bones) -> Array:
    """The mesh's vertices, shaped and skinned, in the shape's own frame."""
    rest_m = _shaped(mesh.vertices_m, mesh.directions_m, coefficients)
    if (correctives_m := mesh.correctives_m) is not None:
        # In the single precision that they are kept in: converting millions of them would take longer than this.
        features = (bones.bends[1:] - np.eye(3)).ravel().astype(correctives_m.dtype)
        rest_m = rest_m + np.tensordot(features, correctives_m, 1)
    weights = _like(mesh.weights, coefficients)
    blended = (weights @ bones.rotations.reshape(-1, 9)).reshape(-1, 3, 3)
    return array_namespace(rest_m).einsum("vij,vj->vi", blended, rest_m) + weights @ bones.offsets_m

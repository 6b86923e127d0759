"""Linear blend skinning (Loper et al. 2015)."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.shape import Mesh, Skeleton
from phosa.model.value import kept_with_value

_CROSS_BASIS: Final = np.cross(np.eye(3)[:, None], np.eye(3)).mT.reshape(3, 9)
_IDENTITY: Final = np.eye(3)


class Bones(NamedTuple):
    """Each joint's posed frame, in the shape's own frame."""

    rotations: Float[np.ndarray, "joints 3 3"]
    joints_m: Float[np.ndarray, "joints 3"]
    offsets_m: Float[np.ndarray, "joints 3"]  # a rest point v that follows j goes to rotations[j] @ v + offsets_m[j]
    bends: Float[np.ndarray, "joints 3 3"]  # each joint's own rotation


def cross_matrices(vectors: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 3 3"]:
    """The matrices K with K @ u = vector x u."""
    return (vectors @ _CROSS_BASIS).reshape(*vectors.shape[:-1], 3, 3)


def rotation_matrices(vectors_rad: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 3 3"]:
    """Rodrigues' formula."""
    # The small addend keeps the value finite at zero.
    angle = np.sqrt(np.vecdot(vectors_rad, vectors_rad) + 1e-16)[..., None, None]
    cross = cross_matrices(vectors_rad) / angle
    return _IDENTITY + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def _shaped(points_m: np.ndarray, directions_m: np.ndarray, coefficients: np.ndarray) -> Float[np.ndarray, "points 3"]:
    return points_m + (coefficients @ directions_m.reshape(len(coefficients), points_m.size)).reshape(-1, 3)


def pose_bones(
    skeleton: Skeleton, coefficients: Float[np.ndarray, "directions"], angles_rad: Float[np.ndarray, "joints 3"]
) -> Bones:
    rest_m, bends = _shaped(skeleton.joints_m, skeleton.directions_m, coefficients), rotation_matrices(angles_rad)
    frames = np.zeros((len(bends), 4, 4))
    frames[:, :3, :3], frames[:, :3, 3], frames[:, 3, 3] = bends, rest_m, 1.0
    frames[1:, :3, 3] -= rest_m[skeleton.parents[1:]]
    for joint, parent in enumerate(skeleton.parents.tolist()[1:], start=1):
        frames[joint] = frames[parent].dot(frames[joint])
    turned, placed_m = frames[:, :3, :3].copy(), frames[:, :3, 3].copy()
    return Bones(turned, placed_m, placed_m - (turned @ rest_m[..., None])[..., 0], bends)


def pose_vertices(
    mesh: Mesh, coefficients: Float[np.ndarray, "directions"], bones: Bones
) -> Float[np.ndarray, "vertices 3"]:
    """The mesh's vertices, shaped and skinned, in the shape's own frame."""
    rest_m = _shaped(mesh.vertices_m, mesh.directions_m, coefficients)
    if (correctives_m := mesh.correctives_m) is not None:
        # In the single precision that they are kept in: converting millions of them would take longer than this.
        features = (bones.bends[1:] - _IDENTITY).ravel().astype(correctives_m.dtype)
        rest_m = rest_m + np.tensordot(features, correctives_m, 1)
    blended = (mesh.weights @ bones.rotations.reshape(-1, 9)).reshape(-1, 3, 3)
    return np.einsum("vij,vj->vi", blended, rest_m) + mesh.weights @ bones.offsets_m


def left_jacobians(vectors_rad: Float[np.ndarray, "joints 3"]) -> Float[np.ndarray, "joints 3 3"]:
    """How a change in each rotation vector turns its joint, in the parent's frame."""
    angles = np.sqrt((vectors_rad**2).sum(axis=1) + 1e-8)[:, None, None]
    cross = cross_matrices(vectors_rad) / angles
    return np.eye(3) + (1 - np.cos(angles)) / angles * cross + (1 - np.sin(angles) / angles) * cross @ cross


@kept_with_value
def descent(skeleton: Skeleton) -> Float[np.ndarray, "joints joints"]:
    """1 where the row's joint is the column's, or hangs from it."""
    descends = np.eye(len(skeleton.parents))
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        descends[joint] += descends[parent]
    return descends

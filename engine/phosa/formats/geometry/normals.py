"""Vertex normals that keep a slat's edges sharp and a tube round."""

import math

import numpy as np
from jaxtyping import Float, Int


def _unit(vectors: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, "n 3"]:
    """A face with no area has no direction, so any will do."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.tile((0.0, 1.0, 0.0), (len(vectors), 1)), where=lengths > 1e-20)


def _sums(groups: Int[np.ndarray, "n"], vectors: Float[np.ndarray, "n 3"], count: int) -> Float[np.ndarray, "count 3"]:
    return np.stack([np.bincount(groups, column, count) for column in vectors.T], axis=1)


def _area_normals(vertices: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "f 3"]) -> Float[np.ndarray, "corners 3"]:
    """Of each corner's face, as long as twice its area."""
    first, second, third = np.moveaxis(vertices.T.take(faces.T, axis=1), 1, 0)
    (ax, ay, az), (bx, by, bz) = second - first, third - first
    return np.repeat([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], 3, axis=1).T


def smooth_normals(vertices: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "f 3"]) -> Float[np.ndarray, "n 3"]:
    return _unit(_sums(faces.ravel(), _area_normals(vertices, faces), len(vertices)))


def split_at_creases(
    vertices: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "f 3"], crease_deg: float = 65.0
) -> tuple[Int[np.ndarray, "m"], Int[np.ndarray, "f 3"], Float[np.ndarray, "m 3"]]:
    """Vertices' indices, new faces and normals. A vertex is repeated where faces meet at more than `crease_deg`."""
    from scipy.sparse import csr_array  # slow to load, and the window starts without it

    corners, weighted = faces.ravel(), _area_normals(vertices, faces)
    incidence = csr_array((np.ones(len(corners)), (np.arange(len(corners)), corners)))
    corner, neighbour = (incidence @ incidence.T).nonzero()
    directions = _unit(weighted)
    gentle = np.einsum("ij,ij->i", directions[corner], directions[neighbour]) > math.cos(math.radians(crease_deg))
    normals = _unit(_sums(corner[gentle], weighted[neighbour[gentle]], len(corners)))
    # Corners of one vertex are joined again where their normals agree to 8 bits an axis.
    keys = np.ravel_multi_index((corners, *np.rint(127 * (normals + 1)).astype(int).T), (len(vertices), 256, 256, 256))
    _, kept, renumbered = np.unique(keys, return_index=True, return_inverse=True)
    return corners[kept], renumbered.reshape(-1, 3), normals[kept]

"""Finds the faces on a ray, or near a point, without looking at most of them."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree

Vector = Float[np.ndarray, "3"]

_FACES_PER_BOX: Final = 32
_SLACK: Final = 1e-9  # so that a ray along a shared edge does not slip between its two faces


class Touch(NamedTuple):
    face: int
    point_m: Vector


class Boxes:
    """Neighbouring faces share a bounding box. NumPy tests all the boxes sooner than Python could walk a tree."""

    def __init__(self, corners_m: Float[np.ndarray, "faces 3 3"]) -> None:
        self._corners_m = corners_m
        self._order = KDTree(corners_m.mean(axis=1), leafsize=_FACES_PER_BOX // 4).indices
        starts = np.arange(0, len(corners_m), _FACES_PER_BOX)
        ordered_m = corners_m[self._order].reshape(-1, 3)
        self._low_m = np.minimum.reduceat(ordered_m, 3 * starts).T.copy() - _SLACK
        self._high_m = np.maximum.reduceat(ordered_m, 3 * starts).T.copy() + _SLACK

    def cast(self, origin_m: Vector, direction: Vector, nearest: float = 0.0) -> Touch | None:
        """The first face, from either side, that lies more than `nearest` directions along the ray."""
        steps = np.where(direction == 0, 1e-30, direction)[:, None]
        one, other = (self._low_m - origin_m[:, None]) / steps, (self._high_m - origin_m[:, None]) / steps
        enters, leaves = np.minimum(one, other).max(axis=0), np.maximum(one, other).min(axis=0)
        faces = self._faces_in((enters <= leaves) & (leaves > nearest))
        # Seen along the ray, which is the first axis, a face is hit if it winds around the point (0, 0).
        axes = np.linalg.svd(direction[None])[2]
        axes[0] = direction / (direction @ direction)
        along, x, y = (axes @ (self._corners_m[faces].reshape(-1, 3) - origin_m).T).reshape(3, -1, 3)
        weights = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - y[:, [1, 2, 0]] * x[:, [2, 0, 1]]
        with np.errstate(divide="ignore", invalid="ignore"):
            weights /= weights.sum(axis=1, keepdims=True)
            reach = (weights * along).sum(axis=1)
        hits = np.flatnonzero((weights >= -_SLACK).all(axis=1) & (reach > nearest) & np.isfinite(reach))
        if not len(hits):
            return None
        first = hits[reach[hits].argmin()]
        return Touch(int(faces[first]), origin_m + reach[first] * direction)

    def near(self, point_m: Vector, radius_m: float) -> Int[np.ndarray, "_"]:
        """Every face that reaches into the ball, and some that do not."""
        gaps_m = np.clip(point_m[:, None], self._low_m, self._high_m) - point_m[:, None]
        return self._faces_in((gaps_m**2).sum(axis=0) <= radius_m**2)

    def _faces_in(self, chosen: np.ndarray) -> Int[np.ndarray, "_"]:
        slots = (_FACES_PER_BOX * np.flatnonzero(chosen)[:, None] + np.arange(_FACES_PER_BOX)).ravel()
        return self._order[slots[slots < len(self._order)]]

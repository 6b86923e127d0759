"""Which way is up, from the people and things that stand: how each leans, and where each meets the ground."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.losses.layout import USUAL_UP, Layout
from phosa.losses.posed import Posed
from phosa.model.observation import left_and_right

_ANKLES, _SHOULDERS = left_and_right("ankle"), left_and_right("shoulder")
_STANDING_M: Final = 1.15  # from ankles to shoulders, of an adult who is upright
_AGREEING_COSINE: Final = 0.75  # anything that leans farther from the photo's up says nothing of gravity
_TILT_SPREAD_RAD: Final = 0.15  # of a camera; a vote's trust is measured against this
_FOOTING_SPREAD_M: Final = 0.2  # kerbs, and errors of size


class _Vote(NamedTuple):
    up: Float[np.ndarray, "3"]
    trust: float
    footing_m: Float[np.ndarray, "3"] | None  # its lowest point, if that is on the ground


def _vote(layout: Layout, posed: Posed) -> _Vote:
    instance, category = posed.instance, layout.category(posed)
    if instance.is_person and (seen := instance.observation.landmarks):
        landmarks_m = posed.points_m(posed.rig.landmarks)
        along_m = landmarks_m[_SHOULDERS].mean(axis=0) - landmarks_m[_ANKLES].mean(axis=0)
        length_m = np.linalg.norm(along_m)
        up, trust = along_m / length_m, 0.4 * seen.confidence[_ANKLES].min() * (length_m > _STANDING_M * instance.scale)
    else:
        up, trust = instance.rotation[:, 1], 1.5 * category.upright
    points_m = posed.points_m(posed.proxy)
    footing_m = points_m[(points_m @ up).argmin()] if instance.is_person or category.grounded else None
    size = instance.observation.mask.box.longer_side / max(posed.camera.width, posed.camera.height)
    return _Vote(up, trust * min(2 * size, 1.0) * (up @ USUAL_UP > _AGREEING_COSINE), footing_m)


def estimate_up(layout: Layout) -> Float[np.ndarray, "3"]:
    votes = [vote for posed in layout.posed.values() if (vote := _vote(layout, posed)).trust]
    pull = USUAL_UP + sum(vote.trust * vote.up for vote in votes)
    stiffness = np.linalg.norm(pull) * np.diag([2.0, 1.0, 1.0])  # things lean sideways more often than cameras do
    standing = [(vote.footing_m, min(5 * vote.trust, 1.0)) for vote in votes if vote.footing_m is not None]
    if len(standing) > 1:
        # The ground's normal is the direction in which the footings spread least.
        footings_m, weights = map(np.array, zip(*standing, strict=True))
        offsets_m = footings_m - np.average(footings_m, axis=0, weights=weights)
        spreads_m = np.hypot(_FOOTING_SPREAD_M, 0.08 * np.linalg.norm(offsets_m, axis=1))
        stiffness = stiffness + (weights * (_TILT_SPREAD_RAD / spreads_m) ** 2 * offsets_m.T) @ offsets_m
    up = np.linalg.solve(stiffness, pull)
    return up / np.linalg.norm(up)

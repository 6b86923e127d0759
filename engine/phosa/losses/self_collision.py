"""The self-collision term: balls that fill the trunk and the limbs stay out of each other.

Each ball lies between landmarks, so the term poses no mesh and suits any body.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from phosa.losses.layout import Freedom, Layout
from phosa.losses.rig import rig_of
from phosa.losses.rows import Anchors, Column, Penalty, Points, Rows, log_scale_of
from phosa.model.observation import LANDMARKS
from phosa.model.shape import Shape

_DEPTH_M: Final = 0.012
_PENALTY: Final = Penalty(power=1.0, knee=3.0)
# Balls nearer than this at rest, in sums of their radii, lie beside one joint and fold into each other.
_NEIGHBOURS: Final = 1.6
_LIMBS: Final = (("shoulder", "elbow", "wrist", "index"), ("hip", "knee", "ankle", "toe"))
_ALONG_BONES: Final = (np.arange(1, 6) / 5, np.arange(1, 6) / 5, np.array([0.6]))
_UP_THE_TRUNK, _ACROSS_THE_TRUNK = np.linspace(0.05, 0.85, 6), (0.25, 0.5, 0.75)


class Balls(NamedTuple):
    shares: Float[np.ndarray, "balls landmarks"]  # each centre as a weighted sum
    first: Int[np.ndarray, "pairs"]
    second: Int[np.ndarray, "pairs"]
    apart_m: Float[np.ndarray, "pairs"]  # when the two touch


def _members() -> Iterator[list[Float[np.ndarray, "landmarks"]]]:
    """The centres of the balls of the trunk with the head, then of each limb."""
    at = dict(zip(LANDMARKS, np.eye(len(LANDMARKS)), strict=True))
    trunk = [(at["left_ear"] + at["right_ear"]) / 2]
    for up in _UP_THE_TRUNK:
        left, right = ((1 - up) * at[f"{side}_hip"] + up * at[f"{side}_shoulder"] for side in ("left", "right"))
        trunk += [(1 - across) * left + across * right for across in _ACROSS_THE_TRUNK]
    yield trunk
    for limb in _LIMBS:
        for side in ("left", "right"):
            joints = [at[f"{side}_{name}"] for name in limb]
            bones = zip(joints, joints[1:], _ALONG_BONES, strict=False)
            yield [(1 - along) * start + along * end for start, end, stops in bones for along in stops]


@lru_cache(maxsize=8)
def _balls(body: Shape) -> Balls:
    members = list(_members())
    shares, member = np.vstack(members), np.repeat(np.arange(len(members)), [len(each) for each in members])
    centres_m = shares @ rig_of(body).landmarks.vertices_m
    radii_m = np.linalg.norm(centres_m[:, None] - body.display.vertices_m, axis=-1).min(axis=1)
    apart_m = radii_m[:, None] + radii_m
    distant = np.linalg.norm(centres_m[:, None] - centres_m, axis=-1) > _NEIGHBOURS * apart_m
    first, second = np.nonzero(distant & (member[:, None] < member))
    return Balls(shares, first, second, apart_m[first, second])


def overlap_residuals(first_m: Points, second_m: Points, log_scale: Column, apart_m: np.ndarray) -> Column:
    return (apart_m - np.linalg.norm(first_m - second_m, axis=-1, keepdims=True) / np.exp(log_scale)) / _DEPTH_M


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.POSE):
        if not posed.instance.is_person:
            continue
        balls, landmarks = _balls(posed.instance.shape), posed.rig.landmarks
        centres_m = balls.shares @ posed.points_m(landmarks) / posed.instance.scale
        between_m = centres_m[balls.first] - centres_m[balls.second]
        overlapping = np.flatnonzero(np.vecdot(between_m, between_m) < balls.apart_m**2)
        if overlapping.size:
            every = np.tile(np.arange(len(LANDMARKS)), (overlapping.size, 1))
            ends = (Anchors(posed, landmarks, every, balls.shares[end[overlapping]]) for end in balls[1:3])
            inputs = *ends, log_scale_of(posed, overlapping.size)
            yield Rows(overlap_residuals, inputs, (balls.apart_m[overlapping, None],), 1.0, _PENALTY)

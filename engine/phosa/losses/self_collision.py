"""The self-collision term: balls that fill the trunk and the limbs stay out of each other."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial.distance import cdist

from phosa.losses.layout import Freedom, Layout
from phosa.losses.rig import rig_of
from phosa.losses.rows import Anchors, Column, Penalty, Points, Rows, log_scale_of
from phosa.model.observation import LANDMARKS
from phosa.model.shape import Mesh, Shape
from phosa.model.value import kept_with_value

_DEPTH_M: Final = 0.009
_PENALTY: Final = Penalty(power=1.0, knee=3.0)
_LEAST_RADIUS_M: Final = 0.035  # a hand is thin, but its fingers curl
# Balls nearer than this at rest, in sums of their radii, lie beside one joint and fold into each other.
_NEIGHBOURS: Final = 1.5
_LIMBS: Final = (("shoulder", "elbow", "wrist", "index"), ("hip", "knee", "ankle"))
_ALONG_BONES: Final = np.arange(1, 6) / 5
_UP_THE_TRUNK, _ACROSS_THE_TRUNK = np.linspace(0.05, 0.85, 6), (0.25, 0.5, 0.75)
_STRAIGHT_AHEAD: Final = (1.0, 1.0, 0.2)  # scales offsets, so that the nearest vertex is one in line along Z


class _Balls(NamedTuple):
    centres: Mesh
    first: Int[np.ndarray, "pairs"]
    second: Int[np.ndarray, "pairs"]
    apart_m: Float[np.ndarray, "pairs"]  # when the two touch


def _members(body: Shape) -> Iterator[list[Float[np.ndarray, "3"]]]:
    """Points inside the trunk with the head, then inside each limb, at rest."""
    at = dict(zip(LANDMARKS, rig_of(body).landmarks.vertices_m, strict=True))
    trunk = [(at["left_ear"] + at["right_ear"]) / 2]
    for up in _UP_THE_TRUNK:
        left, right = ((1 - up) * at[f"{side}_hip"] + up * at[f"{side}_shoulder"] for side in ("left", "right"))
        trunk += [(1 - across) * left + across * right for across in _ACROSS_THE_TRUNK]
    yield trunk
    for limb, side in product(_LIMBS, ("left", "right")):
        bones = pairwise(at[f"{side}_{name}"] for name in limb)
        yield [(1 - along) * start + along * end for start, end in bones for along in _ALONG_BONES]


@kept_with_value
def _balls(body: Shape) -> _Balls:
    """Each lies midway between the skin in front of a point and the skin behind it, and follows both."""
    members, skin = list(_members(body)), body.display
    member = np.repeat(np.arange(len(members)), [len(each) for each in members])
    offsets_m = skin.vertices_m - np.vstack(members)[:, None]
    distances_m, ahead = np.linalg.norm(offsets_m * _STRAIGHT_AHEAD, axis=-1), offsets_m[..., 2] > 0
    ends = np.column_stack([np.where(side, distances_m, np.inf).argmin(axis=1) for side in (ahead, ~ahead)])
    centres = skin.blended(ends, np.full(ends.shape, 0.5))
    radii_m = cdist(centres.vertices_m, skin.vertices_m).min(axis=1).clip(min=_LEAST_RADIUS_M)
    apart_m = radii_m[:, None] + radii_m
    distant = cdist(centres.vertices_m, centres.vertices_m) > _NEIGHBOURS * apart_m
    first, second = np.nonzero(distant & (member[:, None] < member))
    return _Balls(centres, first, second, apart_m[first, second])


def overlap_residuals(first_m: Points, second_m: Points, log_scale: Column, apart_m: np.ndarray) -> Column:
    return (apart_m - np.linalg.norm(first_m - second_m, axis=-1, keepdims=True) / np.exp(log_scale)) / _DEPTH_M


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.POSE):
        if not posed.instance.is_person:
            continue
        centres, first, second, apart_m = _balls(posed.instance.shape)
        centres_m = posed.points_m(centres) / posed.instance.scale
        overlapping = np.flatnonzero(cdist(centres_m, centres_m)[first, second] < apart_m)
        if overlapping.size:
            one, other = (Anchors.at_vertices(posed, centres, each[overlapping]) for each in (first, second))
            inputs = one, other, log_scale_of(posed, overlapping.size)
            yield Rows(overlap_residuals, inputs, (apart_m[overlapping, None],), 1.0, _PENALTY)

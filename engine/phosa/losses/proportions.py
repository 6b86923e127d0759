"""Tells a child from a distant adult by the size of the head, which grows far less than the rest of the body."""

from typing import Final

import numpy as np
from jaxtyping import Float, Int

from phosa.losses.rig import rig_of
from phosa.losses.rows import unit
from phosa.model.observation import LANDMARKS, Landmarks, Observation, left_and_right
from phosa.model.scene import Instance
from phosa.model.shape import Shape
from phosa.model.value import kept_with_value


def _spans(*pairs: tuple[str, str]) -> Int[np.ndarray, "2 spans"]:
    return np.array([[LANDMARKS.index(name) for name in pair] for pair in pairs]).T


_BONES: Final = (("shoulder", "hip"), ("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle"))
_BODY: Final = _spans(
    ("left_shoulder", "right_shoulder"),
    *((f"{side}_{start}", f"{side}_{end}") for start, end in _BONES for side in ("left", "right")),
)
_FACE: Final = _spans(("left_ear", "right_ear"), ("nose", "left_ear"), ("nose", "right_ear"))
_EARS, _SHOULDERS = left_and_right("ear"), left_and_right("shoulder")
_OVER_THE_CROWN_RAD: Final = np.linspace(-1.5, 1.5, 13)
_RADII_M: Final = np.linspace(0, 0.3, 76)
_ADULT_SKULL_M: Final = 0.13  # from between the ears to the outline, with hair
_LEAST_FACE_PX: Final = 20
_DOUBT_M: Final = 0.15  # the less of the body shows, the larger a head must look
# A head's size against the body's, and the stature that goes with it, both as multiples of an adult's. An adult who
# leans towards the camera may measure 1.3.
_HEAD_RATIOS, _STATURE_SHARES = (1.3, 1.45, 1.7), (1.0, 0.74, 0.58)
_CHILDS_BUILD: Final = 4.0  # in standard deviations, for the smallest


def _px_per_m(
    seen: Landmarks, rest_m: Float[np.ndarray, "landmarks 3"], spans: Int[np.ndarray, "2 spans"]
) -> tuple[float, float]:
    """How large an adult's spans are drawn, allowing for their slant; and how many metres of them the photo shows."""
    assert seen.points_m is not None
    drawn_px, adult_m = (np.linalg.norm(each[spans[0]] - each[spans[1]], axis=1) for each in (seen.points_px, rest_m))
    across = np.linalg.norm(unit(seen.points_m[spans[0]] - seen.points_m[spans[1]])[:, :2], axis=1)
    weights = seen.confidence[spans].min(axis=0) * across**2
    shown_m = float(weights @ (adult_m * across)) + 1e-9
    return float(weights @ drawn_px) / shown_m, shown_m


def _skull_radius_m(observation: Observation, seen: Landmarks, px_per_m: float) -> float:
    middle_px = seen.points_px[_EARS].mean(axis=0)
    up_px = middle_px - seen.points_px[_SHOULDERS].mean(axis=0)
    turns_rad = np.arctan2(up_px[1], up_px[0]) + _OVER_THE_CROWN_RAD
    rays = np.column_stack([np.cos(turns_rad), np.sin(turns_rad)])
    inside = observation.mask.contains(middle_px + px_per_m * _RADII_M[:, None, None] * rays)
    return float(np.median(inside.cumprod(axis=0).sum(axis=0)) * _RADII_M[1])


@kept_with_value
def _usual_share(observation: Observation, body: Shape) -> float:
    if (seen := observation.landmarks) is None or seen.points_m is None:
        return 1.0
    rest_m = rig_of(body).landmarks.vertices_m
    (body_px_per_m, body_m), (face_px_per_m, face_m) = (_px_per_m(seen, rest_m, spans) for spans in (_BODY, _FACE))
    if face_px_per_m * face_m < _LEAST_FACE_PX or not body_px_per_m:
        return 1.0
    # A helmet swells the outline, and a misread face its landmarks, so both must agree.
    ratio = min(face_px_per_m / body_px_per_m, _skull_radius_m(observation, seen, body_px_per_m) / _ADULT_SKULL_M)
    return float(np.interp(ratio - _DOUBT_M / body_m, _HEAD_RATIOS, _STATURE_SHARES))


def usual_share(person: Instance) -> float:
    """The stature to expect of someone with these proportions, as a share of an adult's."""
    return _usual_share(person.observation, person.shape)


@kept_with_value
def _towards_a_child(body: Shape) -> Float[np.ndarray, "directions"]:
    """The change of build that most enlarges the face against the body, one standard deviation long."""
    landmarks, growths = rig_of(body).landmarks, []
    for start, end in (_FACE, _BODY):
        spans_m = landmarks.vertices_m[start] - landmarks.vertices_m[end]
        longer_m = np.vecdot(landmarks.directions_m[:, start] - landmarks.directions_m[:, end], unit(spans_m))
        growths.append(longer_m.sum(axis=1) / np.linalg.norm(spans_m, axis=1).sum())
    return unit(growths[0] - growths[1])


def usual_build(person: Instance) -> Float[np.ndarray, "directions"]:
    youth = (1 - usual_share(person)) / (1 - _STATURE_SHARES[-1])
    return youth * _CHILDS_BUILD * _towards_a_child(person.shape)

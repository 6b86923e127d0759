"""Which way is up and where the ground is, from how people and things lean and where they stand."""

from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.losses.gravity import tilts_of
from phosa.losses.ground import ABOVE, BELOW, CAMERA_TILT_RAD, HEIGHT_SPREAD_M, UNUSUAL, USUAL_HEIGHT_M, footing
from phosa.losses.layout import USUAL_UP, Layout
from phosa.losses.rows import unit
from phosa.model.observation import left_and_right

_ANKLES, _SHOULDERS = left_and_right("ankle"), left_and_right("shoulder")
_STANDING_M: Final = 1.15  # from ankles to shoulders, of an adult who is upright
_AGREEING_COSINE: Final = 0.75  # anything that leans farther from the photo's up says nothing of gravity
# Each pair is across the photo, then into it. A lean towards the camera is the harder one to see.
_PERSON_LEAN_RAD: Final = np.array([0.15, 0.25])
_THING_LEAN_RAD: Final = np.array([0.09, 0.12])
_MOST_STARTS, _ROUNDS = 6, 8


class _Clues(NamedTuple):
    """Linear in the unknowns: two tilts away from a first guess at up, and the camera's height."""

    slopes: Float[np.ndarray, "clues 3"]
    wanted: Float[np.ndarray, "clues"]  # like the slopes, in spreads
    trust: Float[np.ndarray, "clues"]


def _leans(layout: Layout, tilts: Float[np.ndarray, "2 3"]) -> _Clues:
    """The camera's usual attitude, then each standing person's and upright thing's own."""
    leans = [(USUAL_UP, CAMERA_TILT_RAD, 1.0)]
    for posed in layout.posed.values():
        instance = posed.instance
        if instance.is_person and (seen := instance.observation.landmarks):
            landmarks_m = posed.points_m(posed.rig.landmarks)
            along_m = landmarks_m[_SHOULDERS].mean(axis=0) - landmarks_m[_ANKLES].mean(axis=0)
            if np.linalg.norm(along_m) > _STANDING_M * instance.scale:
                leans.append((unit(along_m), _PERSON_LEAN_RAD, seen.confidence[_ANKLES].min() * posed.prominence))
        elif layout.category(posed).upright:
            # A scrap of a thing was given its lean by the last guess at up.
            shown = min(instance.observation.mask.box.area / posed.box.area, 1.0)
            leans.append((instance.rotation[:, 1], _THING_LEAN_RAD, posed.prominence * shown))
    ups, spreads_rad, trust = map(np.array, zip(*leans, strict=True))
    slopes = (np.eye(2, 3) / spreads_rad[..., None]).reshape(-1, 3)
    trust = trust * (ups @ USUAL_UP > _AGREEING_COSINE)
    return _Clues(slopes, (ups @ tilts.T / spreads_rad).ravel(), trust.repeat(2))


def _footings(layout: Layout, tilts: Float[np.ndarray, "2 3"]) -> _Clues:
    rows = []
    for posed in layout.posed.values():
        if found := footing(layout, posed):
            point_m = found.point.values[0]
            # An error of size slides an instance along the camera's rays, and so off the ground.
            of_size_m = 0.0 if posed.instance.holds.fixes_size else layout.category(posed).spread * point_m @ layout.up
            clue = np.array([*tilts @ point_m, 1.0, -point_m @ layout.up]) / np.hypot(found.spread_m, of_size_m)
            rows.append((*clue, found.trust * min(0.3 + 2 * posed.prominence, 1.0)))
    table = np.reshape(rows, (-1, 5))
    return _Clues(table[:, :3], table[:, 3], table[:, 4])


def _most_agreed(others: _Clues, footings: _Clues, start_m: float) -> tuple[float, Float[np.ndarray, "3"]]:
    """The cost and the unknowns, by reweighted least squares from one height."""
    slopes, wanted, trust = map(np.concatenate, zip(others, footings, strict=True))
    is_footing, unknowns = np.arange(len(wanted)) >= len(others.wanted), np.array([0.0, 0.0, start_m])
    for _ in range(_ROUNDS):
        misses = slopes @ unknowns - wanted
        kinds = [~is_footing, misses > 0, misses <= 0]
        weights = trust * np.select(kinds, [each.slope(misses**2) for each in (UNUSUAL, ABOVE, BELOW)])
        unknowns = np.linalg.solve((weights * slopes.T) @ slopes, (weights * slopes.T) @ wanted)
    return trust @ np.select(kinds, [each.cost(misses**2) for each in (UNUSUAL, ABOVE, BELOW)]), unknowns


def levelled(layout: Layout, tilting: bool) -> Layout:
    """With the ground that most of what stands agrees on, if anything does. Up changes only if `tilting`."""
    tilts = tilting * tilts_of(layout.up)
    footings = _footings(layout, tilts)
    usual_height = _Clues(np.eye(3)[2:] / HEIGHT_SPREAD_M, np.array([USUAL_HEIGHT_M / HEIGHT_SPREAD_M]), np.ones(1))
    others = _Clues(*map(np.concatenate, zip(_leans(layout, tilts), usual_height, strict=True)))
    starts_m = (footings.wanted / footings.slopes[:, 2])[np.argsort(-footings.trust, kind="stable")[:_MOST_STARTS]]
    fits = (_most_agreed(others, footings, start_m) for start_m in (*starts_m, USUAL_HEIGHT_M))
    unknowns = min(fits, key=lambda fit: fit[0])[1]
    up = layout.up + unknowns[:2] @ tilts
    length = float(np.linalg.norm(up))
    return replace(layout, up=up / length, camera_height_m=float(unknowns[2]) / length if starts_m.size else None)

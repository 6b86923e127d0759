"""A person's share of the upright term: the shoulders over the hips and over the feet, and soles that lie level."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.gravity import up_of
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.posture import is_seated
from phosa.losses.rows import Anchors, Column, Penalty, Points, Rows, direction_residuals, unit
from phosa.model.observation import left_and_right

_SHOULDERS: Final = np.array([left_and_right("shoulder")] * 2)
_SUPPORTS: Final = np.array([left_and_right("hip"), left_and_right("ankle")])
_HALVES: Final = np.full((2, 2), 0.5)
_HEELS, _TOES = left_and_right("heel"), left_and_right("toe")
_LEAN_SPREAD, _SOLE_SPREAD = 0.24, 0.25
_SOLE_SLOPE: Final = -0.08  # the heel's landmark is a little above the toe's
_SOLE_WORTH: Final = 1.0
_SEATED_WORTH: Final = np.array([1.0, 0.3])  # a sitter's feet are out in front
# People do dive and lie down, but then their landmarks say so: the less is seen, the more the rule counts.
_ATHLETIC, _ONLY_A_BUST = Penalty(power=0.5, knee=2.0), Penalty(power=1.3, knee=2.0)
_SHOWN: Final = np.array([0.3, 0.5])  # the most doubt of a hip, and of an ankle
_UNSEEN_WORTH: Final = 3.0


def slope_residuals(heel_m: Points, toe_m: Points, up: Points) -> Column:
    return (np.vecdot(unit(toe_m - heel_m), up)[..., None] - _SOLE_SLOPE) / _SOLE_SPREAD


def balance_rows(layout: Layout, person: Posed) -> Iterator[Rows]:
    landmarks, seen = person.rig.landmarks, person.instance.observation.landmarks
    ends = tuple(Anchors(person, landmarks, each, _HALVES) for each in (_SUPPORTS, _SHOULDERS))
    unseen = 1 - seen.confidence[_SUPPORTS].max(axis=1) if seen else np.ones(2)
    weights = (0.7 + _UNSEEN_WORTH * unseen) * (_SEATED_WORTH if is_seated(person.instance) else 1.0)
    penalty = _ATHLETIC if (unseen < _SHOWN).any() else _ONLY_A_BUST
    yield Rows(direction_residuals, (*ends, up_of(layout)), (_LEAN_SPREAD,), weights, penalty)
    feet = tuple(Anchors.at_vertices(person, landmarks, each) for each in (_HEELS, _TOES))
    yield Rows(slope_residuals, (*feet, up_of(layout)), (), _SOLE_WORTH, Penalty(power=0.5))

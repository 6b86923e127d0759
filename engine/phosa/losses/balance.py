"""A person's share of the upright term: the trunk over the hips, the weight over the feet, and soles that lie flat."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.gravity import up_of
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.posture import is_seated
from phosa.losses.rows import Anchors, Penalty, Rows, direction_residuals
from phosa.model.observation import left_and_right

_SHOULDERS, _HIPS, _ANKLES = map(left_and_right, ("shoulder", "hip", "ankle"))
_SPREADS: Final = np.array([[0.2], [0.2]])
_ATHLETIC: Final = Penalty(power=0.5)  # people do dive and lie down, and then their landmarks say so


def balance_rows(layout: Layout, person: Posed) -> Iterator[Rows]:
    landmarks, seen = person.rig.landmarks, person.instance.observation.landmarks
    lower = Anchors(person, landmarks, np.array([_HIPS, _ANKLES]), np.full((2, 2), 0.5))
    upper = Anchors(person, landmarks, np.array([_SHOULDERS, _SHOULDERS]), np.full((2, 2), 0.5))
    unseen = 1 - seen.confidence[_ANKLES].mean() if seen else 1.0
    weights = (1 + unseen) * np.array([1.0, 0.3 if is_seated(person.instance) else 1.0])
    yield Rows(direction_residuals, (lower, upper, up_of(layout)), (_SPREADS,), weights, _ATHLETIC)

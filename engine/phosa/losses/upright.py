"""The upright term: the bias of the pose search, kept through the arrangement, and its like for people."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Anchors, Penalty, Rows, axis_of, direction_residuals
from phosa.model.observation import left_and_right

UP_SPREADS: Final = np.array([0.12, 0.2, 0.16])
_LEANING: Final = Penalty(power=1.0, knee=4.0)
_BODY_SPREAD: Final = 0.2
_ATHLETIC: Final = Penalty(power=0.5)  # people do dive and lie down, and then their landmarks say so
_SHOULDERS, _HIPS, _ANKLES = map(left_and_right, ("shoulder", "hip", "ankle"))


def _body_rows(layout: Layout, person: Posed) -> Iterator[Rows]:
    """The shoulders are over the hips; and over the feet, above all where the photo does not show those."""
    landmarks, seen = person.rig.landmarks, person.instance.observation.landmarks
    lower = Anchors(person, landmarks, np.array([_HIPS, _ANKLES]), np.full((2, 2), 0.5))
    upper = Anchors(person, landmarks, np.array([_SHOULDERS, _SHOULDERS]), np.full((2, 2), 0.5))
    unseen = 1 - seen.confidence[_ANKLES].mean() if seen else 1.0
    yield Rows(direction_residuals, (lower, upper), (layout.up, _BODY_SPREAD), 1 + unseen, _ATHLETIC)


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        if posed.instance.is_person:
            yield from _body_rows(layout, posed)
        elif layout.category(posed).upright:
            yield Rows(direction_residuals, axis_of(posed, 1), (layout.up, UP_SPREADS), 2.0, _LEANING)

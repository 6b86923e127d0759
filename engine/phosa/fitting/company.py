"""People whose legs are hidden, as by a table, sit if they are no taller than those who sit beside them."""

from collections.abc import Collection
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.fitting.people import with_hidden_legs_seated
from phosa.losses.ground import borne
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.posture import is_seated
from phosa.model.observation import left_and_right

_SHOULDERS, _KNEES = left_and_right("shoulder"), left_and_right("knee")
_GLIMPSED: Final = 0.15  # a landmark's confidence
_BESIDE_M: Final = 3.0
_LEVEL_M: Final = 0.25  # standing up raises the shoulders by about 0.4


def _shoulders_m(person: Posed) -> Float[np.ndarray, "3"]:
    return person.points_m(person.rig.landmarks)[_SHOULDERS].mean(axis=0)


def _shows_a_knee(person: Posed) -> bool:
    """Anyone else was seated by a guess, which should not spread."""
    seen = person.instance.observation.landmarks
    return bool(seen and seen.confidence[_KNEES].max() > _GLIMPSED)


def seated_like_their_company(layout: Layout, names: Collection[str]) -> Layout:
    """Of the named people, those whom nothing bears."""
    sitters = [layout.posed[link.person] for link in layout.links if link.pair.seats and not link.pair.astride]
    sitters = [each for each in sitters if _shows_a_knee(each)]
    for person in (layout.posed[name] for name in names if sitters and not borne(layout, layout.posed[name])):
        offsets_m = _shoulders_m(person) - np.array([_shoulders_m(each) for each in sitters])
        level = (np.linalg.norm(offsets_m, axis=1) < _BESIDE_M) & (abs(offsets_m @ layout.up) < _LEVEL_M)
        if level.any() and not is_seated(person.instance):
            layout = layout.with_posed([with_hidden_legs_seated(person) or person])
    return layout

"""Whether a fitted body is human: `stature`, `joints` and `limbs`."""

from collections.abc import Iterator
from functools import cache
from typing import Final

import numpy as np

from phosa.evaluation.exported import ExportedInstance
from phosa.evaluation.figures import Case, Figure
from phosa.evaluation.gap import winding_numbers
from phosa.library.library import Library
from phosa.model.observation import PERSON
from phosa.model.shape import Shape

_ADULT_M: Final = (1.45, 2.05)
_PLAY_DEG: Final = 1.0
_FOREARMS_AND_SHINS: Final = tuple(
    (f"{side}_{upper}", f"{side}_{lower}")
    for side in ("left", "right")
    for upper, lower in (("elbow", "wrist"), ("knee", "ankle"))
)


def body_cases(subject: str, person: ExportedInstance) -> Iterator[Case]:
    if not (person.body and person.size_m):
        return
    stature_m = person.size_m[1]
    yield Case(
        Figure.STATURE, PERSON, subject, float(_ADULT_M[0] <= stature_m <= _ADULT_M[1]), {"stature_m": stature_m}
    )
    if person.body.model == _body().name and tuple(person.body.angles_rad) == (skeleton := _body().skeleton).names:
        angles_rad = np.array(list(person.body.angles_rad.values()))
        beyond_deg = float(np.degrees(abs(angles_rad - angles_rad.clip(skeleton.lower_rad, skeleton.upper_rad)).max()))
        yield Case(Figure.JOINTS, PERSON, subject, float(beyond_deg <= _PLAY_DEG), {"beyond_deg": beyond_deg})
    ends_m = np.array([[person.keypoints_m[name] for name in limb] for limb in _FOREARMS_AND_SHINS])
    # A point inside its own limb lies within one skin. One within two is in the torso, or in another limb, as well.
    sunk = winding_numbers(person.vertices_m, person.faces, np.vstack([ends_m.mean(axis=1), ends_m[:, 1]])) > 1
    yield Case(Figure.LIMBS, PERSON, subject, float(not sunk.any()), {"sunk_points": float(sunk.sum())})


@cache
def _body() -> Shape:
    return Library().body

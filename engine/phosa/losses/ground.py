"""The ground term: whoever uses a thing that stands on the ground shares that ground."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import LINEAR, Anchors, Column, Penalty, Points, Rows
from phosa.model.shape import Mesh

FEET: Final = ("left_foot", "right_foot")
_HEIGHT_M: Final = 0.025
# A foot near the ground is drawn onto it. One on a pedal, or dangling, is beyond this penalty's reach.
_NEARLY_STANDING: Final = Penalty(power=-2.0, knee=3.0)


def height_residuals(foot_m: Points, base_m: Points, up: np.ndarray) -> Column:
    return ((foot_m - base_m) * up).sum(axis=-1, keepdims=True) / _HEIGHT_M


def _lowest(posed: Posed, mesh: Mesh, up: np.ndarray, count: int) -> Anchors:
    return Anchors.at_middle(posed, mesh, (posed.points_m(mesh) @ up).argsort()[:count])


def rows(layout: Layout) -> Iterator[Rows]:
    for person_id, object_id in dict.fromkeys(link[:2] for link in layout.free_links()):
        person, thing = layout.posed[person_id], layout.posed[object_id]
        if layout.category(thing).grounded:
            base = _lowest(thing, thing.proxy, layout.up, count=1)
            for foot in (each for each in FEET if each in person.rig.parts):
                sole = _lowest(person, person.rig.part_points[foot], layout.up, count=4)
                above = (sole.values - base.values)[0] @ layout.up > 0
                yield Rows(height_residuals, (sole, base), (layout.up,), 1.0, _NEARLY_STANDING if above else LINEAR)

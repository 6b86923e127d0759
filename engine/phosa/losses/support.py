"""Which loose things the photo shows standing on furniture."""

from typing import Final

import numpy as np

from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.rig import Rig
from phosa.losses.rows import Anchors
from phosa.model.shape import Mesh
from phosa.model.value import kept_with_value

_MOST_RELIEF_M, _LEAST_WIDTH_M = 0.12, 0.3  # of a part that things can stand on
_DOUBT_OF_DEPTH: Final = 1.7  # a factor


@kept_with_value
def _shelf(rig: Rig) -> Mesh | None:
    """The largest painted part that is level, such as a table's top or a bench's seat."""
    sizes_m = {part: np.ptp(part.vertices_m, axis=0) for part in rig.part_points.values()}
    level = (part for part, (x, y, z) in sizes_m.items() if y < _MOST_RELIEF_M and min(x, z) > _LEAST_WIDTH_M)
    return max(level, key=lambda part: sizes_m[part][::2].prod(), default=None)


def _within_reach(thing: Posed, other: Posed) -> bool:
    """A ball in the air may have a distant bench just below it in the photo."""
    nearest_m, farthest_m = other.bounds[:, 2]
    return nearest_m / _DOUBT_OF_DEPTH < thing.instance.translation_m[2] < farthest_m * _DOUBT_OF_DEPTH


def support_of(layout: Layout, thing: Posed) -> Anchors | None:
    """The middle of the level part of whatever piece of furniture shows right beneath a loose thing."""
    if thing.instance.is_person or layout.category(thing).grounded:
        return None
    for seen in layout.evidence.beneath(thing.instance.observation):
        other = layout.posed.get(seen.id)
        furniture = other and not other.instance.is_person and layout.category(other).grounded
        if other and furniture and _within_reach(thing, other) and (shelf := _shelf(other.rig)):
            return Anchors.at_middle(other, shelf)
    return None

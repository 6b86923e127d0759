"""Which instances fit badly, and why."""

import math
from collections.abc import Mapping
from typing import Final, NamedTuple

from phosa.model.category import Category
from phosa.model.scene import Instance, Scene
from phosa_gui.wording import contact_ends

_LEAST_OVERLAP: Final = 0.65
_LEAST_OVERLAP_OF_PERSON: Final = 0.5  # the body has no clothes, hair or bag
_MOST_SPREADS: Final = 3.5
_SMALL_CHILD_M: Final = 0.9
_DEEPEST_M: Final = 0.08
WIDEST_GAP_M: Final = 0.06
DOUBTFUL: Final = 0.5  # a confidence under this


class Flag(NamedTuple):
    brief: str  # for a row of the tree
    reason: str


def flags(instance: Instance, scene: Scene, categories: Mapping[str, Category]) -> list[Flag]:
    """Each sign of a bad fit. There are none while the fit still has work to do on it."""
    name, found = instance.id, []
    if name in scene.todo:
        return []
    overlap = scene.overlaps.get(name, 1.0)
    if overlap < (_LEAST_OVERLAP_OF_PERSON if instance.is_person else _LEAST_OVERLAP):
        found.append(Flag("misfit", f"Matches only {overlap:.0%} of its mask"))
    if (category := categories.get(instance.category)) and not instance.holds.size:
        spreads = math.log(instance.scale) / category.spread
        too_small = instance.size_m < _SMALL_CHILD_M if instance.is_person else spreads < -_MOST_SPREADS
        if too_small or spreads > _MOST_SPREADS:
            size = "small" if too_small else "large"
            found.append(Flag(size, f"Unusually {size}, at {instance.size_m:.2f} m"))
    for first, second, depth_m in ((each.first, each.second, each.depth_m) for each in scene.collisions):
        if name in (first, second) and depth_m > _DEEPEST_M:
            found.append(Flag("collides", f"Sinks {100 * depth_m:.0f} cm into {second if name == first else first}"))
    for each in scene.contacts:
        if name in (each.person, each.object) and each.gap_m > WIDEST_GAP_M:
            body_part, part = contact_ends(each, scene)
            found.append(Flag("gap", f"{body_part.capitalize()} is {100 * each.gap_m:.0f} cm from the {part}"))
    if (confidence := scene.confidences.get(name, 1.0)) < DOUBTFUL:
        found.append(Flag("doubtful", f"The fit is only {confidence:.0%} confident of it"))
    return found

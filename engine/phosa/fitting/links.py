"""Who uses what: which parts of which people are taken to meet an object."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rig import WHOLE_SURFACE
from phosa.model.category import PartPair
from phosa.model.mask import Box

# Parts that meet lie this close in the photo, given how well each is placed.
_NEAR_M: Final = 0.14
# If a meeting needs one of the two to be this many times nearer than its size suggests, they only overlap.
DEPTH_RATIO: Final = 1.7


def neighbours(layout: Layout, thing: Posed) -> list[Posed]:
    """The people close enough to an object in the photo to be using it."""
    box = thing.instance.observation.mask.box
    near = box.grown(0.5 * box.longer_side)
    return [each for each in layout.posed.values() if each.instance.is_person and each.box.intersection(near).area]


def pairs_of(layout: Layout, thing: Posed) -> list[PartPair]:
    """The category's pairs that this exemplar has a part for."""
    return [pair for pair in layout.category(thing).pairs if pair.part in thing.rig.parts]


def offset_from(person: Posed, thing: Posed, pair: PartPair) -> Float[np.ndarray, "2"]:
    """Between the two parts, where the photo shows them closest: the gap across it, and the log of their depths' ratio.

    The gap is in metres at the person's depth.
    """
    body_m, part_m = person.part_m(pair.body_part).mean(axis=0), thing.part_m(pair.part)
    depths_m = np.maximum(part_m[:, 2], 1e-3)
    ratios = max(body_m[2], 1e-3) / depths_m
    gaps_m = np.linalg.norm(part_m * ratios[:, None] - body_m, axis=1)
    near = gaps_m <= gaps_m.min() + _NEAR_M / 2
    return np.array([gaps_m.min(), np.log(ratios[near]).mean()])


def seen_together(layout: Layout, thing: Posed) -> Iterator[tuple[Link, float, float]]:
    """Each link that the photo allows, with its `offset_from`."""
    for person in neighbours(layout, thing):
        for pair in pairs_of(layout, thing):
            gap_m, log_ratio = offset_from(person, thing, pair)
            if gap_m < _NEAR_M and abs(log_ratio) < np.log(DEPTH_RATIO):
                yield Link(person.id, thing.id, pair), gap_m / _NEAR_M, log_ratio


def _boxes_meet(person: Posed, thing: Posed, pair: PartPair, growth: float, depth_m: float) -> bool:
    parts_m = person.part_m(pair.body_part), thing.part_m(pair.part)
    boxes = []
    for points_m in parts_m:
        x, y, width, height = Box.around(person.camera.project(points_m))
        boxes.append(Box(x - growth * width / 2, y - growth * height / 2, (1 + growth) * width, (1 + growth) * height))
    return boxes[0].intersection(boxes[1]).area > 0 and abs(parts_m[0][:, 2].mean() - parts_m[1][:, 2].mean()) < depth_m


def overlapping_boxes(layout: Layout, thing: Posed) -> Iterator[Link]:
    """The paper's rule (its Table 3): grown boxes overlap, of whole instances and then of parts."""
    reach, whole = layout.category(thing).reach, PartPair(WHOLE_SURFACE, WHOLE_SURFACE)
    for person in neighbours(layout, thing):
        if _boxes_meet(person, thing, whole, reach.coarse, reach.depth_m):
            yield Link(person.id, thing.id, whole)
            for pair in pairs_of(layout, thing):
                if _boxes_meet(person, thing, pair, reach.fine, reach.depth_m):
                    yield Link(person.id, thing.id, pair)

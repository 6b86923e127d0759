"""Who uses what: which parts of which people are taken to meet an object."""

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np

from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rig import WHOLE_SURFACE, Rig
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.category import PartPair
from phosa.model.mask import Box

# Parts that meet lie this close in the photo, given how well each is placed; farther, if the body's is hidden.
_NEAR_M, _NEAR_HIDDEN_M = 0.16, 0.35
# If a meeting needs one of the two to be this many times nearer than its size suggests, they only overlap.
DEPTH_RATIO: Final = 1.8
# What a meeting is worth in the solver's units, since people mostly use what they overlap; less if it is hidden.
_WORTH, _WORTH_HIDDEN = 10.0, 4.0


class Sighting(NamedTuple):
    """A link that the photo allows."""

    link: Link
    gap: float  # across the photo, from 0 to 1 at the most allowed
    log_ratio: float  # of the body part's depth to the object part's


def _between(hidden: float, seen: float, person: Posed, body_part: str) -> float:
    return hidden + (seen - hidden) * float(person.confidence(person.rig.part_points[body_part]).mean())


def near_m(person: Posed, body_part: str) -> float:
    return _between(_NEAR_HIDDEN_M, _NEAR_M, person, body_part)


def worth(layout: Layout, link: Link) -> float:
    # Someone whose seat is over a saddle is far surer to be on it than a hand near a grip is to hold it.
    bears_weight = link.pair.facing_spread_deg is not None
    return (1 + bears_weight) * _between(_WORTH_HIDDEN, _WORTH, layout.posed[link.person], link.pair.body_part)


def neighbours(layout: Layout, thing: Posed) -> list[Posed]:
    """The people close enough to an object in the photo to be using it."""
    box = thing.instance.observation.mask.box
    near = box.grown(0.3 * box.longer_side)
    return [each for each in layout.posed.values() if each.instance.is_person and each.box.intersection(near).area]


def possible_links(layout: Layout, thing: Posed, rig: Rig) -> list[Link]:
    """Each of the category's pairs that an exemplar has a part for, with each neighbour."""
    pairs = [pair for pair in layout.category(thing).pairs if pair.part in rig.parts]
    return [Link(person.id, thing.id, pair) for person in neighbours(layout, thing) for pair in pairs]


def sightings(layout: Layout, thing: Posed) -> Iterator[Sighting]:
    for link in possible_links(layout, thing, thing.rig):
        person = layout.posed[link.person]
        body_m, part_m = person.part_m(link.pair.body_part).mean(axis=0), thing.part_m(link.pair.part)
        ratios = max(body_m[2], NEAR_PLANE_M) / np.maximum(part_m[:, 2], NEAR_PLANE_M)
        gaps = np.linalg.norm(part_m * ratios[:, None] - body_m, axis=1) / near_m(person, link.pair.body_part)
        log_ratio = np.log(ratios[gaps <= gaps.min() + 0.5]).mean()
        if gaps.min() < 1 and abs(log_ratio) < np.log(DEPTH_RATIO):
            yield Sighting(link, gaps.min(), log_ratio)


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
            for pair in layout.category(thing).pairs:
                if pair.part in thing.rig.parts and _boxes_meet(person, thing, pair, reach.fine, reach.depth_m):
                    yield Link(person.id, thing.id, pair)

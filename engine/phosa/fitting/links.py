"""Who uses what: which parts of which people are taken to meet an object."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Final

import numpy as np

from phosa.fitting.people import with_hidden_legs_seated
from phosa.losses.interaction import between_surfaces, meeting_points
from phosa.losses.layout import Freedom, Layout, Link
from phosa.losses.object_keypoints import sureness
from phosa.losses.posed import Posed
from phosa.losses.posture import is_seated
from phosa.losses.rig import Rig
from phosa.model.category import ANY_WAY, WHOLE_SURFACE, Category, PartPair
from phosa.model.corrections import Pin
from phosa.model.mask import Box
from phosa.model.scene import Contact

# Parts that meet lie this close in the photo, given how well each is placed; farther, if the body's is hidden.
_NEAR_M, _NEAR_HIDDEN_M = 0.16, 0.35
# What a meeting is worth in the solver's units, since people mostly use what they overlap; less if it is hidden.
_WORTH, _WORTH_HIDDEN = 10.0, 5.0
_SEATED_WORTH: Final = 8.0  # more, for someone whose bent legs say that they sit on something
_STANDING_WORTH: Final = 20.0  # at most, of a seat to someone whose legs show and are not bent
_SUNK_M: Final = 0.2, 0.6
_GLIMPSED: Final = 0.4  # a body part's confidence

_PIN_WORTH: Final = 50.0
_WIDEST_GAP_M: Final = 0.1
_ANY_TOUCH: Final = (
    *(PartPair(WHOLE_SURFACE, body_part) for body_part in ("left_palm", "right_palm", "left_foot", "right_foot")),
    PartPair(WHOLE_SURFACE, "seat", worth=2.0),
)


def _between(hidden: float, seen: float, person: Posed, body_part: str) -> float:
    return hidden + (seen - hidden) * float(person.confidence(person.rig.part_points[body_part]).mean())


def near_m(person: Posed, body_part: str) -> float:
    return _between(_NEAR_HIDDEN_M, _NEAR_M, person, body_part)


def _sunk(layout: Layout, link: Link) -> float:
    """From 0 to 3. Hidden legs are drawn straight; if they then go through the seat's floor, they must be bent."""
    person, thing = layout.posed[link.person], layout.posed[link.object]
    base_m, soles_m = ((each.points_m(each.proxy) @ layout.up).min() for each in (thing, person))
    return sureness(thing.instance.observation) * float(np.interp(base_m - soles_m, _SUNK_M, (0, 3)))


def worth(layout: Layout, link: Link) -> float:
    if link.pin:
        return _PIN_WORTH
    person = layout.posed[link.person]
    usual = link.pair.worth * _between(_WORTH_HIDDEN, _WORTH, person, link.pair.body_part)
    if not link.pair.seats:
        return usual
    if is_seated(person.instance):
        return usual + _SEATED_WORTH
    if with_hidden_legs_seated(person):
        return usual + _SEATED_WORTH * _sunk(layout, link)
    return usual if link.pair.astride else min(usual, _STANDING_WORTH)


def neighbours(layout: Layout, thing: Posed) -> list[Posed]:
    """The people close enough to an object in the photo to be using it."""
    box = thing.instance.observation.mask.box
    near = box.grown(0.3 * box.longer_side)
    return [each for each in layout.posed.values() if each.instance.is_person and each.box.intersection(near).area]


def _pairs(category: Category, rig: Rig) -> list[PartPair]:
    """Those that the exemplar has parts for. Until it has any, its whole surface stands for each."""
    ways = [way for way in category.ways if way != ANY_WAY] or [ANY_WAY]
    pairs = [replace(pair, way=way) for way in ways for pair in category.pairs if pair.way in (way, ANY_WAY)]
    if any(pair.part in rig.parts.keys() - {WHOLE_SURFACE} for pair in pairs):
        return [pair for pair in pairs if pair.part in rig.parts]
    unpainted = {(each.way, each.body_part): replace(each, part=WHOLE_SURFACE) for each in pairs or _ANY_TOUCH}
    return list(unpainted.values())


def _shows(layout: Layout, person: Posed, thing: Posed, pair: PartPair) -> bool:
    """A hidden limb could reach anything. That is no ground for a rare use of a thing that stands by itself."""
    category = layout.category(thing)
    usual = not category.grounded or any(each.worth >= 1 and each.way == pair.way for each in category.pairs)
    return usual or pair.way == ANY_WAY or _between(0, 1, person, pair.body_part) > _GLIMPSED


def possible_links(layout: Layout, thing: Posed, rig: Rig) -> list[Link]:
    """Each of the category's pairs that an exemplar has a part for, with each neighbour."""
    # A body part that the user has pinned is spoken for, and the pin may say how the object is used.
    pins = [link for link in layout.links if link.pin]
    pinned = {(link.person, link.pair.body_part) for link in pins}
    sitting = {link.person for link in layout.links if link.pair.seats and link.object != thing.id}
    ways = {link.person: link.pair.way for link in pins if link.object == thing.id and link.pair.way != ANY_WAY}
    return [
        Link(person.id, thing.id, pair)
        for person in neighbours(layout, thing)
        for pair in _pairs(layout.category(thing), rig)
        if pair.body_part in person.rig.parts
        and pair.way == ways.get(person.id, pair.way)
        and _shows(layout, person, thing, pair)
        and (person.id, pair.body_part, thing.id) not in layout.refusals
        and (person.id, pair.body_part) not in pinned
        and not (pair.seats and not pair.astride and person.id in sitting)
    ]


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
            own = [link for link in possible_links(layout, thing, thing.rig) if link.person == person.id]
            for link in own:  # the paper knows one way to use each thing
                if link.pair.way == own[0].pair.way and _boxes_meet(
                    person, thing, link.pair, reach.fine, reach.depth_m
                ):
                    yield link


def supported(links: Collection[Link]) -> tuple[Link, ...]:
    """Without those whose pair needs another that is missing, as a back on a backrest needs a seat."""
    present = {(link.person, link.object, link.pair.body_part) for link in links}
    return tuple(each for each in links if not each.pair.only_with or (*each[:2], each.pair.only_with) in present)


def link_cost(layout: Layout, link: Link) -> float:
    """Of the gap between its two parts."""
    return layout.recipe.weights.get("interaction", 1.0) * sum(each.cost for each in between_surfaces(layout, link))


def _closed(layout: Layout, link: Link) -> bool:
    on_body, on_object = meeting_points(layout, link)
    near = np.linalg.norm(on_body.values - on_object.values) < _WIDEST_GAP_M
    return bool(near and link_cost(layout, link) < worth(layout, link))


def reviewed(layout: Layout, names: Collection[str]) -> Layout:
    """Once the named instances have moved: the paper asks its rule again, and we drop the links that did not close."""
    if layout.recipe.contact == "surfaces":
        kept = [link for link in layout.links if link.pin or link.object not in names or _closed(layout, link)]
        return replace(layout, links=supported(kept))
    for thing in layout.things():
        if thing.id in names and "interaction" in layout.recipe.weights:
            layout = replace(layout, links=(*layout.unlinked(thing.id).links, *overlapping_boxes(layout, thing)))
    return layout


def recalled_links(layout: Layout, contacts: Iterable[Contact]) -> tuple[Link, ...]:
    """The links behind the contacts that an earlier fit assumed."""
    assumed = {(each.person, each.object, each.body_part, each.part, each.way) for each in contacts if not each.pin}
    return tuple(
        Link(person, thing.id, pair)
        for person in layout.posed
        for thing in layout.things()
        for pair in _pairs(layout.category(thing), thing.rig)
        if (person, thing.id, pair.body_part, pair.part, pair.way) in assumed and "interaction" in layout.recipe.weights
    )


def _pinned_pair(category: Category, part: str, body_part: str) -> PartPair:
    """Whoever is pinned to a saddle by their seat rides. A hand on a handlebar may as well push, so it says no more."""
    matching = [each for each in category.pairs if (each.part, each.body_part) == (part, body_part)]
    telling = (each for each in matching if each.bears or len(matching) == 1)
    return next(telling, PartPair(part, body_part))


def with_pins(layout: Layout, pins: Iterable[Pin]) -> Layout:
    """With a link for each pin whose two ends are fitted, in place of any assumed one for the same body part."""
    pinned = []
    for pin in pins:
        if (person := layout.posed.get(pin.person)) and (thing := layout.posed.get(pin.object)):
            part, body_part = thing.rig.part_at(pin.object_point_m), person.rig.part_at(pin.body_point_m)
            pinned.append(Link(pin.person, pin.object, _pinned_pair(layout.category(thing), part, body_part), pin))
    taken = {(link.person, link.pair.body_part) for link in pinned}
    assumed = (link for link in layout.links if not link.pin and (link.person, link.pair.body_part) not in taken)
    return replace(layout, links=(*assumed, *pinned))


def freedoms(layout: Layout, things: Iterable[Posed], links: Iterable[Link]) -> dict[str, Freedom]:
    """Of objects and their users. Someone whom the user has placed keeps their pose as well."""
    users = (layout.posed[link.person].instance for link in links)
    return {thing.id: layout.object_freedom for thing in things} | {
        user.id: Freedom.POSE if layout.recipe.limbs_move and not user.holds.place else Freedom.SIZE for user in users
    }

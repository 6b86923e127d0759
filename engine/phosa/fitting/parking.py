"""Moves unused things out of one another, as the cars of a row need, and away from people who do not touch them."""

from dataclasses import replace
from typing import Final

from phosa.fitting.links import neighbours
from phosa.fitting.objects import PoseSearch
from phosa.fitting.resting import cleared
from phosa.fitting.solver import State
from phosa.kernels.probes import closest
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.support import support_of
from phosa.model.recipe import Recipe

_DEEP: Final = 300.0  # of the collision term. Steps would sooner crush two such things than part them.
_MOST_TRIED: Final = 8
_CLEARANCE_M: Final = 0.05
_GROWTHS: Final = (0.98, 1.02), (0.95, 1.05)  # no more: one that is deeper in someone is likelier a use that was missed


def parted(layout: Layout, name: str, search: PoseSearch | None) -> Layout:
    """A thing that is deep in another takes the pose and the distance that suit the rest of the scene best."""
    if "collision" not in layout.recipe.weights or any(link.object == name for link in layout.links):
        return layout
    thing, freed = layout.posed[name], replace(layout, freedom={name: layout.object_freedom})
    things = {each.id: each for each in layout.things()}
    if State(replace(freed, posed=things, links=(), recipe=Recipe({"collision": 1.0}))).cost < _DEEP:
        return layout
    others = (Posed(each, thing.camera) for each, _ in (search.candidates[:_MOST_TRIED] if search else ()))
    slid = (cleared(layout.with_posed([each]), each) for each in (thing, *others))
    return layout.with_posed([min(slid, key=lambda each: State(freed.with_posed([each])).cost)])


def _grazes(thing: Posed, person: Posed) -> bool:
    points_m, body_m = thing.points_m(thing.rig.surface_samples), person.points_m(person.proxy)
    beside = (points_m > body_m.min(axis=0) - _CLEARANCE_M) & (points_m < body_m.max(axis=0) + _CLEARANCE_M)
    return bool((closest(points_m[beside.all(axis=1)], body_m, person.proxy.faces).distances_m < _CLEARANCE_M).any())


def clear_of_people(layout: Layout, thing: Posed) -> Layout:
    """An unused thing slid along the camera's rays until it touches nobody. Collision stops at the skin."""
    used = any(link.object == thing.id for link in layout.links)
    if used or thing.instance.holds.fixes_size or support_of(layout, thing):
        return layout
    people = neighbours(layout, thing)
    if not any(_grazes(thing, each) for each in people):
        return layout
    for growths in _GROWTHS:
        slid = (Posed(thing.instance.grown(each), thing.camera) for each in growths)
        if clear := [layout.with_posed([one]) for one in slid if not any(_grazes(one, each) for each in people)]:
            return min(clear, key=lambda each: State(replace(each, freedom={thing.id: Freedom.SIZE})).cost)
    return layout

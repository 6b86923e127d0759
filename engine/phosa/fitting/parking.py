"""Unused things that were each fitted alone may stand in one another, as the cars of a row do."""

from dataclasses import replace
from typing import Final

from phosa.fitting.objects import PoseSearch
from phosa.fitting.resting import cleared
from phosa.fitting.solver import State
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.model.recipe import Recipe

_DEEP: Final = 300.0  # of the collision term. Steps would sooner crush two such things than part them.
_MOST_TRIED: Final = 8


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

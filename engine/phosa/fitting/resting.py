"""Where an object is if nobody uses it: out of everyone's way, and on the ground if it can be."""

from dataclasses import replace
from typing import Final

import numpy as np

from phosa.fitting.links import neighbours
from phosa.fitting.objects import PoseSearch
from phosa.fitting.sketches import COST_PER_MISMATCH, Sketch, alike
from phosa.fitting.solver import State
from phosa.losses.ground import footing, on_the_ground
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed

_OFF_GROUND: Final = 6.0  # the price of being anywhere else
_CLEAR_FOOTING_M: Final = 0.2
_IN_THE_WAY: Final = 3.0
_CLEARING_GROWTHS: Final = (0.75, 0.85, 0.93, 1.08, 1.18, 1.33)


def with_local_ground(layout: Layout, thing: Posed) -> Layout:
    """With the ground that the main person beside an object stands on, if the photo shows their feet."""
    people = sorted(neighbours(layout, thing), key=lambda each: -each.prominence)
    found = next(filter(None, (footing(layout, each) for each in people)), None)
    if "ground" not in layout.recipe.weights or found is None or found.spread_m > _CLEAR_FOOTING_M:
        return layout
    return replace(layout, camera_height_m=-float(found.point.values[0] @ layout.up))


def off_the_ground(layout: Layout, thing: Posed) -> float:
    """What speaks against the object's resting there. Half the most, where no ground is known."""
    costs = [each.cost for each in on_the_ground(layout, thing)]
    return min(sum(costs), _OFF_GROUND) if costs else _OFF_GROUND / 2


def cleared(layout: Layout, thing: Posed) -> Posed:
    """An unused object slid along the camera's rays to where it is least in the way. Steps would not pass a person."""
    weights = {name: each for name, each in layout.recipe.weights.items() if name in ("scale", "depth", "collision")}
    layout = replace(layout, freedom={thing.id: Freedom.SIZE}, recipe=replace(layout.recipe, weights=weights))
    here = State(layout)
    if here.cost < _IN_THE_WAY or thing.instance.holds.fixes_size:
        return thing
    slid = (State(layout.with_posed([Posed(thing.instance.grown(each), thing.camera)])) for each in _CLEARING_GROWTHS)
    return min(here, *slid, key=lambda state: state.cost).layout.posed[thing.id]


def at_rest(layout: Layout, thing: Posed, search: PoseSearch | None) -> list[Sketch]:
    """The object unused: as it is, and as the candidate that best rests on the ground, if that is another."""
    as_it_is, category = Sketch(thing, (), 0.0), layout.category(thing)
    if not search or layout.camera_height_m is None or thing.instance.holds.fixes_size:
        return [as_it_is]
    resting = []
    for instance, mismatch in search.candidates:
        found = footing(layout, Posed(instance, thing.camera))
        growth = -layout.camera_height_m / (found.point.values[0] @ layout.up) if found else 0.0
        if growth > 0:
            posed, of_size = Posed(instance.grown(growth), thing.camera), (np.log(growth) / category.spread) ** 2
            if (cost := off_the_ground(layout, posed) + of_size / 2) < _OFF_GROUND:
                resting.append(Sketch(posed, (), COST_PER_MISMATCH * mismatch + cost))
    best = sorted(resting, key=lambda each: each.promise)[:1]
    return [as_it_is, *(each for each in best if not alike(each, as_it_is))]

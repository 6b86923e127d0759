"""One sketch of an object's pose and use, solved with its users far enough to be compared with others."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np

from phosa.fitting.links import freedoms, link_cost, neighbours, supported, worth
from phosa.fitting.people import seated_on, with_hidden_legs_seated
from phosa.fitting.resting import cleared, off_the_ground
from phosa.fitting.sketches import Sketch
from phosa.fitting.solver import State, solve
from phosa.losses.layout import Freedom, Layout, Link
from phosa.losses.posed import Posed
from phosa.model.recipe import Recipe

_HOPELESS, _STRAINED = 2.0, 0.9  # a link's cost over its worth, after the approach and before the final
_USUAL_MISFIT: Final = 16.0  # the silhouette term of an object that its exemplar suits


class _Leg(NamedTuple):
    steps: int
    collision: float  # a share of its weight


# Parts must be free to pass through each other on the way to their places, and are then eased apart.
_APPROACH, _APPROACH_TO_PINS, _HEAT, _FINAL = _Leg(3, 0.0), _Leg(12, 0.0), _Leg(3, 0.07), _Leg(10, 0.35)


def _apart_from_ground(state: State) -> float:
    return state.cost - state.losses.get("ground", 0.0)


def _bear(links: Iterable[Link]) -> bool:
    return any(link.pair.bears for link in links)


def _misfit(state: State, thing: Posed) -> float:
    own = (each.cost for each in state.rows.get("silhouette", ()) if each.inputs[0].owner is thing)
    return state.layout.recipe.weights.get("silhouette", 0.0) * sum(own)


def outline_doubt(layout: Layout, thing: Posed) -> float:
    """No exemplar matches some objects. Their outlines then miss in every pose, and this share of it means nothing."""
    outline = replace(layout, freedom={thing.id: Freedom.PLACE}, recipe=Recipe({"silhouette": 1.0}))
    return 1 - np.sqrt(_USUAL_MISFIT / max(_misfit(State(outline), thing), _USUAL_MISFIT))


def _seated(layout: Layout, thing: Posed) -> Layout:
    """Hidden legs would not bend by steps. Someone pinned to a seat starts afresh, free of any wrong guess."""
    for link in (each for each in layout.links if each.pair.seats and each.object == thing.id):
        person = layout.posed[link.person]
        layout = layout.with_posed(
            [seated_on(person, thing) if link.pin else with_hidden_legs_seated(person) or person]
        )
    return layout


class Trial:
    """Starts with a few steps, and may be finished. Only the object and its users move."""

    def __init__(self, layout: Layout, sketch: Sketch, doubt: float) -> None:
        thing, self._whole, self._id, self._doubt = sketch.thing, layout, sketch.thing.id, doubt
        self.sketch, self.assumed = sketch, tuple(link for link in sketch.links if not link.pin)
        links = (*self.assumed, *(link for link in layout.links if link.object == thing.id))
        freedom = freedoms(layout, [thing], links)
        users = {name: each for name, each in freedom.items() if name != thing.id}
        # A rider who reaches for a bottle stays on the saddle.
        earlier = tuple(link for link in layout.links if link.person in users and link.object != thing.id)
        present = (*(each.id for each in neighbours(layout, thing)), *users, *(link.object for link in earlier))
        posed = {name: layout.posed[name] for name in present}
        # Outlines that no exemplar matches would decide too much, so the snug fit is left to the arrangement.
        recipe = replace(layout.recipe, snugness=1.0)
        start = replace(layout, recipe=recipe, posed=posed, freedom=users, links=earlier, focus=thing.id)
        if _bear(links):  # then their feet say nothing of the ground
            start = replace(start, recipe=recipe.without(["ground"]), camera_height_m=None)
        self._without, self._recipe = _apart_from_ground(State(start)), start.recipe
        start = replace(start.with_posed([thing]), freedom=freedom, links=earlier + links)
        self._state = State(_seated(start, thing) if links else start.with_posed([cleared(start, thing)]))
        if links:
            self._run(_APPROACH if len(links) == len(self.assumed) else _APPROACH_TO_PINS)
            self._drop_links(_HOPELESS)
        self._run(_HEAT)
        self.cost = self._added_cost()

    def finish(self) -> None:
        self._drop_links(_STRAINED)
        self._run(_FINAL)
        self.cost = self._added_cost()

    def _drop_links(self, strain: float) -> None:
        """Those that stay open while others have closed. They would only bend the pose out of true."""
        layout = self._state.layout
        kept = supported([each for each in self.assumed if link_cost(layout, each) < strain * worth(self._whole, each)])
        if kept and _bear(kept) == _bear(self.assumed):
            dropped, self.assumed = set(self.assumed) - set(kept), kept
            self._state = State(replace(layout, links=tuple(each for each in layout.links if each not in dropped)))

    def _run(self, leg: _Leg) -> None:
        self._state = solve(
            replace(self._state.layout, recipe=self._recipe.weighing("collision", leg.collision)), leg.steps
        )

    def _added_cost(self) -> float:
        """What it adds to the scene's, less the worth of its links."""
        layout, thing = self._state.layout, self._state.layout.posed[self._id]
        # A link that did not close will be dropped, so it costs no more than it is worth.
        credit = sum(max(worth(self._whole, link), link_cost(layout, link)) for link in self.assumed)
        credit += self._doubt * _misfit(self._state, thing)
        return _apart_from_ground(self._state) + off_the_ground(layout, thing) - self._without - credit

    @property
    def outcome(self) -> Layout:
        moved = self._whole.with_posed(self._state.layout.free())
        return replace(moved, links=self._whole.links + self.assumed, camera_height_m=None)

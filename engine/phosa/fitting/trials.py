"""Chooses an object's pose and way of use by trying the likeliest against the people who may be using it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Final

import numpy as np

from phosa.fitting.links import freedoms, link_cost, neighbours, reviewed, worth
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.people import seated_on
from phosa.fitting.sketches import Sketch, Sketcher
from phosa.fitting.solver import State, descend, solve
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.losses.rig import rig_of
from phosa.model.scene import Instance

_TIE_BREAK: Final = 0.05
_APPROACH_STEPS, _FIRST_STEPS, _MOST_STEPS = 3, 2, 12
_FINALISTS: Final = 2
_HOPELESS: Final = 14.0  # a trial that starts this far behind the best does not catch up


def likeliest(layout: Layout, search: PoseSearch) -> list[Instance]:
    """The best candidate, if any. Of two that look alike, as two balls do, the one nearer to the main person."""
    people = [each.instance for each in layout.posed.values() if each.instance.is_person]
    if not people:
        return [each.instance for each in search.candidates[:1]]
    depth_m = max(people, key=lambda each: each.observation.mask.area_px).translation_m[2]

    def cost(candidate: Candidate) -> float:
        return candidate.cost + _TIE_BREAK * abs(np.log(candidate.instance.translation_m[2] / depth_m))

    return [each.instance for each in sorted(search.candidates, key=cost)[:1]]


class _Trial:
    """A sketch, being solved with its users while the other neighbours stand still."""

    def __init__(self, layout: Layout, sketch: Sketch) -> None:
        thing, self._whole = sketch.thing, layout
        self.assumed = tuple(link for link in sketch.links if not link.pin)
        links = (*self.assumed, *(link for link in layout.links if link.object == thing.id))
        freedom = freedoms(layout, [thing], links)
        users = {name: each for name, each in freedom.items() if name != thing.id}
        people = {name: layout.posed[name] for name in (*(each.id for each in neighbours(layout, thing)), *users)}
        # A foot off the ground pays the ground term's ceiling, which says nothing against the trial.
        recipe = layout.recipe.without(["ground"])
        self._without = State(replace(layout, recipe=recipe, posed=people, freedom=users, links=())).cost
        start = replace(layout, posed={**people, thing.id: thing}, freedom=freedom, links=links)
        start = start.with_posed(
            seated_on(people[each.person], thing) for each in links if each.pin and each.pair.seats
        )
        if links:  # Parts must be free to pass through each other on the way to their places.
            steps = _APPROACH_STEPS if len(links) == len(self.assumed) else 4 * _APPROACH_STEPS  # a pin may be far off
            start = solve(replace(start, recipe=recipe.without(["collision"])), steps).layout
        self._states = descend(replace(start, recipe=recipe), _MOST_STEPS)
        self._state = next(self._states)
        self.advance(_FIRST_STEPS)

    def advance(self, steps: int) -> None:
        """Sets `cost`: what the trial adds to the scene's, less the worth of its links."""
        *_, self._state = self._state, *islice(self._states, steps)
        # A link that did not close will be dropped, so it costs no more than it is worth.
        credit = sum(max(worth(self._whole, link), link_cost(self._state.layout, link)) for link in self.assumed)
        self.cost = self._state.cost - self._without - credit

    @property
    def outcome(self) -> Layout:
        return replace(self._whole.with_posed(self._state.layout.free()), links=self._whole.links + self.assumed)


def _sketches(layout: Layout, thing: Posed, search: PoseSearch | None) -> list[Sketch]:
    """The object as it is, then the likeliest of its candidates: the best of each way of use, and the best of all."""
    sketcher = Sketcher(layout, thing)
    chosen = sorted(sketcher.sketches(Candidate(thing.instance, 0.0)), key=lambda each: each.promise)
    if not (search and sketcher.within_reach()):
        return chosen
    steered = search.steered_by([sketcher.magnets(rig_of(shape)) for shape in search.exemplars])
    ranked = [each for candidate in (*search.candidates, *steered) for each in sketcher.sketches(candidate)]
    ranked.sort(key=lambda each: each.promise)
    firsts = {each.way: rank for rank, each in reversed(list(enumerate(ranked)))}.values()
    return chosen[:1] + [
        each
        for rank, each in enumerate(ranked)
        if (rank < layout.recipe.trials or rank in firsts) and each.promise < ranked[0].promise + _HOPELESS
    ]


def relink(layout: Layout, thing: Posed, search: PoseSearch | None) -> Iterator[Layout]:
    """Decides an object's links anew, and the pose that suits them best. Yields the best so far, trial by trial.

    Staying as it is, used by nobody, is always among the choices.
    """
    before, layout = set(layout.links), layout.unlinked(thing.id)
    pinned = any(link.object == thing.id for link in layout.links)
    if layout.recipe.contact == "centres":
        yield reviewed(layout, [thing.id])
        return
    if "interaction" not in layout.recipe.weights or not ((sketches := _sketches(layout, thing, search)) or pinned):
        yield layout
        return

    def cost(trial: _Trial) -> float:
        # A correction should not undo a contact over a near tie.
        return trial.cost - sum(worth(layout, link) for link in trial.assumed if link in before)

    trials: list[_Trial] = []
    for sketch in (Sketch(thing, (), 0.0), *sketches):
        trials.append(_Trial(layout, sketch))
        yield min(trials, key=cost).outcome
    finalists = sorted(trials, key=cost)[:_FINALISTS]
    for trial in finalists:
        trial.advance(_MOST_STEPS)
    yield min(finalists, key=cost).outcome

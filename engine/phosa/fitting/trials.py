"""Chooses an object's pose and way of use by trying the likeliest against the people who may be using it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from phosa.fitting.links import freedoms, link_cost, neighbours, reviewed, worth
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.people import seated_on, with_hidden_legs_seated
from phosa.fitting.sketches import COST_PER_MISMATCH, Sketch, Sketcher
from phosa.fitting.solver import State, solve
from phosa.losses.ground import BEARING, footing, on_the_ground
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rig import rig_of
from phosa.model.category import WHOLE_SURFACE
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance

_TIE_BREAK: Final = 0.05


class _Leg(NamedTuple):
    steps: int
    collision: float  # a share of its weight


# Parts must be free to pass through each other on the way to their places, and are then eased apart.
_APPROACH, _APPROACH_TO_PINS, _HEAT = _Leg(3, 0.0), _Leg(12, 0.0), _Leg(3, 0.1)
_FINAL: Final = _Leg(10, 0.5)
_USUAL_MISFIT: Final = 16.0
_FINALISTS: Final = 3
_OFF_GROUND, _CLEAR_FOOTING_M = 5.0, 0.2
_IN_THE_WAY, _CLEARING_GROWTHS = 3.0, (0.75, 0.85, 0.93, 1.08, 1.18, 1.33)
_TURN_COST: Final = 3.0
_ALIKE_SHARE: Final = 0.03  # of the object's length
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


def _with_local_ground(layout: Layout, thing: Posed) -> Layout:
    """The ground that the main person beside an object stands on, if nothing turns out to bear them."""
    footings = ((each.prominence, footing(layout, each)) for each in neighbours(layout, thing))
    _, found = max(((rank, each) for rank, each in footings if each), key=lambda each: each[0], default=(0, None))
    seen = found and found.spread_m < _CLEAR_FOOTING_M
    return replace(layout, camera_height_m=-float(found.point.values[0] @ layout.up) if found and seen else None)


def _off_the_ground(layout: Layout, thing: Posed) -> float:
    """What speaks against the object's resting there, up to the price of its being somewhere else."""
    costs = [each.cost for each in on_the_ground(layout, thing)]
    return min(sum(costs), _OFF_GROUND) if costs else _OFF_GROUND / 2


def _cleared(layout: Layout, thing: Posed) -> Posed:
    """An unused object slid along the camera's rays to where it is least in the way. Steps would not pass a person."""
    weights = {name: each for name, each in layout.recipe.weights.items() if name in ("scale", "depth", "collision")}
    layout = replace(layout, freedom={thing.id: Freedom.SIZE}, recipe=replace(layout.recipe, weights=weights))
    here = State(layout)
    if here.cost < _IN_THE_WAY or thing.instance.holds.fixes_size:
        return thing
    slid = (State(layout.with_posed([Posed(thing.instance.grown(each), thing.camera)])) for each in _CLEARING_GROWTHS)
    return min(here, *slid, key=lambda state: state.cost).layout.posed[thing.id]


def _apart_from_ground(state: State) -> float:
    return state.cost - state.losses.get("ground", 0.0)


def _misfit(state: State, thing: Posed) -> float:
    own = (each.cost for each in state.rows.get("silhouette", ()) if each.inputs[0].owner is thing)
    return state.layout.recipe.weights.get("silhouette", 0.0) * sum(own)


def _doubt(layout: Layout, thing: Posed) -> float:
    """No exemplar matches some objects. Their outlines then miss in every pose, and this share of it means nothing."""
    outline = replace(layout, freedom={thing.id: Freedom.PLACE}, recipe=Recipe({"silhouette": 1.0}))
    return 1 - np.sqrt(_USUAL_MISFIT / max(_misfit(State(outline), thing), _USUAL_MISFIT))


class _Trial:
    """A sketch, being solved with its users. The other neighbours stand still."""

    def __init__(self, layout: Layout, sketch: Sketch, doubt: float) -> None:
        thing, self._whole, self._id, self._doubt = sketch.thing, layout, sketch.thing.id, doubt
        self.assumed = tuple(link for link in sketch.links if not link.pin)
        links = (*self.assumed, *(link for link in layout.links if link.object == thing.id))
        freedom = freedoms(layout, [thing], links)
        users = {name: each for name, each in freedom.items() if name != thing.id}
        people = {name: layout.posed[name] for name in (*(each.id for each in neighbours(layout, thing)), *users)}
        start = replace(layout, posed=people, freedom=users, links=(), focus=thing.id)
        if any(link.pair.body_part in BEARING for link in links):  # then their feet say nothing of the ground
            start = replace(start, recipe=layout.recipe.without(["ground"]), camera_height_m=None)
        self._without, self._recipe = _apart_from_ground(State(start)), start.recipe
        start = replace(start.with_posed([thing]), freedom=freedom, links=links)
        sitters = (people[each.person] for each in self.assumed if each.pair.seats)
        start = start.with_posed(with_hidden_legs_seated(each) or each for each in sitters)
        start = start.with_posed(
            seated_on(people[each.person], thing) for each in links if each.pin and each.pair.seats
        )
        self._state = State(start if links else start.with_posed([_cleared(start, thing)]))
        if links:
            self.advance(_APPROACH if len(links) == len(self.assumed) else _APPROACH_TO_PINS)
        self.advance(_HEAT)

    def advance(self, leg: _Leg) -> None:
        """Sets `cost`: what the trial adds to the scene's, less the worth of its links."""
        recipe = (
            self._recipe.weighing("collision", leg.collision) if leg.collision else self._recipe.without(["collision"])
        )
        self._state = solve(replace(self._state.layout, recipe=recipe), leg.steps)
        if not leg.collision:
            return
        layout, thing = self._state.layout, self._state.layout.posed[self._id]
        # A link that did not close will be dropped, so it costs no more than it is worth.
        credit = sum(max(worth(self._whole, link), link_cost(layout, link)) for link in self.assumed)
        credit += self._doubt * _misfit(self._state, thing)
        self.cost = _apart_from_ground(self._state) + _off_the_ground(layout, thing) - self._without - credit

    @property
    def outcome(self) -> Layout:
        return replace(
            self._whole.with_posed(self._state.layout.free()),
            links=self._whole.links + self.assumed,
            camera_height_m=None,
        )


def _alike(first: Sketch, second: Sketch) -> bool:
    """Whether the two would end the same: the same links, and the parts that they name in much the same places."""
    if set(first.links) != set(second.links) or first.thing.instance.shape is not second.thing.instance.shape:
        return False
    shapes_m = [each.thing.part_m(WHOLE_SURFACE) for each in (first, second)]
    apart_m = KDTree(shapes_m[0] - shapes_m[0].mean(axis=0)).query(shapes_m[1] - shapes_m[1].mean(axis=0))[0].mean()
    return apart_m < _ALIKE_SHARE * np.ptp(shapes_m[0], axis=0).max()


def _sketches(layout: Layout, thing: Posed, search: PoseSearch | None) -> list[Sketch]:
    """The likeliest that differ: first the object as it is, then its candidates. Each set of links gets its turn."""
    sketcher = Sketcher(layout, thing)
    chosen = sorted(sketcher.sketches(Candidate(thing.instance, 0.0)), key=lambda each: each.promise)
    if not (search and sketcher.within_reach()):
        return chosen[: layout.recipe.trials]
    steered = search.steered_by([sketcher.magnets(rig_of(shape)) for shape in search.exemplars])
    left = [each for candidate in (*search.candidates, *steered) for each in sketcher.sketches(candidate)]
    hopeless, chosen = min((each.promise for each in left), default=0.0) + _HOPELESS, chosen[:1]
    turns = Counter(frozenset(each.links) for each in chosen)
    while len(chosen) < layout.recipe.trials and (left := [each for each in left if each.promise < hopeless]):
        best = min(left, key=lambda each: each.promise + _TURN_COST * turns[frozenset(each.links)])
        left = [each for each in left if each is not best]
        if not any(_alike(best, each) for each in chosen):
            chosen.append(best)
            turns[frozenset(best.links)] += 1
    return chosen


def _at_rest(layout: Layout, thing: Posed, search: PoseSearch | None) -> list[Sketch]:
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
            if (cost := _off_the_ground(layout, posed) + of_size / 2) < _OFF_GROUND:
                resting.append(Sketch(posed, (), COST_PER_MISMATCH * mismatch + cost))
    best = sorted(resting, key=lambda each: each.promise)[:1]
    return [as_it_is, *(each for each in best if not _alike(each, as_it_is))]


def relink(layout: Layout, thing: Posed, search: PoseSearch | None) -> Iterator[Layout]:
    """Decides an object's links anew, and the pose that suits them best. Yields the best so far, trial by trial.

    Staying as it is, used by nobody, is always among the choices.
    """
    before, layout = set(layout.links), layout.unlinked(thing.id)
    pinned = any(link.object == thing.id for link in layout.links)
    if layout.recipe.contact == "centres":
        yield reviewed(layout, [thing.id])
        return
    local = _with_local_ground(layout, thing) if "ground" in layout.recipe.weights else layout
    sketches = _at_rest(local, thing, search)
    if "interaction" in layout.recipe.weights:
        sketches += _sketches(layout, thing, search)
    if len(sketches) == 1 and not (pinned or neighbours(layout, thing)):
        yield layout
        return

    def cost(trial: _Trial) -> float:
        # A correction should not undo a contact over a near tie.
        return trial.cost - sum(worth(layout, link) for link in trial.assumed if link in before)

    trials: list[_Trial] = []
    doubt = _doubt(layout, thing)
    for sketch in sketches:
        trials.append(_Trial(local, sketch, doubt))
        yield min(trials, key=cost).outcome
    finalists = sorted(trials, key=cost)[:_FINALISTS]
    for trial in finalists:
        trial.advance(_FINAL)
    yield min(finalists, key=cost).outcome

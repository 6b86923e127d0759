"""Chooses among an object's candidate poses by trying the likeliest against the people who may be using it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np

from phosa.fitting.links import (
    DEPTH_RATIO,
    freedoms,
    guiding_links,
    link_cost,
    near_m,
    neighbours,
    reviewed,
    sightings,
    supported,
    within_reach,
    worth,
)
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.people import seated_on
from phosa.fitting.solver import State, solve
from phosa.kernels.pose_search import NO_MAGNETS, Magnets
from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rig import Rig, rig_of
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.category import PartPair
from phosa.model.scene import Instance

_COST_PER_MISMATCH: Final = 60.0  # from the search's units to the solver's
_LOG_GROWTHS: Final = np.arange(-20, 21) / 20 * np.log(DEPTH_RATIO)
_DEPTH_ERROR_M: Final = 0.3  # of a limb, before anything holds it
_PELVIS_ERROR_RAD: Final = 0.25  # likewise
_SHARED_FROM_M: Final = 1.1  # anything shorter has one user at a time
_TIE_BREAK: Final = 0.05
_APPROACH_STEPS, _TRIAL_STEPS = 3, 8


class Trial(NamedTuple):
    thing: Posed
    links: tuple[Link, ...]
    promise: float  # a quick guess at its cost


def likeliest(layout: Layout, search: PoseSearch) -> list[Instance]:
    """The best candidate, if any. Of two that look alike, as two balls do, the one nearer to the main person."""
    people = [each.instance for each in layout.posed.values() if each.instance.is_person]
    if not people:
        return [each.instance for each in search.candidates[:1]]
    depth_m = max(people, key=lambda each: each.observation.mask.area_px).translation_m[2]

    def cost(candidate: Candidate) -> float:
        return candidate.cost + _TIE_BREAK * abs(np.log(candidate.instance.translation_m[2] / depth_m))

    return [each.instance for each in sorted(search.candidates, key=cost)[:1]]


def _log_depth_error(layout: Layout, person: Posed) -> float:
    return float(np.hypot(_DEPTH_ERROR_M / person.instance.translation_m[2], layout.category(person).spread))


def _turn_error_rad(pair: PartPair) -> float:
    return float(np.hypot(np.radians(pair.spread_deg), _PELVIS_ERROR_RAD)) if pair.aligns else np.inf


def _magnets(layout: Layout, thing: Posed, rig: Rig) -> Magnets:
    rows = []
    for link in guiding_links(layout, thing, rig):
        person, pair = layout.posed[link.person], link.pair
        point_m, part_m = person.part_m(pair.body_part).mean(axis=0), rig.part_points[pair.part].vertices_m
        slacks = (
            near_m(person, pair.body_part) / 3,
            np.hypot(_log_depth_error(layout, person), layout.category(thing).spread),
            _turn_error_rad(pair),
        )
        if point_m[2] > NEAR_PLANE_M:
            box_m = part_m.min(axis=0), part_m.max(axis=0)
            axes = np.eye(3)[pair.aligned_axis], person.instance.rotation[:, pair.aligned_axis]
            rows.append((point_m, axes, box_m, slacks, worth(layout, link) / _COST_PER_MISMATCH))
    return Magnets(*map(np.array, zip(*rows, strict=True))) if rows else NO_MAGNETS


def _sketch(layout: Layout, candidate: Candidate) -> Trial:
    """Slides the candidate along the camera's rays to where it meets the most parts for the least change of size."""
    thing = Posed(candidate.instance, layout.evidence.camera)
    seen = list(sightings(layout, thing))
    gains = np.zeros((len(_LOG_GROWTHS), len(seen)))
    for column, (link, gap, log_ratio) in enumerate(seen):
        person = layout.posed[link.person]
        turn = np.linalg.norm((person.instance.rotation - thing.instance.rotation)[:, link.pair.aligned_axis])
        miss = ((_LOG_GROWTHS - log_ratio) / _log_depth_error(layout, person)) ** 2 + 3 * gap**2
        miss += (turn / _turn_error_rad(link.pair)) ** 2
        gains[:, column] = worth(layout, link) * np.exp(-miss / 6) * (miss < 12)
    if seen and layout.category(thing).length_m < _SHARED_FROM_M:
        people = np.array([sighting.link.person for sighting in seen])
        gains *= people == max(people, key=lambda name: gains[:, people == name].sum(axis=1).max())
    # Either of the two may be the one of unusual size, so a large change is not as dear as the scale term has it.
    log_scales, holds = _LOG_GROWTHS + np.log(thing.instance.scale / layout.category(thing).scale), thing.instance.holds
    costs = 2 * np.log1p((log_scales / layout.category(thing).spread) ** 2 / 3) - gains.sum(axis=1)
    best = len(costs) // 2 if holds.fixes_size else costs.argmin()
    links = supported([sighting.link for sighting, gain in zip(seen, gains[best], strict=True) if gain])
    slid = Posed(thing.instance.grown(float(np.exp(_LOG_GROWTHS[best]))), thing.camera)
    return Trial(slid, links, _COST_PER_MISMATCH * candidate.cost + costs[best])


def _tried(layout: Layout, trial: Trial) -> tuple[float, Layout]:
    """What the trial adds to the cost once solved, less the worth of its links; and the layout that it leads to."""
    thing = trial.thing
    assumed = tuple(link for link in trial.links if not link.pin)
    links = (*assumed, *(link for link in layout.links if link.object == thing.id))
    freedom = freedoms(layout, [thing], links)
    users = {name: each for name, each in freedom.items() if name != thing.id}
    people = {name: layout.posed[name] for name in (*(each.id for each in neighbours(layout, thing)), *users)}
    # A foot off the ground pays the ground term's ceiling, which says nothing against the trial.
    recipe = layout.recipe.without(["ground"])
    without = State(replace(layout, recipe=recipe, posed=people, freedom=users, links=()))
    start = replace(layout, posed={**people, thing.id: thing}, freedom=freedom, links=links)
    start = start.with_posed(
        seated_on(people[each.person], thing) for each in links if each.pin and each.pair.aligns == "left"
    )
    if links:  # Parts must be free to pass through each other on the way to their places.
        steps = _APPROACH_STEPS if len(links) == len(assumed) else 4 * _APPROACH_STEPS  # a pin may be far from closed
        start = solve(replace(start, recipe=recipe.without(["collision"])), steps).layout
    tried = solve(replace(start, recipe=recipe), _TRIAL_STEPS)
    # A link that did not close will be dropped, so it costs no more than it is worth.
    credit = sum(max(worth(layout, link), link_cost(tried.layout, link)) for link in assumed)
    outcome = replace(layout.with_posed(tried.layout.free()), links=layout.links + assumed)
    return tried.cost - without.cost - credit, outcome


def _trials(layout: Layout, thing: Posed, search: PoseSearch | None) -> list[Trial]:
    """The object as it is, then the likeliest of its candidates; each only if someone could be using it so."""
    trials = [_sketch(layout, Candidate(thing.instance, 0.0))]
    if search and within_reach(layout, thing):
        steered = search.steered_by([_magnets(layout, thing, rig_of(shape)) for shape in search.exemplars])
        sketches = (_sketch(layout, each) for each in (*search.candidates, *steered))
        ranked = sorted((each for each in sketches if each.links), key=lambda each: each.promise)
        trials += ranked[: min(layout.recipe.trials, 2 * len(search.exemplars))]
    return [trial for trial in trials if trial.links]


def relink(layout: Layout, thing: Posed, search: PoseSearch | None) -> Iterator[Layout]:
    """Decides an object's links anew, and the pose that suits them best. Yields the best so far, trial by trial.

    Staying as it is, used by nobody, is always among the choices.
    """
    before = set(layout.links)
    layout = best = layout.unlinked(thing.id)
    pinned = any(link.object == thing.id for link in layout.links)
    if layout.recipe.contact == "centres":
        best = reviewed(layout, [thing.id])
    elif "interaction" in layout.recipe.weights and ((trials := _trials(layout, thing, search)) or pinned):
        least, best = _tried(layout, Trial(thing, (), 0.0))
        for trial in trials:
            yield best
            cost, outcome = _tried(layout, trial)
            # A correction should not undo a contact over a near tie.
            cost -= sum(worth(layout, link) for link in trial.links if link in before and not link.pin)
            if cost < least:
                best, least = outcome, cost
    yield best

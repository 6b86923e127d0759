"""Chooses among an object's candidate poses by trying the likeliest against the people who may be using it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np

from phosa.fitting.links import DEPTH_RATIO, near_m, neighbours, possible_links, sightings, worth
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.solver import State, solve
from phosa.kernels.pose_search import NO_MAGNETS, Magnets
from phosa.losses.layout import Freedom, Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rig import Rig, rig_of
from phosa.model.camera import NEAR_PLANE_M

_COST_PER_MISMATCH: Final = 60.0  # from the search's units to the solver's
_LOG_GROWTHS: Final = np.linspace(-1, 1, 41) * np.log(DEPTH_RATIO)
_DEPTH_ERROR_M: Final = 0.3  # of a limb, before anything holds it
_FACING_ERROR_RAD: Final = 0.25  # of the hips, likewise
_TRIAL_STEPS: Final = 10


class Trial(NamedTuple):
    thing: Posed
    links: tuple[Link, ...]
    promise: float  # a quick guess at its cost


def _log_depth_error(layout: Layout, person: Posed) -> float:
    return float(np.hypot(_DEPTH_ERROR_M / person.instance.translation_m[2], layout.category(person).spread))


def _magnets(layout: Layout, thing: Posed, rig: Rig) -> Magnets:
    rows = []
    for link in possible_links(layout, thing, rig):
        person, pair = layout.posed[link.person], link.pair
        point_m, part_m = person.part_m(pair.body_part).mean(axis=0), rig.part_points[pair.part].vertices_m
        slacks = (
            near_m(person, pair.body_part) / 3,
            np.hypot(_log_depth_error(layout, person), layout.category(thing).spread),
            np.hypot(np.radians(pair.facing_spread_deg or np.inf), _FACING_ERROR_RAD),
        )
        if point_m[2] > NEAR_PLANE_M:
            box_m, left = (part_m.min(axis=0), part_m.max(axis=0)), person.instance.rotation[:, 0]
            rows.append((point_m, left, box_m, slacks, worth(layout, link) / _COST_PER_MISMATCH))
    return Magnets(*map(np.array, zip(*rows, strict=True))) if rows else NO_MAGNETS


def _sketch(layout: Layout, candidate: Candidate) -> Trial:
    """Slides the candidate along the camera's rays to where it meets the most parts for the least change of size."""
    thing = Posed(candidate.instance, layout.evidence.camera)
    seen = list(sightings(layout, thing))
    gains = np.zeros((len(_LOG_GROWTHS), len(seen)))
    for column, (link, gap, log_ratio) in enumerate(seen):
        person = layout.posed[link.person]
        turn = np.linalg.norm(person.instance.rotation[:, 0] - thing.instance.rotation[:, 0])
        miss = ((_LOG_GROWTHS - log_ratio) / _log_depth_error(layout, person)) ** 2 + 3 * gap**2
        miss += (turn / np.hypot(np.radians(link.pair.facing_spread_deg or np.inf), _FACING_ERROR_RAD)) ** 2
        gains[:, column] = worth(layout, link) * np.exp(-miss / 6) * (miss < 12)
    # Either of the two may be the one of unusual size, so a large change is not as dear as the scale term has it.
    costs = 2 * np.log1p((_LOG_GROWTHS / layout.category(thing).spread) ** 2 / 3) - gains.sum(axis=1)
    best = costs.argmin()
    links = tuple(sighting.link for sighting, gain in zip(seen, gains[best], strict=True) if gain)
    return Trial(thing.grown(np.exp(_LOG_GROWTHS[best])), links, _COST_PER_MISMATCH * candidate.cost + costs[best])


def freedoms(layout: Layout, things: Sequence[str], links: Sequence[Link]) -> dict[str, Freedom]:
    users = dict.fromkeys((link.person for link in links), Freedom.POSE if layout.recipe.limbs_move else Freedom.SIZE)
    return dict.fromkeys(things, Freedom.PLACE) | users


def _link_cost(layout: Layout, link: Link) -> float:
    return State(replace(layout, recipe=replace(layout.recipe, weights={"interaction": 1.0}), links=(link,))).cost


def worthwhile(layout: Layout) -> tuple[Link, ...]:
    """The links that have closed well enough to be believed."""
    return tuple(link for link in layout.links if _link_cost(layout, link) < worth(layout, link))


def _judged(layout: Layout, trial: Trial) -> float:
    """What the trial adds to the cost once solved, less the worth of its links."""
    thing, freedom = trial.thing, freedoms(layout, [trial.thing.id], trial.links)
    # A foot off the ground pays the ground term's ceiling, which says nothing against the trial.
    layout = replace(layout, recipe=layout.recipe.without(["ground"]))
    people = {each.id: each for each in neighbours(layout, thing)}
    users = {name: each for name, each in freedom.items() if name != thing.id}
    without = State(replace(layout, posed=people, freedom=users, links=()))
    tried = solve(replace(layout, posed={**people, thing.id: thing}, freedom=freedom, links=trial.links), _TRIAL_STEPS)
    # A link that did not close will be dropped, so it costs no more than it is worth.
    credit = sum(max(worth(layout, link), _link_cost(tried.layout, link)) for link in trial.links)
    return tried.cost - without.cost - credit


def choose(layout: Layout, thing: Posed, search: PoseSearch, candidates: Sequence[Candidate]) -> Trial:
    """The best start for an object. Staying as it is, used by nobody, is always among those tried."""
    unused = Trial(thing, (), 0.0)
    if not neighbours(layout, thing):
        return unused
    drawn_to_people = search.candidates([_magnets(layout, thing, rig_of(shape)) for shape in search.exemplars])
    sketches = sorted(
        (_sketch(layout, each) for each in (*candidates, *drawn_to_people)), key=lambda each: each.promise
    )
    trials = [trial for trial in sketches if trial.links][: layout.recipe.trials]
    return min([unused, *trials], key=lambda trial: _judged(layout, trial)) if trials else unused

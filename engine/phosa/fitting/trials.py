"""Chooses among an object's candidate poses by trying the likeliest against the people who may be using it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np

from phosa.fitting.links import DEPTH_RATIO, neighbours, seen_together
from phosa.fitting.objects import Candidate
from phosa.fitting.solver import State, solve
from phosa.losses.layout import Freedom, Layout, Link
from phosa.losses.posed import Posed

# What each pair of parts that really meets is worth, in the solver's units: people mostly use what they overlap.
_LINK_WORTH: Final = 8.0
_COST_PER_MISMATCH: Final = 60.0  # from the search's units to the solver's
_LOG_GROWTHS: Final = np.linspace(-1, 1, 41) * np.log(DEPTH_RATIO)
_DEPTH_ERROR_M: Final = 0.3  # of a limb, before anything holds it
_TRIAL_STEPS: Final = 8


class Trial(NamedTuple):
    thing: Posed
    links: tuple[Link, ...]
    promise: float  # a quick guess at its cost


def _sketch(layout: Layout, candidate: Candidate) -> Trial:
    """Slides the candidate along the camera's rays to where it meets the most parts for the least change of size."""
    thing = Posed(candidate.instance, layout.evidence.camera)
    allowed = list(seen_together(layout, thing))
    if not allowed:
        return Trial(thing, (), _COST_PER_MISMATCH * candidate.cost)
    links, gaps, log_ratios = zip(*allowed, strict=True)
    person_spread = layout.category(layout.posed[links[0].person]).spread
    depth_error = np.hypot(_DEPTH_ERROR_M / thing.instance.translation_m[2], person_spread)
    misses = ((_LOG_GROWTHS[:, None] - log_ratios) / depth_error) ** 2
    gains = _LINK_WORTH * (1 - 0.5 * np.square(gaps)) * np.exp(-misses / 4)
    resizing = 2 * np.log1p((_LOG_GROWTHS / np.hypot(layout.category(thing).spread, person_spread)) ** 2 / 2)
    costs = resizing - gains.sum(axis=1)
    best = costs.argmin()
    kept = tuple(link for link, miss in zip(links, misses[best], strict=True) if miss < 6)
    return Trial(thing.grown(np.exp(_LOG_GROWTHS[best])), kept, _COST_PER_MISMATCH * candidate.cost + costs[best])


def freedoms(layout: Layout, things: Sequence[str], links: Sequence[Link]) -> dict[str, Freedom]:
    users = dict.fromkeys((link.person for link in links), Freedom.POSE if layout.recipe.limbs_move else Freedom.SIZE)
    return dict.fromkeys(things, Freedom.PLACE) | users


def worthwhile(layout: Layout) -> tuple[Link, ...]:
    """The links that have closed well enough to be believed."""
    recipe = replace(layout.recipe, weights={"interaction": 1.0})
    return tuple(
        link for link in layout.links if State(replace(layout, recipe=recipe, links=(link,))).cost < _LINK_WORTH
    )


def _judged(layout: Layout, trial: Trial) -> float:
    """What the trial adds to the cost once solved, less the worth of its links."""
    thing, freedom = trial.thing, freedoms(layout, [trial.thing.id], trial.links)
    people = {each.id: each for each in neighbours(layout, thing)}
    users = {name: each for name, each in freedom.items() if name != thing.id}
    without = State(replace(layout, posed=people, freedom=users, links=()))
    tried = solve(replace(layout, posed={**people, thing.id: thing}, freedom=freedom, links=trial.links), _TRIAL_STEPS)
    return tried.cost - without.cost - _LINK_WORTH * len(trial.links)


def choose(layout: Layout, candidates: Sequence[Candidate]) -> Trial:
    """The best start for an object. Standing apart from everyone is always among those tried."""
    unused = Trial(layout.posed[candidates[0].instance.id], (), 0.0)
    sketches = sorted((_sketch(layout, each) for each in candidates), key=lambda trial: trial.promise)
    trials = [trial for trial in sketches if trial.links][: layout.recipe.trials]
    return min([unused, *trials], key=lambda trial: _judged(layout, trial)) if trials else unused

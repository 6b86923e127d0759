"""Chooses an object's pose and way of use by trying the likeliest against the people who may be using it."""

from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np

from phosa.fitting.links import neighbours, reviewed, worth
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.resting import at_rest, with_local_ground
from phosa.fitting.sketches import Sketch, shortlist
from phosa.fitting.trial import Trial, outline_doubt
from phosa.losses.layout import Layout
from phosa.losses.posed import Posed
from phosa.model.scene import Instance

_TIE_BREAK: Final = 0.05
_MOST_TURNS, _FAR_BEHIND = 2, 16.0
_FINALISTS, _WIDEST_LEAD = 3, 5.0  # a trial that is farther behind hardly ever overtakes


def likeliest(layout: Layout, search: PoseSearch) -> list[Instance]:
    """The best candidate, if any. Of two that look alike, as two balls do, the one nearer to the main person."""
    people = [each.instance for each in layout.posed.values() if each.instance.is_person]
    if not people:
        return [each.instance for each in search.candidates[:1]]
    depth_m = max(people, key=lambda each: each.observation.mask.area_px).translation_m[2]

    def cost(candidate: Candidate) -> float:
        return candidate.cost + _TIE_BREAK * abs(np.log(candidate.instance.translation_m[2] / depth_m))

    return [each.instance for each in sorted(search.candidates, key=cost)[:1]]


def _could_win(sketch: Sketch, leader: Trial, trials: Sequence[Trial]) -> bool:
    """Once some use has been borne out, its runners-up are seldom worth their time."""
    turns = sum(set(each.sketch.links) == set(sketch.links) for each in trials)
    return not leader.assumed or (turns < _MOST_TURNS and sketch.promise < leader.sketch.promise + _FAR_BEHIND)


def relink(layout: Layout, thing: Posed, search: PoseSearch | None) -> Iterator[Layout]:
    """Decides an object's links anew, and the pose that suits them best. Yields the best so far, trial by trial.

    Staying as it is, used by nobody, is always among the choices.
    """
    before, layout = set(layout.links), layout.unlinked(thing.id)
    pinned = any(link.object == thing.id for link in layout.links)
    if layout.recipe.contact == "centres":
        yield reviewed(layout, [thing.id])
        return
    local = with_local_ground(layout, thing)
    sketches = at_rest(local, thing, search)
    if "interaction" in layout.recipe.weights:
        sketches += shortlist(layout, thing, search)
    if len(sketches) == 1 and not (pinned or neighbours(layout, thing)):
        yield layout
        return

    def cost(trial: Trial) -> float:
        # A correction should not undo a contact over a near tie.
        return trial.cost - sum(worth(layout, link) for link in trial.assumed if link in before)

    trials: list[Trial] = []
    doubt = outline_doubt(layout, thing)
    for sketch in sketches:
        if not trials or _could_win(sketch, min(trials, key=cost), trials):
            trials.append(Trial(local, sketch, doubt))
            yield min(trials, key=cost).outcome
    hopeless = min(map(cost, trials)) + _WIDEST_LEAD
    finalists = [each for each in sorted(trials, key=cost)[:_FINALISTS] if cost(each) <= hopeless]
    for trial in finalists:
        trial.finish()
    yield min(finalists, key=cost).outcome

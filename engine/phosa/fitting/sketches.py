"""Quick guesses, with no solving, at who uses an object in what way if it has a given pose."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Float
from scipy.spatial import KDTree

from phosa.fitting.links import near_m, possible_links, supported, worth
from phosa.fitting.objects import Candidate, PoseSearch
from phosa.kernels.pose_search import NO_MAGNETS, Magnets
from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rig import Rig, rig_of
from phosa.losses.rows import unit
from phosa.losses.stance import body_axis
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.category import WHOLE_SURFACE
from phosa.model.mask import Box

COST_PER_MISMATCH: Final = 60.0  # from the search's units to the solver's
# If a meeting needs one of the two to be this many times nearer than its size suggests, they only overlap.
_DEPTH_RATIO: Final = 1.8
_LOG_GROWTHS: Final = np.arange(-20, 21) / 20 * np.log(_DEPTH_RATIO)
_DEPTH_ERROR_M: Final = 0.3  # of a limb, before anything holds it
_AXIS_ERRORS_RAD: Final = {"left": 0.25, "up": 0.25, "grip": 0.7, None: np.inf}  # likewise
_HIDDEN_END: Final = 0.3  # how far an object may go on behind its user, as a share of its mask
_WIDEST_MISS: Final = 12.0
_FULL_EFFORT_PX: Final = 90
_ALIKE_SHARE: Final = 0.03  # of the object's length
_REPEAT_COST: Final = 3.0  # for each sketch already chosen that has the same links
_HOPELESS: Final = 14.0  # one that starts this far behind the best does not catch up


_Seen: TypeAlias = tuple[Link, Float[np.ndarray, "growths"]]  # and what it gains at each size


class Sketch(NamedTuple):
    thing: Posed
    links: tuple[Link, ...]
    promise: float  # a guess at its cost once solved


class _Prospect(NamedTuple):
    """A link that could be, and what is known of the body's end of it."""

    link: Link
    point_m: Float[np.ndarray, "3"]
    axis: Float[np.ndarray, "3"]  # the body's, that the pair aligns
    near_m: float
    log_depth_error: float
    turn_error_rad: float
    worth: float


class Sketcher:
    """For one object, and the people around it."""

    def __init__(self, layout: Layout, thing: Posed) -> None:
        self._layout, self._thing, self._category = layout, thing, layout.category(thing)
        self._prospects = cache(self._find_prospects)

    def _find_prospects(self, rig: Rig) -> list[_Prospect]:
        """The user's pins to the exemplar's parts, and each possible link whose body part is near the mask."""
        layout, thing, box = self._layout, self._thing, self._thing.instance.observation.mask.box
        pinned = [link for link in layout.links if link.pin and link.object == thing.id and link.pair.part in rig.parts]
        prospects = []
        for link in pinned + possible_links(layout, thing, rig):
            person, pair = layout.posed[link.person], link.pair
            point_m, within_m = person.part_m(pair.body_part).mean(axis=0), near_m(person, pair.body_part)
            if point_m[2] <= NEAR_PLANE_M:
                continue
            reach = box.grown(within_m * thing.camera.fx / point_m[2] + _HIDDEN_END * box.longer_side)
            if link.pin or reach.intersection(Box.around(thing.camera.project(point_m)[None]).grown(1)).area:
                errors = (
                    float(np.hypot(_DEPTH_ERROR_M / point_m[2], layout.category(person).spread)),
                    float(np.hypot(np.radians(pair.spread_deg), _AXIS_ERRORS_RAD[pair.aligns])),
                )
                start, end = body_axis(person, pair)
                axis = unit(end.values - start.values)[0]
                prospects.append(_Prospect(link, point_m, axis, within_m, *errors, worth(layout, link)))
        return prospects

    def magnets(self, rig: Rig) -> Magnets:
        """What draws a search to the poses in which the exemplar is used. A pair of several ways counts once."""
        rows: dict[tuple[str, str], tuple] = {}
        for link, point_m, axis, within_m, log_depth_error, turn_error_rad, value in self._prospects(rig):
            if link.pair.part != WHOLE_SURFACE:
                part_m = rig.part_points[link.pair.part].vertices_m
                slacks = within_m / 3, np.hypot(log_depth_error, self._category.spread), turn_error_rad
                axes, box_m = (np.eye(3)[link.pair.aligned_axis], axis), (part_m.min(axis=0), part_m.max(axis=0))
                row = point_m, axes, box_m, slacks, value / COST_PER_MISMATCH
                rows.setdefault((link.person, link.pair.body_part), row)
        return Magnets(*map(np.array, zip(*rows.values(), strict=True))) if rows else NO_MAGNETS

    def within_reach(self) -> bool:
        """Whether any pose of the object could meet anyone."""
        return bool(self._prospects(self._thing.rig))

    def sketches(self, candidate: Candidate) -> Iterator[Sketch]:
        """For each way of use, the candidate slid along the camera's rays to meet the most parts at the least cost."""
        thing = Posed(candidate.instance, self._thing.camera)
        seen = [(each.link, gains) for each in self._prospects(thing.rig) if (gains := _gains(thing, each)).any()]
        # Either of the two may be the one of unusual size, so a large change is not as dear as the scale term has it.
        log_scales = _LOG_GROWTHS + np.log(thing.instance.scale / self._category.scale)
        of_size = 2 * np.log1p((log_scales / self._category.spread) ** 2 / 3)
        for chosen in self._choices(seen):
            gains = np.array([each for _, each in chosen])
            costs = of_size - gains.sum(axis=0)
            best = len(costs) // 2 if thing.instance.holds.fixes_size else costs.argmin()
            if met := supported([link for link, each in chosen if each[best]]):
                slid = Posed(thing.instance.grown(float(np.exp(_LOG_GROWTHS[best]))), thing.camera)
                yield Sketch(slid, met, COST_PER_MISMATCH * candidate.cost + costs[best])

    def _choices(self, seen: Sequence[_Seen]) -> Iterator[list[_Seen]]:
        """For each way of use: each person alone, with ever fewer of their least likely links; and several together."""
        pinned = [each for each in seen if each[0].pin]
        for way in dict.fromkeys(link.pair.way for link, _ in seen):
            # A body part meets one of the object's at most.
            rising = sorted((each for each in seen if each[0].pair.way == way), key=lambda each: each[1].max())
            best = {(link.person, link.pair.body_part): (link, gains) for link, gains in rising if not link.pin}
            people = [[each for each in best.values() if each[0].person == name] for name in dict(best.keys())]
            for own in people or [[]]:
                likeliest_last = sorted(own, key=lambda each: each[1].max())
                for left_out in range(max(len(own), 1)):
                    yield pinned + likeliest_last[left_out:]
            if len(people) > 1 and any(link.pair.body_part == "seat" for link, _ in best.values()):
                yield pinned + [each for own in people for each in own]


def _gains(thing: Posed, prospect: _Prospect) -> Float[np.ndarray, "growths"]:
    """What the link would be worth at each of the object's sizes, going by how near the photo shows its two ends."""
    pair, point_m = prospect.link.pair, prospect.point_m
    part_m = thing.part_m(pair.part)
    ratios = point_m[2] / np.maximum(part_m[:, 2], NEAR_PLANE_M)
    gaps = np.linalg.norm(part_m * ratios[:, None] - point_m, axis=1) / prospect.near_m
    if (gap := gaps.min()) >= 1:
        return np.zeros(len(_LOG_GROWTHS))
    log_ratio = np.log(ratios[gaps <= gap + 0.5]).mean()
    turn = np.linalg.norm(prospect.axis - thing.instance.rotation[:, pair.aligned_axis])
    misses = ((_LOG_GROWTHS - log_ratio) / prospect.log_depth_error) ** 2 + 3 * gap**2
    misses += (turn / prospect.turn_error_rad) ** 2
    return prospect.worth * np.exp(-misses / 6) * (misses < _WIDEST_MISS) * (abs(log_ratio) < _LOG_GROWTHS[-1])


def alike(first: Sketch, second: Sketch) -> bool:
    """Whether the two would end the same: the same links, and much the same shape in space."""
    if set(first.links) != set(second.links) or first.thing.instance.shape is not second.thing.instance.shape:
        return False
    shapes_m = [each.thing.part_m(WHOLE_SURFACE) for each in (first, second)]
    apart_m = KDTree(shapes_m[0] - shapes_m[0].mean(axis=0)).query(shapes_m[1] - shapes_m[1].mean(axis=0))[0].mean()
    return apart_m < _ALIKE_SHARE * np.ptp(shapes_m[0], axis=0).max()


def shortlist(layout: Layout, thing: Posed, search: PoseSearch | None) -> list[Sketch]:
    """The likeliest that differ: first the object as it is, then its candidates. Each set of links gets its turn."""
    sketcher = Sketcher(layout, thing)
    chosen = sorted(sketcher.sketches(Candidate(thing.instance, 0.0)), key=lambda each: each.promise)
    if not (search and sketcher.within_reach()):
        return chosen[: layout.recipe.trials]
    steered = search.steered_by([sketcher.magnets(rig_of(shape)) for shape in search.exemplars])
    left = [each for candidate in (*search.candidates, *steered) for each in sketcher.sketches(candidate)]
    hopeless, chosen = min((each.promise for each in left), default=0.0) + _HOPELESS, chosen[:1]
    turns = Counter(frozenset(each.links) for each in chosen)
    # A small mask tells fewer poses apart.
    most = layout.recipe.trials * np.clip(thing.instance.observation.mask.box.longer_side / _FULL_EFFORT_PX, 0.4, 1)
    while len(chosen) < most and (left := [each for each in left if each.promise < hopeless]):
        best = min(left, key=lambda each: each.promise + _REPEAT_COST * turns[frozenset(each.links)])
        left = [each for each in left if each is not best]
        if not any(alike(best, each) for each in chosen):
            chosen.append(best)
            turns[frozenset(best.links)] += 1
    return chosen

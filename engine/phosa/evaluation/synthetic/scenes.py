"""A numbered scene: its truth, and what the networks would have seen of it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Final, get_args

import numpy as np
from numpy.random import Generator

from phosa.evaluation.synthetic import handling, mounting
from phosa.evaluation.synthetic.cast import SHAPES_PER_CATEGORY, Split, draw_person, draw_thing
from phosa.evaluation.synthetic.noise import noisy_landmarks, noisy_mask
from phosa.evaluation.synthetic.photographing import Shot, draw_shot
from phosa.evaluation.synthetic.solids import Solid
from phosa.evaluation.synthetic.staging import Staged, Take
from phosa.evaluation.synthetic.stances import UnnaturalError
from phosa.model.mask import Box
from phosa.model.scene import Instance, Scene
from phosa.shapes.observing import depth_maps_m, seen_landmarks, shown

_Way = Callable[[Take], Staged]
_m, _h = mounting, handling
# For each category: the ways of using it, as often as each is listed, and then the ways of not touching it.
_WAYS: Final[Mapping[str, tuple[tuple[_Way, ...], tuple[_Way, ...]]]] = {
    "baseball bat": ((_h.in_both_hands, _h.in_one_hand, _h.in_both_hands), (_h.watching, _h.passing)),
    "bench": ((_m.sitting,) * 5 + (_m.standing_on_bench, _m.sitting), (_h.passing,)),
    "bicycle": ((_m.pedalling, _m.pushing, _m.pedalling, _m.waiting_astride, _m.pedalling), (_h.passing,)),
    "laptop": ((_h.on_lap, _h.at_desk, _h.on_palm, _h.at_desk, _h.on_lap), (_h.away_from_desk,)),
    "motorcycle": ((_m.driving, _m.waiting_astride, _m.driving, _m.pushing, _m.driving), (_h.passing,)),
    "skateboard": (
        (_m.skating, _m.scooting, _m.skating, _h.under_arm, _m.skating, _h.on_end, _m.skating),
        (_h.jumping, _h.passing, _h.jumping),
    ),
    "surfboard": ((_m.surfing, _h.under_arm, _m.surfing, _h.on_end, _m.surfing), (_h.passing,)),
    "tennis racket": ((_h.in_one_hand,) * 4 + (_h.in_both_hands,), (_h.watching,)),
}
CATEGORIES: Final = tuple(_WAYS)
_APART_EVERY: Final = 5
_CHILD_SHARE: Final = 0.14
_COMPANION_SHARE: Final = 0.25
_CROPPED_SHARE: Final = 0.2
_TRIES: Final = 12  # with one cast, before deciding that the thing does not suit them
_TOUCHING_M: Final = (-0.018, 0.012)  # for someone of 1.70 m, or less for a child; a pierced wrist is deeper
_APART_M: Final = 0.08
_SMALLEST_PX: Final = 40
_LEAST_SHOWN: Final = 0.4  # of what is in the frame
_LEAST_FRAMED: Final = 0.55


@dataclass(frozen=True)
class SyntheticScene:
    """`person-1` and the one object are the pair that is scored."""

    split: Split
    number: int
    way: str
    touching: bool
    truth: Scene  # its instances carry the noisy observations

    @property
    def person(self) -> Instance:
        return self.truth.instances[0]

    @property
    def thing(self) -> Instance:
        return self.truth.instances[-1]

    @property
    def unfitted(self) -> Scene:
        """All that a fit is given: the camera, with its true focal length, and the observations."""
        return Scene(self.truth.camera, pending=self.truth.observations)


def synthetic_scene(split: Split, number: int) -> SyntheticScene:
    """Categories take turns, and so do their ways of use, so that any run of numbers is a fair sample."""
    turn, place = divmod(number, len(CATEGORIES))
    category = CATEGORIES[place]
    rounds, phase = divmod(turn + place, _APART_EVERY)
    touching = phase != _APART_EVERY - 1
    ways = _WAYS[category][not touching]
    way = ways[(turn + place - rounds if touching else rounds) % len(ways)]
    for attempt in count():
        # Each try has its own stream, so none depends on how far the last one got.
        seed = get_args(Split).index(split), number
        casting, random = (
            np.random.default_rng([*seed, 0, attempt // _TRIES]),
            np.random.default_rng([*seed, 1, attempt]),
        )
        child, accompanied, cropped = casting.random(3) < (_CHILD_SHARE, _COMPANION_SHARE, _CROPPED_SHARE)
        child &= category != "motorcycle"
        kind = 0 if child else int(casting.integers(SHAPES_PER_CATEGORY))  # the first kind is the smallest
        thing = draw_thing(casting, category, split, kind)
        person = draw_person(casting, "person-1", child)
        companion = draw_person(casting, "person-2", casting.random() < _CHILD_SHARE) if accompanied else None
        with suppress(UnnaturalError):
            staged = _believable(Take(random, thing, person, companion), way, touching)
            return SyntheticScene(split, number, way.__name__, touching, _photographed(random, staged, cropped))
    raise AssertionError


def _believable(take: Take, way: _Way, touching: bool) -> Staged:
    staged = way(take)
    solid = Solid(staged.thing)
    least_m, most_m = _TOUCHING_M if touching else (_APART_M, np.inf)
    if not least_m <= solid.gap_m(staged.people[0]) / min(take.person.scale, 1) <= most_m:
        raise UnnaturalError
    if take.companion and len(staged.people) == 1:
        bystander = handling.nearby(take, take.companion, staged.people[0], 0.3, 1.5).posed(solid)
        staged = staged._replace(people=(*staged.people, bystander))
    others = [solid, *map(Solid, staged.people[:1] if take.companion else ())]
    if any(other.gap_m(each) < _TOUCHING_M[0] for each in staged.people[1:] for other in others):
        raise UnnaturalError
    if any(Solid(block).gap_m(each) < -0.04 for each in staged.people for block in staged.furniture):
        raise UnnaturalError
    if min(each.vertices_m()[:, 1].min() for each in (staged.thing, *staged.people)) < -0.02:
        raise UnnaturalError
    return staged


def _photographed(random: Generator, staged: Staged, cropped: bool) -> Scene:
    for _ in range(_TRIES):
        with suppress(UnnaturalError):
            return _observed(random, draw_shot(random, staged, cropped))
    raise UnnaturalError


def _observed(random: Generator, shot: Shot) -> Scene:
    """Refuses a shot in which someone barely shows, or whose pair does not overlap."""
    camera, staged, ground = shot
    subjects, frame = (*staged.people, staged.thing), Box(0, 0, camera.width, camera.height)
    boxes = [Box.around(camera.project(each.vertices_m())) for each in subjects]
    framed = [box.intersection(frame) for box in boxes]
    if not framed[0].intersection(framed[-1]).area or any(
        part.area < _LEAST_FRAMED * box.area or part.longer_side < _SMALLEST_PX
        for box, part in zip(boxes, framed, strict=True)
    ):
        raise UnnaturalError
    everything = (*subjects, *staged.furniture)
    depths_m = depth_maps_m(camera, everything)
    masks = shown(everything, depths_m)[: len(subjects)]
    if (masks.sum(axis=(1, 2)) <= _LEAST_SHOWN * np.isfinite(depths_m[: len(subjects)]).sum(axis=(1, 2))).any():
        raise UnnaturalError
    instances = []
    for each, own_m, cells in zip(subjects, depths_m, masks, strict=False):
        clothing_m = random.uniform(0, 0.01) if each.is_person else 0.0
        mask, landmarks = noisy_mask(random, cells, clothing_m * camera.fx / each.translation_m[2]), None
        if each.is_person:
            seen = seen_landmarks(each, camera, np.where(cells, own_m, -np.inf))
            landmarks = noisy_landmarks(random, each, camera, seen, mask.box.longer_side)
        instances.append(replace(each, observation=replace(each.observation, mask=mask, landmarks=landmarks)))
    return Scene(camera, tuple(instances), ground=ground)

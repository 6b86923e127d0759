"""The pose search for an object with keypoints: they propose poses too, and weigh beside the mask on every pose."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from phosa.fitting.objects import Candidate, PoseSearch
from phosa.fitting.resection import resected
from phosa.fitting.sketches import COST_PER_MISMATCH
from phosa.fitting.solver import State, solve
from phosa.fitting.under_sitters import level_rotation, under_sitters
from phosa.kernels.launch import Device
from phosa.kernels.pose_search import Magnets
from phosa.losses.flexing import rarity
from phosa.losses.layout import Freedom, Layout
from phosa.losses.object_keypoints import sightings
from phosa.losses.posed import Posed
from phosa.model.observation import Observation
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance
from phosa.model.shape import Shape
from phosa.model.stretching import flexed_as_held

TO_PHOTO: Final = Recipe(dict.fromkeys(("silhouette", "object_keypoints", "upright", "scale", "flexing"), 1.0))
_HEADINGS: Final = 8
_PROPOSED: Final = 8
_POLISHED, _POLISHING_STEPS = 4, 4
_APART_COSINE: Final = np.cos(np.radians(20))
# The outline of anything smaller adds little to a network's keypoints, so its poses are not searched as well.
_TELLING_OUTLINE_PX: Final = 48
_FIXING_POINTS, _SURE = 6, 0.1  # so many must be within this share of its size
_DOUBTS_OF_DEPTH: Final = 0.85, 1.0, 1.18


def _any_way(up: Float[np.ndarray, "3"] | None) -> Float[np.ndarray, "starts 3 3"]:
    """Evenly about the vertical, or else over all rotations."""
    if up is None:
        return Rotation.create_group("O").as_matrix()
    turns = Rotation.from_rotvec(np.outer(np.arange(_HEADINGS) * 2 * np.pi / _HEADINGS, up))
    return turns.as_matrix() @ level_rotation(np.eye(3)[0], up)


def _alike(first: Instance, second: Instance) -> bool:
    return first.shape is second.shape and (np.vdot(first.rotation, second.rotation) - 1) / 2 > _APART_COSINE


def _distinct(ranked: Sequence[Instance], most: int) -> list[Instance]:
    kept: list[Instance] = []
    for each in ranked:
        if len(kept) < most and not any(_alike(each, other) for other in kept):
            kept.append(each)
    return kept


class KeypointSearch(PoseSearch):
    """With no keypoints to go by, it is the search by the mask alone."""

    def __init__(
        self, layout: Layout, observation: Observation, exemplars: Sequence[Shape], seed: int, device: Device
    ) -> None:
        current = posed.instance if (posed := layout.posed.get(observation.id)) else None
        self._category, freedom = layout.categories[observation.category], layout.object_freedom
        self._alone = replace(layout, recipe=TO_PHOTO, posed={}, freedom={observation.id: freedom}, links=())
        flexes = freedom is Freedom.BUILD
        super().__init__(
            layout.evidence, observation, self._category, exemplars, seed, device, current, flexes, layout.up
        )
        self._around = layout
        usuals = [self._at_usual_size(each) for each in self.exemplars if each.keypoints and observation.keypoints]
        # An exemplar that lacks the keypoints would be spared their cost, so it is not among the choices.
        self._usuals = [each for each in usuals if sightings(each)] or usuals

    def _at_usual_size(self, shape: Shape) -> Instance:
        usual = Instance.relaxed(self._observation, shape, np.eye(3), np.zeros(3)).grown(self._category.scale)
        usual = flexed_as_held(usual, self._current) if self._current else usual
        return usual.grown(self._current.size_m / usual.size_m) if self._current and usual.holds.size else usual

    def steered_by(self, magnets: Sequence[Magnets] | None) -> list[Candidate]:
        if not self._usuals or self._holds.locked or self._holds.place:
            return super().steered_by(magnets)
        seen, size_px = sightings(self._usuals[0]), self._observation.mask.box.longer_side
        quick = bool(
            seen and (seen.spread_px < _SURE * size_px).sum() >= _FIXING_POINTS and size_px < _TELLING_OUTLINE_PX
        )
        starts = [] if quick else [each for each, _ in super().steered_by(magnets) if not seen or sightings(each)]
        if magnets:
            seated = () if self._holds.heading else under_sitters(self._around, self._alone, self._usuals)
            return self._ranked(map(self._state, (*starts, *seated)))
        proposed = [each for _, each in sorted(self._proposals(), key=lambda each: each[0])]
        starts += _distinct(proposed, _POLISHED if quick else _PROPOSED)
        states = sorted(map(self._state, starts), key=lambda state: state.cost)
        count = 0 if quick else _POLISHED
        polished = (solve(each.layout, _POLISHING_STEPS) for each in states[:count])
        return self._out_of_the_way(self._ranked([*polished, *states[count:]]))

    def _out_of_the_way(self, ranked: Sequence[Candidate]) -> list[Candidate]:
        """What a person hides of a thing is behind them. Poses pay for being in front, until no other could win."""
        people = {name: each for name, each in self._around.posed.items() if each.instance.is_person}
        among = replace(self._alone, recipe=Recipe({"depth": 1.0}), posed=people)
        paid: list[Candidate] = []
        for instance, cost in ranked:
            if paid and cost > min(each.cost for each in paid):
                break
            slid = (Posed(instance.grown(each), among.evidence.camera) for each in _DOUBTS_OF_DEPTH)
            wrong_order = min(State(among.with_posed([each])).cost for each in slid)
            paid.append(Candidate(instance, cost + wrong_order / COST_PER_MISMATCH))
        return sorted([*paid, *ranked[len(paid) :]], key=lambda each: each.cost)

    def _proposals(self) -> Iterator[tuple[float, Instance]]:
        held = self._current.rotation[None] if self._current and self._holds.heading else None
        rotations, camera = _any_way(self._up) if held is None else held, self._alone.evidence.camera
        for usual in self._usuals:
            if seen := sightings(usual):
                flexes = self._flexes and not usual.holds.stretch
                for cost, found in resected(usual, seen, camera, rotations, self._up, flexes):
                    yield cost + rarity(usual.shape), found

    def _state(self, instance: Instance) -> State:
        return State(self._alone.with_posed([Posed(instance, self._alone.evidence.camera)]))

    def _ranked(self, states: Iterable[State]) -> list[Candidate]:
        found = (
            Candidate(each.layout.posed[self._observation.id].instance, each.cost / COST_PER_MISMATCH)
            for each in states
        )
        return sorted(found, key=lambda each: each.cost)

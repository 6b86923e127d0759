"""The pose search: many rotations of every exemplar are scored against the mask, and the best few are refined."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.spatial.transform import Rotation

from phosa.fitting.pose_sets import PoseSet, distinct_best, lookalikes
from phosa.fitting.targets import search_target, start_boxes, window_on
from phosa.kernels.bit_rows import SIZE
from phosa.kernels.launch import Device
from phosa.kernels.pose_search import FLEXES, Magnets, climb
from phosa.kernels.silhouettes import COEFFICIENTS, HINGE, ORIGIN, proxies_of
from phosa.losses.evidence import Evidence
from phosa.losses.flexing import rarity
from phosa.losses.layout import USUAL_UP
from phosa.model.category import Category
from phosa.model.corrections import Holds
from phosa.model.flexing import MOST_SPREADS, hinges, is_stretch
from phosa.model.observation import Observation
from phosa.model.posing import rotation_matrices
from phosa.model.scene import Instance
from phosa.model.shape import Shape
from phosa.model.stretching import flexed_as_held


class _Round(NamedTuple):
    kept: int  # distinct poses, over all exemplars
    margin: float  # of cost above the best, beyond which a pose is dropped
    turned: int  # how many of the best bring their lookalikes
    steps: int
    stride: float


_STARTS: Final = 1500
_ROUNDS: Final = (
    _Round(kept=80, margin=np.inf, turned=0, steps=24, stride=0.8),
    _Round(kept=26, margin=0.5, turned=1, steps=55, stride=0.6),
    _Round(kept=12, margin=0.35, turned=0, steps=110, stride=0.45),
    _Round(kept=12, margin=0.35, turned=1, steps=55, stride=0.35),
)
_CANDIDATES: Final = 16
_MOVE_SPREADS: Final = np.array([0.18, 0.18, 0.1, 2.0, 2.0, 0.07])
_HINGE_MOVE, _STRETCH_MOVE = 1.5, 1.0
# A move in two or three of the numbers gains more often than a move in all of them.
_PLACE_CHANCE, _FLEX_CHANCE = 0.25, 0.1
_HEADING_RAD: Final = np.radians(60)  # how far a search may stray from a heading that the user chose
_FULL_EFFORT_PX: Final = 90  # a smaller mask tells fewer poses apart, and gets fewer starts


class Candidate(NamedTuple):
    instance: Instance
    cost: float


def _any_rotations(
    count: int, up: Float[np.ndarray, "3"] | None, random: np.random.Generator
) -> Float[np.ndarray, "count 3 3"]:
    """Anywhere; or, for an upright thing, mostly from any side and not far from upright."""
    rotations = Rotation.from_quat(random.normal(size=(count, 4))).as_matrix()
    if up is not None:
        biased = round(0.9 * count)
        pitch_rad, roll_rad = np.pi + np.arcsin(-up[2]), np.arctan2(up[0], -up[1])
        angles_rad = (
            random.uniform(0, 2 * np.pi, biased),
            *random.normal((pitch_rad, roll_rad), (0.2, 0.1), (biased, 2)).T,
        )
        rotations[:biased] = Rotation.from_euler("yxz", np.column_stack(angles_rad)).as_matrix()
    return rotations


def _moves(
    steps: int, stride: float, limits: Float[np.ndarray, "exemplars 2 flexes"], random: np.random.Generator
) -> Float[np.ndarray, "steps changes"]:
    flexes = np.append(_HINGE_MOVE, np.full(limits.shape[2] - 1, _STRETCH_MOVE)) * np.ptp(limits, axis=1).any(axis=0)
    spreads = np.append(_MOVE_SPREADS, flexes)
    chances = np.where(np.arange(len(spreads)) < FLEXES, _PLACE_CHANCE, _FLEX_CHANCE)
    changed = random.random((steps, len(spreads))) < chances
    changed[np.arange(steps), np.resize(np.flatnonzero(spreads), steps)] = True
    return stride * spreads * changed * random.normal(size=changed.shape)


class PoseSearch:
    """For one object, over its category's exemplars, or over what the holds on its `current` pose allow.

    Unless it `flexes`, exemplars keep the proportions and hinge angles that they were made with.
    """

    def __init__(
        self,
        evidence: Evidence,
        observation: Observation,
        category: Category,
        exemplars: Sequence[Shape],
        seed: int,
        device: Device,
        current: Instance | None = None,
        flexes: bool = True,
        up: Float[np.ndarray, "3"] = USUAL_UP,
    ) -> None:
        self._observation, self._device, self._current, self._flexes = observation, device, current, flexes
        self._holds = current.holds if current else Holds()
        self._usual_scale, own = category.scale, (current.shape,) if current else ()
        by_name = {shape.name: shape for shape in (*exemplars, *own)}
        self.exemplars = own if self._holds.exemplar else tuple(by_name.values())
        self._proxies = proxies_of(self.exemplars)
        self._limits = np.array([self._flex_limits(shape) for shape in self.exemplars])
        self._camera, self._visibility = window_on(evidence, observation)
        self._up = up if category.upright and not self._holds.heading else None
        self._target = search_target(self._camera, self._visibility, self._up)
        size_px = observation.mask.box.longer_side
        self._effort = np.clip(size_px / _FULL_EFFORT_PX, 0.25, 1.0) * min(len(self.exemplars) / 2, 1.0)
        self._rarities = self._target.flex_weight * np.array([rarity(shape) for shape in self.exemplars])
        lengths_m = np.array([np.ptp(shape.proxy.vertices_m, axis=0).max() for shape in self.exemplars])
        self._start_depths_m = lengths_m * max(evidence.camera.fx / size_px, 1.0)
        # Seeded by its own name, an object's search does not depend on how many came before it.
        self._random = np.random.default_rng([seed, zlib.crc32(observation.id.encode())])

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Distinct poses at the exemplars' usual sizes, best first; none if the mask is too thin to see."""
        return self.steered_by(None)

    def steered_by(self, magnets: Sequence[Magnets] | None) -> list[Candidate]:
        """Candidates found with a set of magnets for each exemplar. Their costs leave the magnets out."""
        if not self._visibility.mask.any() or self._holds.locked or self._holds.place:
            return []
        count = round(self._effort * _STARTS)
        found = self._climbed(self._starts(count), magnets, boxes=start_boxes(count, self._visibility, self._random))
        for kept, margin, turned, steps, stride in _ROUNDS:
            found = distinct_best(found, self.exemplars, max(round(self._effort * kept), 4), margin)
            found = found.joined(lookalikes(found.picked(slice(turned)), upright=self._up is not None))
            found = self._climbed(found, magnets, moves=_moves(steps, stride, self._limits, self._random))
        found = distinct_best(found, self.exemplars, _CANDIDATES)
        found = self._climbed(found, None) if magnets else found
        return [Candidate(self._instance(index, pose), cost) for index, pose, cost in zip(*found, strict=True)]

    def _flex_limits(self, shape: Shape) -> Float[np.ndarray, "2 flexes"]:
        """The least and the greatest that a pose's hinge and coefficients may be."""
        limits, skeleton = np.zeros((2, 1 + self._proxies.directions_m.shape[1])), shape.skeleton
        usual = self._usual(shape)
        stretches = self._flexes and not usual.holds.stretch
        most = MOST_SPREADS * is_stretch(shape) * stretches  # modes are left to the solver
        limits[:, 1 : 1 + len(usual.coefficients)] = usual.coefficients - most, usual.coefficients + most
        for name, joint, *ends_rad in hinges(shape)[:1]:
            angles_rad = ends_rad if self._flexes and name not in usual.holds.joints else usual.angles_rad[joint, 0]
            limits[:, 0] = (angles_rad - skeleton.relaxed_rad[joint, 0]) / skeleton.spread_rad[joint, 0]
        return limits

    def _usual(self, shape: Shape) -> Instance:
        """As it was made, but for what the user holds."""
        usual = Instance.relaxed(self._observation, shape, np.eye(3), np.zeros(3))
        return flexed_as_held(usual, self._current) if self._current else usual

    def _starts(self, count: int) -> PoseSet:
        if self._current and self._holds.heading:
            turns = rotation_matrices(self._random.normal(0, _HEADING_RAD / 3, (count, 3)))
            rotations = turns @ self._current.rotation
        else:
            rotations = self._random.permutation(_any_rotations(count, self._up, self._random))
        shares = np.sqrt([shape.prevalence for shape in self.exemplars]).cumsum()
        exemplars = np.searchsorted(shares, np.arange(count) / count * shares[-1], side="right")
        origins_m = self._start_depths_m[exemplars, None] * self._camera.rays(np.full(2, SIZE / 2))
        flexes = np.zeros((count, self._limits.shape[2]))
        flexes[:, 0] = self._random.standard_t(4, count)
        flexes = flexes.clip(self._limits[exemplars, 0], self._limits[exemplars, 1])
        return PoseSet(exemplars, np.column_stack([rotations.reshape(count, 9), origins_m, flexes]), np.empty(count))

    def _climbed(
        self,
        found: PoseSet,
        magnets: Sequence[Magnets] | None,
        boxes: np.ndarray | None = None,
        moves: np.ndarray | None = None,
    ) -> PoseSet:
        poses, costs = climb(
            self._proxies,
            self._target,
            found.exemplars,
            found.poses,
            limits=self._limits,
            magnets=magnets,
            boxes=boxes,
            moves=moves,
            device=self._device,
        )
        if self._current and self._holds.heading:
            cosines = (poses[:, :ORIGIN] @ self._current.rotation.ravel() - 1) / 2
            costs[cosines < np.cos(_HEADING_RAD)] = np.inf
        return PoseSet(found.exemplars, poses, costs + self._rarities[found.exemplars])

    def _instance(self, exemplar: int, pose: Float[np.ndarray, "numbers"]) -> Instance:
        shape = self.exemplars[exemplar]
        skeleton, angles_rad = shape.skeleton, shape.skeleton.relaxed_rad.copy()
        for hinge in hinges(shape)[:1]:
            angles_rad[hinge.joint, 0] += pose[HINGE] * skeleton.spread_rad[hinge.joint, 0]
        found = Instance(
            self._observation,
            shape,
            pose[:ORIGIN].reshape(3, 3),
            pose[ORIGIN:HINGE],
            1.0,
            pose[COEFFICIENTS:][: len(shape.proxy.directions_m)],
            angles_rad.clip(skeleton.lower_rad, skeleton.upper_rad),
        ).grown(self._usual_scale)
        found = flexed_as_held(found, self._current) if self._current else found
        return found.grown(self._current.size_m / found.size_m) if self._current and self._holds.size else found

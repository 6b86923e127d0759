"""The pose search: many rotations of every exemplar are scored against the mask, and the best few are refined."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import ndimage
from scipy.spatial.transform import Rotation

from phosa.kernels.bit_rows import SIZE, pack
from phosa.kernels.launch import Device
from phosa.kernels.pose_search import DISTANCE_BITS, NO_MAGNETS, Magnets, Target, climb
from phosa.losses.evidence import Evidence, Visibility
from phosa.losses.layout import USUAL_UP
from phosa.losses.rig import rig_of
from phosa.losses.silhouette import HIDDEN_SHARE
from phosa.losses.upright import UP_SPREADS
from phosa.model.camera import Camera
from phosa.model.category import Category
from phosa.model.corrections import Holds
from phosa.model.mask import Box
from phosa.model.observation import Observation
from phosa.model.posing import rotation_matrices
from phosa.model.scene import Instance
from phosa.model.shape import Shape


class _Round(NamedTuple):
    kept: int  # distinct poses, over all exemplars
    steps: int
    stride: float


_STARTS: Final = 3000
_ROUNDS: Final = (_Round(kept=240, steps=40, stride=1.0), _Round(kept=48, steps=160, stride=0.6))
_CANDIDATES: Final = 16
_LEAST_DIFFERENCE: Final = 0.3  # between distinct poses; a turn by 1 radian makes a difference of about 1
_MOVE_SPREADS: Final = np.array([0.18, 0.18, 0.1, 2.0, 2.0, 0.07])
# Costs are in units of the mask's area, so that 0.2 is an IoU of about 0.8.
_CHAMFER_WEIGHT, _OFFSCREEN_WEIGHT, _LEAN_WEIGHT = 0.5, 0.02, 0.01
_HEADING_RAD: Final = np.radians(60)  # how far a search may stray from a heading that the user chose
_FULL_EFFORT_PX: Final = 90  # a smaller mask tells fewer poses apart, and gets fewer starts


class Candidate(NamedTuple):
    instance: Instance
    cost: float


class _Poses(NamedTuple):
    exemplars: np.ndarray  # each pose's index among the category's
    poses: np.ndarray
    costs: np.ndarray


def _window(evidence: Evidence, observation: Observation) -> tuple[Box, Visibility]:
    """A square around the mask, wider the more of its surroundings are hidden."""
    box = observation.mask.box

    def square(factor: float) -> tuple[Box, Visibility]:
        window = Box.around(box.centre[None]).grown(factor * box.longer_side / 2)
        fine = evidence.visibility(observation, window, 2 * SIZE, 2 * SIZE)
        mask, hidden = (each.reshape(SIZE, 2, SIZE, 2).mean(axis=(1, 3)) >= 0.5 for each in fine)
        return window, Visibility(mask, hidden & ~mask)

    mask, hidden = square(1.2)[1]
    around = ndimage.binary_dilation(mask, iterations=2) & ~mask
    return square(1.15 + 0.7 * float(hidden[around].mean() if around.any() else 0.0))


def _window_camera(camera: Camera, window: Box) -> Camera:
    zoom = SIZE / window.width
    return Camera(
        SIZE, SIZE, camera.fx * zoom, camera.fy * zoom, (camera.cx - window.x) * zoom, (camera.cy - window.y) * zoom
    )


def search_target(camera: Camera, visibility: Visibility, upright: bool) -> Target:
    mask, hidden = visibility
    area = max(int(mask.sum()), 1)
    edge = mask & ~ndimage.binary_erosion(mask)
    distances = np.minimum(ndimage.distance_transform_edt(~edge), 2**DISTANCE_BITS - 1).astype(int)
    # Going off the window costs little on a side where the object would be hidden anyway.
    open_sides = 1 - np.array([hidden[:, 0].mean(), hidden[0].mean(), hidden[:, -1].mean(), hidden[-1].mean()])
    return Target(
        (camera.fx, camera.fy, camera.cx, camera.cy),
        pack(mask),
        pack(hidden),
        pack(np.array([distances >> bit & 1 for bit in range(DISTANCE_BITS)], bool)),
        mismatch_weight=1 / area,
        hidden_weight=HIDDEN_SHARE / area,
        chamfer_weight=_CHAMFER_WEIGHT / area,
        offscreen_weights=tuple((_OFFSCREEN_WEIGHT * (0.1 + 0.9 * open_sides)).tolist()),
        usual_up=tuple(USUAL_UP.tolist()),
        lean_weights=tuple((upright * _LEAN_WEIGHT / UP_SPREADS**2).tolist()),
    )


def _any_rotations(count: int, upright: bool, random: np.random.Generator) -> Float[np.ndarray, "count 3 3"]:
    """Anywhere; or, for an upright thing, mostly from any side at a usual elevation."""
    rotations = Rotation.from_quat(random.normal(size=(count, 4))).as_matrix()
    if upright:
        biased = round(0.85 * count)
        degrees = random.uniform(0, 360, biased), 180 + random.uniform(-15, 45, biased), random.normal(0, 8, biased)
        rotations[:biased] = Rotation.from_euler("yxz", np.column_stack(degrees), degrees=True).as_matrix()
    return rotations


def _start_boxes(count: int, visibility: Visibility, random: np.random.Generator) -> Float[np.ndarray, "count 4"]:
    """The mask's box, pushed out at random on each side where the mask ends against something that may hide it."""
    mask, hidden = visibility
    x, y, width, height = Box.around(np.argwhere(mask)[:, ::-1] + 0.5).grown(0.5)
    rows, columns = slice(int(y), int(y + height)), slice(int(x), int(x + width))
    beyond = (
        hidden[rows, : columns.start],
        hidden[: rows.start, columns],
        hidden[rows, columns.stop :],
        hidden[rows.stop :, columns],
    )
    chances = np.array([min(side.mean(), 0.6) if side.size else 0.0 for side in beyond])
    pushes = (random.random((count, 4)) < chances) * random.exponential(0.25 * max(width, height), (count, 4))
    return np.array([x, y, x + width, y + height]) + pushes * (-1, -1, 1, 1)


def _moves(steps: int, stride: float, random: np.random.Generator) -> Float[np.ndarray, "steps 6"]:
    # A move in two or three of the six numbers gains more often than a move in all of them.
    changed = random.random((steps, 6)) < 0.25
    changed[np.arange(steps), np.arange(steps) % 6] = True
    return stride * _MOVE_SPREADS * changed * random.normal(size=(steps, 6))


@lru_cache(maxsize=256)
def _moments(shape: Shape) -> tuple[Float[np.ndarray, "3 3"], Float[np.ndarray, "3 parts"]]:
    """What tells two poses apart: how the shape spreads, and the way to each part. A bat's roll changes neither."""
    values, axes = np.linalg.eigh(np.cov(shape.proxy.vertices_m.T))
    size_m = np.sqrt(values[-1])
    ways_m = np.array([points.vertices_m.mean(axis=0) for points in rig_of(shape).part_points.values()]).T
    # A part near the middle, such as a board's deck, must still tell which side is up.
    return axes * np.sqrt(values) @ axes.T / size_m, ways_m / (np.linalg.norm(ways_m, axis=0) + 0.02 * size_m) * 0.6


def _distinct_best(found: _Poses, exemplars: Sequence[Shape], count: int) -> _Poses:
    chosen: list[int] = []
    for index, shape in enumerate(exemplars):
        own = np.flatnonzero((found.exemplars == index) & np.isfinite(found.costs))
        own = own[found.costs[own].argsort(kind="stable")][: 4 * count]
        rotations, (spread, ways) = found.poses[own, :9].reshape(-1, 3, 3), _moments(shape)
        looks = np.concatenate([0.7 * rotations @ spread @ rotations.mT, rotations @ ways[:, 1:]], axis=2)
        looks = np.column_stack([looks.reshape(len(own), 3 * looks.shape[2]), np.log(found.poses[own, 11])])
        squares = (looks**2).sum(axis=1)
        alike, left = squares[:, None] + squares - 2 * looks @ looks.T < _LEAST_DIFFERENCE**2, np.ones(len(own), bool)
        for rank in range(len(own)):
            if left[rank]:
                chosen.append(own[rank])
                left &= ~alike[rank]
    best = np.array(chosen, int)[found.costs[chosen].argsort(kind="stable")[:count]]
    return _Poses(*(each[best] for each in found))


class PoseSearch:
    """For one object, over its category's exemplars, or over what the holds on its `current` pose allow."""

    def __init__(
        self,
        evidence: Evidence,
        observation: Observation,
        category: Category,
        exemplars: Sequence[Shape],
        seed: int,
        device: Device,
        current: Instance | None = None,
    ) -> None:
        self._observation, self._upright, self._device, self._current = observation, category.upright, device, current
        self._holds = current.holds if current else Holds()
        self._usual_scale, own = category.scale, (current.shape,) if current else ()
        by_name = {shape.name: shape for shape in (*exemplars, *own)}
        self.exemplars = own if self._holds.exemplar else tuple(by_name.values())
        window, self._visibility = _window(evidence, observation)
        self._camera = _window_camera(evidence.camera, window)
        self._target = search_target(self._camera, self._visibility, category.upright and not self._holds.heading)
        size_px = observation.mask.box.longer_side
        self._effort = np.clip(size_px / _FULL_EFFORT_PX, 0.25, 1.0) * min(len(self.exemplars) / 2, 1.0)
        self._start_depth_m = category.length_m / category.scale * max(evidence.camera.fx / size_px, 1.0)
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
        count, random = round(self._effort * _STARTS), self._random
        starts = np.tile([SIZE / 2, SIZE / 2, self._start_depth_m], (count, 1))
        poses = np.column_stack([self._start_rotations(count).reshape(count, 9), starts])
        found = _Poses(np.arange(count) % len(self.exemplars), poses, np.empty(count))
        found = self._climbed(found, magnets, boxes=_start_boxes(count, self._visibility, random))
        for kept, steps, stride in _ROUNDS:
            found = _distinct_best(found, self.exemplars, round(self._effort * kept))
            found = self._climbed(found, magnets, moves=_moves(steps, stride, random))
        found = self._climbed(_distinct_best(found, self.exemplars, _CANDIDATES), None)
        return [Candidate(self._instance(index, pose), cost) for index, pose, cost in zip(*found, strict=True)]

    def _start_rotations(self, count: int) -> Float[np.ndarray, "count 3 3"]:
        if self._current and self._holds.heading:
            return rotation_matrices(self._random.normal(0, _HEADING_RAD / 3, (count, 3))) @ self._current.rotation
        return _any_rotations(count, self._upright, self._random)

    def _climbed(
        self,
        found: _Poses,
        magnets: Sequence[Magnets] | None,
        boxes: np.ndarray | None = None,
        moves: np.ndarray | None = None,
    ) -> _Poses:
        for index in np.unique(found.exemplars):
            own = found.exemplars == index
            found.poses[own], found.costs[own] = climb(
                self.exemplars[index].proxy,
                self._target,
                found.poses[own],
                magnets=magnets[index] if magnets else NO_MAGNETS,
                boxes=None if boxes is None else boxes[own],
                moves=moves,
                device=self._device,
            )
        if self._current and self._holds.heading:
            cosines = (found.poses[:, :9] @ self._current.rotation.ravel() - 1) / 2
            found.costs[cosines < np.cos(_HEADING_RAD)] = np.inf
        return found

    def _instance(self, exemplar: int, pose: Float[np.ndarray, "12"]) -> Instance:
        translation_m = pose[11] * self._camera.rays(pose[9:11])
        found = Instance.relaxed(self._observation, self.exemplars[exemplar], pose[:9].reshape(3, 3), translation_m)
        found = replace(found, holds=self._holds).grown(self._usual_scale)
        return found.grown(self._current.size_m / found.size_m) if self._current and self._holds.size else found

"""What every way of using a thing starts from, and what it gives."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from phosa.evaluation.synthetic.solids import Solid
from phosa.evaluation.synthetic.stances import SIDES, Stance, moved, turn
from phosa.model.scene import Instance


class Staged(NamedTuple):
    thing: Instance
    people: tuple[Instance, ...]  # the one who is scored comes first
    furniture: tuple[Instance, ...] = ()  # hides what is behind it, and has no mask

    def moved(self, rotation: Rotation, shift_m: ArrayLike = (0, 0, 0)) -> "Staged":
        people, furniture = (tuple(moved(each, rotation, shift_m) for each in group) for group in self[1:])
        return Staged(moved(self.thing, rotation, shift_m), people, furniture)


@dataclass
class Take:
    """One try at a scene. The thing stands on the origin, facing +Z."""

    random: Generator
    thing: Instance
    person: Instance
    companion: Instance | None

    def between(self, least: float, most: float) -> float:
        return float(self.random.uniform(least, most))

    def about(self, usual: float, spread: float) -> float:
        return float(self.random.normal(usual, spread))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def side(self, left_share: float = 0.5) -> tuple[str, int]:
        side = "left" if self.chance(left_share) else "right"
        return side, SIDES[side]

    def part_m(self, part: str, sign: int = 0) -> np.ndarray:
        """The vertices of a part of the thing: all, or the half of them that is to one side."""
        points_m = self.thing.vertices_m()[self.thing.shape.parts[part]]
        return points_m[sign * (points_m[:, 0] - points_m[:, 0].mean()) >= 0]

    def top_m(self, part: str, left_m: float, ahead_m: float) -> np.ndarray:
        """The point of a part that is about there, seen from above."""
        points_m = self.part_m(part)
        nearest = np.linalg.norm(points_m[:, ::2] - (left_m, ahead_m), axis=1).round(6).argsort(kind="stable")[:4]
        return np.array([left_m, points_m[nearest, 1].max(), ahead_m])

    def stance(self, place_m: ArrayLike = (0, 0, 0), yaw_deg: float = 0.0) -> Stance:
        return Stance(self.random, self.person, place_m, yaw_deg)

    def staged(self, stance: Stance) -> Staged:
        return Staged(self.thing, (stance.posed(Solid(self.thing)),))

    def tilted(self, staged: Staged, pitch_deg: float, roll_deg: float, lift_m: float = 0.0) -> Staged:
        """All together, and then raised until the lowest point is `lift_m` above the ground."""
        staged = staged.moved(turn(0, pitch_deg, roll_deg))
        lowest_m = min(each.vertices_m()[:, 1].min() for each in (staged.thing, *staged.people))
        return staged.moved(turn(), (0, lift_m - lowest_m, 0))

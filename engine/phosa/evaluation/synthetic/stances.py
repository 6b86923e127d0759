"""A person's pose, drawn at random a few limbs at a time. The world has +Y up, and its ground at y = 0."""

from dataclasses import replace
from typing import Final, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from phosa.evaluation.synthetic.solids import Solid, clearances
from phosa.model.scene import Instance
from phosa.shapes.reaching import Aim, Reaching

SIDES: Final = {"left": 1, "right": -1}
UP: Final = np.array([0.0, 1.0, 0.0])
FREE: Final = np.nan
SOLE_M: Final = 0.008  # from the middle of a sole to what it stands on
_MOST_MISSED_M: Final = 0.015
_MOST_SUNK_M: Final = 0.015


class UnnaturalError(Exception):
    """What was drawn cannot be posed or photographed, so draw again."""


def turn(yaw_deg: float = 0.0, pitch_deg: float = 0.0, roll_deg: float = 0.0) -> Rotation:
    """Leaning to its right, tipped forward, and then turned to its left."""
    return Rotation.from_euler("YXZ", (yaw_deg, pitch_deg, roll_deg), degrees=True)


def moved(instance: Instance, rotation: Rotation, shift_m: ArrayLike = (0, 0, 0)) -> Instance:
    matrix = rotation.as_matrix()
    return replace(
        instance, rotation=matrix @ instance.rotation, translation_m=matrix @ instance.translation_m + np.array(shift_m)
    )


class Stance:
    """Goals for a person who faces `yaw_deg`, with their seat at or above `place_m`."""

    def __init__(self, random: Generator, person: Instance, place_m: ArrayLike, yaw_deg: float = 0.0) -> None:
        self.random, self.person, self.yaw_deg = random, person, yaw_deg
        self.place_m = np.array(place_m, float)
        self.points_m: dict[str, np.ndarray] = {}
        self.headings: dict[str, Rotation] = {}
        self.aims: list[Aim] = []
        self.easy_deg = random.normal(0, 0.35, person.angles_rad.shape) * np.degrees(person.shape.skeleton.spread_rad)
        self.bend("head", 0, random.normal(0, 18), 0)
        self.leaning(random.normal(2, 4), random.normal(3, 5))
        self.arms(lively=0.25)

    def near(self, left_m: float, up_m: float, ahead_m: float) -> np.ndarray:
        """A point from the place, the way they face, for someone of their size."""
        return self.place_m + self.person.scale * turn(self.yaw_deg).apply((left_m, up_m, ahead_m))

    def bend(self, joint: str, *angles_deg: float) -> None:
        """A right joint's angles are given as for the left."""
        mirror = (1, -1, -1) if joint.startswith("right") else (1, 1, 1)
        self.easy_deg[self.person.shape.skeleton.names.index(joint)] = np.multiply(angles_deg, mirror)

    def leaning(self, pelvis_deg: float, chest_deg: float, twist_deg: float = 0.0) -> Self:
        """The chest does so only as far as the hands leave it free to."""
        self.headings["pelvis"] = turn(self.yaw_deg, pelvis_deg, self.random.normal(0, 3))
        for joint in ("spine1", "spine2", "spine3"):
            self.bend(joint, (chest_deg - pelvis_deg) / 3, twist_deg / 3, self.random.normal(0, 2))
        self.bend("neck", -0.5 * max(chest_deg, 0) + self.random.normal(5, 7), self.random.normal(0, 12), 0)
        return self

    def arms(self, lively: float) -> Self:
        """For each arm that is given nothing to hold, `lively` is the chance that it does not just hang."""
        between = self.random.uniform
        for side in SIDES:
            if self.random.random() < lively:
                self.bend(f"{side}_shoulder", between(-45, 20), between(-70, 20), between(-65, 25))
                self.bend(f"{side}_elbow", 0, between(-105, -8), 0)
            else:
                self.bend(f"{side}_shoulder", between(-22, 18), between(-18, 10), between(-72, -56))
                self.bend(f"{side}_elbow", 0, between(-45, -8), 0)
            self.bend(f"{side}_collar", 0, 0, between(-14, -4))
        return self

    def foot(self, side: str, on_m: np.ndarray, yaw_deg: float | None = None, pitch_deg: float = 0.0) -> Self:
        toeing_deg = SIDES[side] * self.random.uniform(-3, 22) if yaw_deg is None else yaw_deg
        self.points_m[f"{side}_foot"] = on_m + SOLE_M * UP
        self.headings[f"{side}_ankle"] = turn(self.yaw_deg + toeing_deg, pitch_deg)
        return self

    def palm(self, side: str, on_m: np.ndarray, facing: ArrayLike | None = None) -> Self:
        self.points_m[f"{side}_palm"] = on_m
        self.bend(f"{side}_shoulder", -15, -35, -55)
        self.bend(f"{side}_elbow", 0, -45, 0)
        if facing is not None:
            self.aims.append(Aim(f"{side}_wrist", -UP, facing))
        return self

    def knees(self, bent_deg: float, apart_deg: float = 4.0) -> Self:
        for side in SIDES:
            self.bend(f"{side}_hip", -0.6 * bent_deg, apart_deg, apart_deg)
            self.bend(f"{side}_knee", bent_deg, 0, 0)
        return self

    def standing(self, crouch: float = 0.0, stride_m: float | None = None, apart_m: float | None = None) -> Self:
        """On the level of the place. A `crouch` of 1 is a deep one."""
        stride_m = self.random.normal(0, 0.13) if stride_m is None else stride_m
        apart_m = self.random.uniform(0.08, 0.17) + 0.15 * crouch if apart_m is None else apart_m
        for side, sign in SIDES.items():
            self.foot(side, self.near(sign * apart_m, 0, 0.04 + sign * stride_m))
        return self.balanced(crouch)

    def balanced(self, crouch: float) -> Self:
        """With the body's weight over the place."""
        self.points_m["seat"] = self.near(self.random.normal(0, 0.025), 0, -0.07 - 0.17 * crouch)
        self.points_m["seat"][1] = self.near(0, 0.76 - 0.36 * crouch, 0)[1] if crouch else FREE
        if crouch:
            self.leaning(8 + 25 * crouch, self.random.uniform(20, 60) * crouch + 5, self.random.normal(0, 18))
        return self.knees(6 + 95 * crouch)

    def seated(self, floor_m: float = 0.0) -> Self:
        """With feet on the floor, unless the legs are too short."""
        self.points_m["seat"] = self.place_m + 0.012 * UP
        self.knees(85)
        for side, sign in SIDES.items():
            self.bend(f"{side}_hip", -80, 5, self.random.uniform(0, 18))
            if self.place_m[1] - floor_m < 0.49 * self.person.scale:
                foot_m = self.near(sign * self.random.uniform(0.07, 0.24), 0, self.random.uniform(0.4, 0.72))
                self.foot(side, np.array([foot_m[0], floor_m, foot_m[2]]))
        return self

    def hands_on_thighs(self) -> Self:
        for side, sign in SIDES.items():
            if self.random.random() < 0.75:
                self.palm(side, self.near(sign * self.random.uniform(0.04, 0.16), *self.random.uniform(0.18, 0.3, 2)))
        return self

    def posed(self, *solids: Solid) -> Instance:
        person, scale = self.person, self.person.scale
        skeleton = person.shape.skeleton

        def obstacles(points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            distances_m, away = clearances(solids, points_m * scale)
            return distances_m / scale, away

        points_m = {part: point_m / scale for part, point_m in self.points_m.items()}
        easy_rad = np.radians(self.easy_deg).clip(skeleton.lower_rad, skeleton.upper_rad)
        reaching = Reaching(person.shape, person.coefficients, points_m, self.headings, easy_rad, self.aims, obstacles)
        (rotation, translation_m, angles_rad), missed_m, sunk_m = reaching.solve()
        if missed_m > _MOST_MISSED_M or sunk_m > _MOST_SUNK_M:
            raise UnnaturalError
        return replace(person, rotation=rotation, translation_m=translation_m * scale, angles_rad=angles_rad)

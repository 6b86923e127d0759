"""Arranges props about the object of a render: some that hide it, and some behind it."""

from enum import StrEnum
from typing import Final

import numpy as np
from numpy.random import Generator

from phosa.model.topology import SEAT, TOPOLOGIES
from phosa.training.props import Prop, person, solid, thing

_SEAT_CORNERS: Final = [
    SEAT.names.index(f"{side}_seat_{end}") for side in ("left", "right") for end in ("rear", "front")
]


class Occlusion(StrEnum):
    NONE = "fully visible"
    TRUNCATED = "truncated"
    PEOPLE = "behind people"
    ITS_KIND = "behind its kind"
    OTHER = "behind clutter"


class Stock:
    """Shapes take longer to make than to draw, so each serves several renders."""

    def __init__(self, random: Generator, count: int) -> None:
        self._random = random
        self._things = {category: [thing(random, category) for _ in range(count)] for category in TOPOLOGIES}
        self._people = {seated: [person(random, seated) for _ in range(count)] for seated in (False, True)}

    def thing(self, category: str) -> Prop:
        stretch = np.exp(self._random.normal(0, 0.03 if category == "car" else 0.07, 3))
        return self._any(self._things[category]).moved(stretch=stretch)

    def person(self, seated: bool) -> Prop:
        return self._any(self._people[seated])

    def _any(self, props: list[Prop]) -> Prop:
        return props[self._random.integers(len(props))]


class Staging:
    """The object stands on the origin. `yaw_rad` is the bearing of the camera from its front, towards its left."""

    def __init__(self, random: Generator, stock: Stock, category: str, yaw_rad: float) -> None:
        self._random, self._stock, self._category, self._yaw_rad = random, stock, category, yaw_rad
        self.object = stock.thing(category)
        self.size_m = np.ptp(self.object.vertices_m, axis=0)

    def occluders(self, occlusion: Occlusion) -> list[Prop]:
        random, indoors = self._random, self._category != "car"
        count = random.integers(1, 3)
        match occlusion:
            case Occlusion.PEOPLE if indoors and random.random() < 0.85:
                places = random.permutation([0.2, 0.5, 0.8])[:count] if self._category == "couch" else [0.5]
                return [self._on_seat(self._stock.person(True), across, 0.3) for across in places]
            case Occlusion.PEOPLE:
                return [self._beside(self._stock.person(False), 0.6) for _ in range(count)]
            case Occlusion.ITS_KIND:
                return [self._neighbour(0.9)]
            case Occlusion.OTHER if indoors and random.random() < 0.6:
                return self._table()
            case Occlusion.OTHER:
                return [self._beside(self._lump(0.7), 0.7) for _ in range(count)]
        return []

    def background(self) -> list[Prop]:
        random = self._random
        props = [self._beside(self._lump(2), 1.2, behind=True) for _ in range(random.integers(1, 5))]
        if random.random() < 0.35:
            props.append(self._neighbour(1.0, behind=True))
        if random.random() < 0.2:
            props.append(self._beside(self._stock.person(False), 1.0, behind=True))
        return props

    def cushions(self) -> list[Prop]:
        """A segmenter counts them as part of a couch."""
        random = self._random
        count = random.integers(4) if self._category == "couch" else 0
        lumps = (
            solid(random.random() < 0.7).moved(stretch=random.uniform(0.7, 1.2, 3) * (0.5, 0.45, 0.2))
            for _ in range(count)
        )
        return [self._on_seat(lump, random.uniform(0.1, 0.9), 0.2) for lump in lumps]

    def _on_seat(self, prop: Prop, across: float, forward: float) -> Prop:
        shares = np.outer((across, 1 - across), (1 - forward, forward)).ravel()
        return prop.moved(shares @ self.object.keypoints_m[_SEAT_CORNERS], self._random.normal(0, 0.2))

    def _lump(self, most: float) -> Prop:
        """A post, a wall, a bush or a box."""
        size_m = most * self.size_m.max() * np.exp(self._random.uniform((-3, -1.7, -3), 0))
        return solid(self._random.random() < 0.3).moved(stretch=size_m)

    def _neighbour(self, spread_rad: float, behind: bool = False) -> Prop:
        """Cars mostly stand in line, and chairs in sets."""
        alike = self._category == "chair" and self._random.random() < 0.6
        other = self.object if alike else self._stock.thing(self._category)
        return self._beside(other, spread_rad, behind, in_line=self._random.random() < 0.7)

    def _beside(self, prop: Prop, spread_rad: float, behind: bool = False, in_line: bool = False) -> Prop:
        """Clear of the object, and roughly on the camera's side of it or the other."""
        random = self._random
        prop = prop.moved(yaw_rad=np.pi * (random.integers(2) if in_line else random.uniform(0, 2)))
        bearing_rad = self._yaw_rad + np.pi * behind + random.uniform(-spread_rad, spread_rad)
        way = np.array([np.sin(bearing_rad), 0, np.cos(bearing_rad)])
        clear_m = ((self.size_m + np.ptp(prop.vertices_m, axis=0)) / 2 / (abs(way) + 1e-6)).min()
        return prop.moved(way * clear_m * random.uniform(1.02, 1.5))

    def _table(self) -> list[Prop]:
        random, block = self._random, solid(False)
        high_m = random.uniform(0.68, 0.78) if self._category == "chair" else random.uniform(0.35, 0.55)
        wide_m, deep_m, thick_m = random.uniform(0.7, 1.6), random.uniform(0.5, 1), random.choice([0.04, 0.1, 0.3])
        middle_m = np.array([random.normal(0, 0.3), 0, (self.size_m[2] + deep_m) / 2 + random.uniform(-0.25, 0.3)])
        top = block.moved(np.add(middle_m, (0, high_m - thick_m, 0)), stretch=(wide_m, thick_m, deep_m))
        corners_m = [middle_m + np.array([x * wide_m, 0, z * deep_m]) for x in (-0.45, 0.45) for z in (-0.45, 0.45)]
        return [top, *(block.moved(each, stretch=(0.05, high_m - thick_m, 0.05)) for each in corners_m)]

"""A frisbee, dome up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import WHITE, Kit, spun
from phosa.shapes.solid import UP, Solid


@dataclass(frozen=True)
class Frisbee(Design):
    category: ClassVar = "frisbee"

    diameter_m: float = 0.26
    height_m: float = 0.032
    colour: Colour = (240, 132, 40)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """The proxy is not hollow."""
        hollow = [(0.9, 0.0), (0.8, 0.7), (0.6, 0.92), (0.0, 0.94)]
        rim = [(0.0, 0.98), (0.3, 1.0), (0.62, 0.97), (0.82, 0.88)]
        dome = [(0.91, 0.72), (0.93, 0.64), (0.98, 0.3), (1.0, 0.0)]
        profile = np.array(kit.pick([*hollow, *rim, *dome], [*rim, dome[-1]]))
        radius_m = self.diameter_m / 2
        disc = spun(self.colour, profile * (self.height_m, radius_m), kit.pick(56, 24))
        out = np.linalg.norm(disc.centres_m[:, ::2], axis=1) / radius_m
        yield disc.painted(WHITE, disc.facing(UP) & (out > 0.64) & (out < 0.72)).labelled("rim", out > 0.72)


EXEMPLARS = {"disc": Frisbee()}

"""Balls. Most are about the size of either a tennis ball or a football, and few are in between."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
from manifold3d import Manifold

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, WHITE, Kit, sweep
from phosa.shapes.solid import Solid, circle, unit


def _sphere(colour: Colour, radius_m: float, sides: int) -> Solid:
    return Solid.from_manifold(colour, Manifold.sphere(radius_m, sides))


@dataclass(frozen=True)
class TennisBall(Design):
    category: ClassVar = "sports ball"

    diameter_m: float = 0.07  # between a tennis ball and a baseball
    colour: Colour = (206, 222, 62)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        radius_m = self.diameter_m / 2
        yield _sphere(self.colour, radius_m, kit.pick(40, 36)).labelled("cover")
        if kit.fine:
            turn = np.linspace(0.0, 2 * np.pi, 64, endpoint=False)
            x, y = 0.7 * np.cos(turn) + 0.3 * np.cos(3 * turn), 0.7 * np.sin(turn) - 0.3 * np.sin(3 * turn)
            seam_m = unit(np.column_stack([x, y, 0.92 * np.sin(2 * turn)])) * (radius_m - 0.0012)
            yield sweep(WHITE, seam_m, 0.0018 * circle(6), loop=True)


@dataclass(frozen=True)
class Football(Design):
    category: ClassVar = "sports ball"

    diameter_m: float = 0.22

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """An icosahedron, with its corners cut off as black pentagons, and inflated."""
        if not kit.fine:
            yield _sphere(WHITE, self.diameter_m / 2, 36)
            return
        golden = (1 + np.sqrt(5)) / 2
        corners = unit([np.roll((0, a, b * golden), shift) for a, b, shift in product((-1, 1), (-1, 1), range(3))])
        thirds = [2 * near + far for near, far in product(corners, corners) if 0.4 < near @ far < 0.5]
        flat = Solid.from_manifold(WHITE, Manifold.hull_points(np.array(thirds)).refine(4))
        ball = Solid.of(WHITE, unit(flat.vertices_m) * self.diameter_m / 2, flat.faces)
        yield ball.painted(BLACK, (flat.normals @ corners.T).max(axis=1) > 0.99).labelled("cover")


EXEMPLARS = {"small": TennisBall(), "large": Football()}

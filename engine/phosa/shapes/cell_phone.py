"""A phone, standing on end. Its user faces the screen, which is at -Z."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import ClassVar, Final

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import BLACK, WHITE, Kit, spun
from phosa.shapes.solid import LEFT, UP, Solid

_ICONS: Final = (WHITE, (240, 180, 60), (96, 196, 120), (226, 88, 84), (170, 214, 244))


@dataclass(frozen=True)
class CellPhone(Design):
    category: ClassVar = "cell phone"

    height_m: float = 0.135
    width_m: float = 0.066
    thickness_m: float = 0.01
    colour: Colour = (58, 60, 68)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        """Made lying on its screen, and then stood up."""
        yield from (piece.turned(LEFT, 90) for piece in self._lying(kit))

    def _lying(self, kit: Kit) -> Iterator[Solid]:
        width_m, height_m, under_m = self.width_m, self.height_m, -self.thickness_m
        case = kit.pad(self.colour, (width_m, self.thickness_m, height_m), 0.004, 0.012)
        yield case.topped("case")
        if kit.fine:
            yield kit.box((70, 130, 200), UP * under_m, (width_m - 0.009, 0.0006, height_m - 0.016))
            for column, row in product(range(4), range(6)):
                centre_m = ((column - 1.5) * 0.2 * width_m, under_m, (row - 2.5) * 0.135 * height_m)
                yield kit.box(_ICONS[(column + 3 * row) % 5], centre_m, (0.13 * width_m, 0.001, 0.13 * width_m))
            yield spun(BLACK, [(-0.001, 0.006), (0.0006, 0.006)], 16).moved((0.28 * width_m, 0.0, -0.39 * height_m))


EXEMPLARS = {"smartphone": CellPhone()}

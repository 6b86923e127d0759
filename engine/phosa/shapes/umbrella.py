"""An umbrella, the way up that it is carried: the handle is at the bottom when open, and on top when furled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from phosa.model.appearance import Colour
from phosa.shapes.design import Design
from phosa.shapes.kit import STEEL, Kit, shaded
from phosa.shapes.solid import FORWARD, LEFT, UP, Solid, circle, loft

_PANELS: Final = 8
_GRIP_M: Final = 0.13


@dataclass(frozen=True)
class Umbrella(Design):
    category: ClassVar = "umbrella"
    stretches: ClassVar = {"xz": 0.08, "y": 0.08}

    length_m: float = 0.82  # from the hook to the top of the canopy
    span_m: float = 1.04
    drop_m: float = 0.25  # from the top of the canopy to its edge
    furled: bool = False
    colour: Colour = (196, 52, 62)

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        return (piece.turned(LEFT, 180 * self.furled) for piece in self._raised(kit))

    def _raised(self, kit: Kit) -> Iterator[Solid]:
        canopy = self._furled(kit) if self.furled else self._open(kit)
        x_m, _, z_m = canopy.centres_m.T
        odd = np.floor(np.arctan2(x_m, z_m) / (2 * np.pi) * _PANELS) % 2 == 1
        yield canopy.painted(shaded(self.colour, 0.78), odd).moved(UP * self.length_m)
        yield kit.tube(STEEL, [UP * _GRIP_M, UP * (self.length_m + 0.06)], 0.006)
        turn_rad = np.linspace(0.0, np.pi, kit.pick(9, 4))
        hook_m = [(0.0, 0.05 - 0.04 * np.sin(turn), 0.04 - 0.04 * np.cos(turn)) for turn in turn_rad]
        yield kit.tube((96, 62, 40), [UP * (_GRIP_M + 0.04), *hook_m], 0.012, 12, 0.012).labelled("handle")

    def _open(self, kit: Kit) -> Solid:
        """A shell, so that a head fits under it."""
        out = np.linspace(0.0, 1.0, kit.pick(9, 5))
        radii_m, y_m = self.span_m / 2 * np.sin(1.1 * out) / np.sin(1.1), -self.drop_m * out**2
        profile_m = np.column_stack(
            [np.append(y_m, y_m[::-1] - kit.pick(0.004, 0.014)), np.append(radii_m, radii_m[::-1])]
        )
        return self._ribbed(kit, profile_m, slack=0.1)

    def _furled(self, kit: Kit) -> Solid:
        profile = np.array([(0.0, 0.2), (-0.3, 0.55), (-0.7, 0.85), (-0.8, 0.8), (-0.95, 1.0), (-1.0, 0.35)])
        return self._ribbed(kit, profile * (self.drop_m, self.span_m / 2), slack=kit.pick(0.25, 0.1))

    def _ribbed(self, kit: Kit, profile_m: np.ndarray, slack: float) -> Solid:
        """From rows of (height, radius at the ribs). Between ribs, the cloth falls short by `slack` of the radius."""
        sides = _PANELS * kit.pick(6, 2)
        across = np.arange(sides) * _PANELS / sides % 1
        rim = circle(sides) * (1 - 4 * slack * across * (1 - across))[:, None] @ np.array([LEFT, FORWARD])
        y_m, radii_m = profile_m.T[..., None, None]
        return loft(self.colour, y_m * UP + radii_m * rim)


EXEMPLARS = {
    "open": Umbrella(),
    "furled": Umbrella(span_m=0.075, drop_m=0.6, furled=True, colour=(52, 72, 124)),
}

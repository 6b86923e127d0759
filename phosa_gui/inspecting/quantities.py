"""Numbers as people type them."""

import math
import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from phosa.model.errors import PhosaError

_TERM: Final = r"(\d+[.,]?\d*|[.,]\d+)([^\d.,]*)"
_LONGEST_TEXT: Final = 40
# What word processors and phones make of the plain characters.
_PLAIN: Final = str.maketrans("\u2212\u2013\u2018\u2019\u2032\u201c\u201d\u2033\u00ba", "--'''\"\"\"°")
_NEXT_UNIT: Final = {"m": "cm", "'": "in", "ft": "in", "foot": "in", "feet": "in"}  # which may go unsaid


class Quantity(NamedTuple):
    """How one kind of number is shown and read."""

    unit: str  # as it follows the number
    decimals: int
    factors: Mapping[str, float]  # from each unit that may be typed to the one that is shown
    advice: str

    def text(self, value: float) -> str:
        return f"{value:z.{self.decimals}f}{self.unit}"

    def read(self, text: str) -> float:
        """Takes a decimal point or comma, and falling units that add up, as in 5'11" or 1 m 80."""
        plain = text.translate(_PLAIN).replace("''", '"').strip().lower()
        digits = plain[1:].lstrip() if plain.startswith(("-", "+")) else plain
        terms = re.findall(_TERM, digits[:_LONGEST_TEXT])
        total, before = 0.0, "?"
        for number, unit in terms:
            unit = unit.strip() or (_NEXT_UNIT.get(before, "?") if len(terms) > 1 else "")
            if self.factors.get(unit, math.inf) >= self.factors.get(before, math.inf):
                break
            total, before = total + self.factors[unit] * float(number.replace(",", ".")), unit
        else:
            if terms and "".join(map("".join, terms)) == digits:
                return -total if plain.startswith("-") else total
        raise PhosaError(f"\u201c{text.strip()[:_LONGEST_TEXT]}\u201d is not {self.advice}.")


def _all(factor: float, *units: str) -> dict[str, float]:
    return dict.fromkeys(units, factor)


LENGTH: Final = Quantity(
    *(" m", 2),
    _all(1.0, "", "m", "metre", "metres", "meter", "meters")
    | {"cm": 0.01, "mm": 0.001}
    | _all(0.3048, "'", "ft", "foot", "feet")
    | _all(0.0254, '"', "in", "inch", "inches"),
    "a length. Try 1.8, 180 cm or 5'11\"",
)
ANGLE: Final = Quantity("°", 0, _all(1.0, "", "°", "deg") | {"rad": math.degrees(1)}, "an angle. Try 90 or -15")
PERCENT: Final = Quantity("%", 0, _all(1.0, "", "%"), "a percentage. Try 15 or 110%")
SCALE: Final = Quantity(
    *("", 2), _all(1.0, "", "x", "\N{MULTIPLICATION SIGN}") | {"%": 0.01}, "a scale. Try 1.1 or 110%"
)


def focal_length(unit: str, px_per_mm: float) -> Quantity:
    """In "px" or "mm". Either may be typed."""
    factors = {"px": 1.0, "mm": px_per_mm} if unit == "px" else {"px": 1 / px_per_mm, "mm": 1.0}
    return Quantity(f" {unit}", 0, {"": 1.0, **factors}, "a focal length. Try 26 mm or 3000 px")

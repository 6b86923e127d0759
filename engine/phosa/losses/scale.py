"""The scale term (the paper's equation 8)."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Layout
from phosa.losses.proportions import usual_share
from phosa.losses.rows import Column, Penalty, Rows, log_scale_of

# Steeper than a square, so that no wrong mask or contact can make a doll of a sofa.
_OUTSIZE: Final = Penalty(power=3.5, knee=3.0)
# An older child has an adult's proportions, and is many spreads shorter.
_SHORT_PEOPLE: Final = Penalty(power=0.6, knee=2.0)
_TOO_SHORT: Final = Penalty(power=1.0, knee=5.0)  # firmer than any guess, and softer than a pin
_CHILD_SPREAD: Final = 0.12
_SMALLEST_SHARE, _FLOOR_SPREAD = 0.87, 0.006  # of the stature that someone's proportions suggest: 1.48 m for an adult


def scale_residuals(log_scale: Column, usual: float, spread: float) -> Column:
    """How far each instance is from its usual size, in spreads."""
    return (log_scale - np.log(usual)) / spread


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free():
        instance, category, growth = posed.instance, layout.category(posed), (log_scale_of(posed),)
        share = usual_share(instance) if instance.is_person else 1.0
        usual, spread = share * category.scale, category.spread if share == 1 else _CHILD_SPREAD
        short = instance.is_person and instance.scale < usual
        yield Rows(scale_residuals, growth, (usual, spread), 1.0, _SHORT_PEOPLE if short else _OUTSIZE)
        if short and instance.scale < _SMALLEST_SHARE * usual and not instance.holds.fixes_size:
            yield Rows(scale_residuals, growth, (_SMALLEST_SHARE * usual, _FLOOR_SPREAD), 1.0, _TOO_SHORT)

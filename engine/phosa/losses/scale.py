"""The scale term (the paper's equation 8)."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Layout
from phosa.losses.rows import Column, Penalty, Rows, log_scale_of

# Steeper than a square, so that no wrong mask or contact can make a doll of a sofa.
_OUTSIZE: Final = Penalty(power=3.5, knee=3.0)
# Children are many spreads shorter than adults, and far from rare.
_SHORT_PEOPLE: Final = Penalty(power=0.1, knee=2.0)
_SMALL_CHILD: Final = 0.65


def scale_residuals(log_scale: Column, usual: float, spread: float) -> Column:
    """How far each instance is from its usual size, in spreads."""
    return (log_scale - usual) / spread


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free():
        category, growth = layout.category(posed), (log_scale_of(posed),)
        share = posed.instance.scale / category.scale
        short = posed.instance.is_person and share < 1
        yield Rows(
            scale_residuals,
            growth,
            (np.log(category.scale), category.spread),
            1.0,
            _SHORT_PEOPLE if short else _OUTSIZE,
        )
        if short and share < _SMALL_CHILD:
            yield Rows(scale_residuals, growth, (np.log(_SMALL_CHILD * category.scale), category.spread), 1.0, _OUTSIZE)

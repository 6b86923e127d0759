"""The scale term (the paper's equation 8)."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from jaxtyping import Float
from torch import Tensor

from phosa.losses.layout import Layout
from phosa.losses.posed import GROWTH
from phosa.losses.rows import SQUARED, Parameters, Penalty, Rows

# Children are many spreads shorter than adults, and far from rare.
_SHORT_PEOPLE: Final = Penalty(power=0.1, knee=2.0)
_SMALL_CHILD: Final = 0.65


def scale_residuals(log_scale: Float[Tensor, "n 1"], usual: float, spread: float) -> Float[Tensor, "n 1"]:
    """How far each instance is from its usual size, in spreads."""
    return (log_scale - usual) / spread


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free():
        instance, category = posed.instance, layout.category(posed)
        scale = instance.scale / category.scale
        growth = Parameters(posed, np.array([GROWTH]), np.log([[scale]]))
        spread, short = category.spread, instance.is_person and scale < 1
        yield Rows(scale_residuals, (growth,), (0.0, spread), 1.0, _SHORT_PEOPLE if short else SQUARED)
        if short and scale < _SMALL_CHILD:
            yield Rows(scale_residuals, (growth,), (np.log(_SMALL_CHILD), spread))

"""The upright term: the bias of the pose search, kept through the arrangement, and its like for people."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.balance import balance_rows
from phosa.losses.gravity import up_of
from phosa.losses.layout import Freedom, Layout
from phosa.losses.rows import Penalty, Rows, axis_of, direction_residuals

UP_SPREADS: Final = np.array([0.12, 0.2, 0.16])
_LEANING: Final = Penalty(power=1.0, knee=4.0)


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        if posed.instance.is_person:
            yield from balance_rows(layout, posed)
        elif layout.category(posed).upright:
            yield Rows(direction_residuals, (*axis_of(posed, 1), up_of(layout)), (UP_SPREADS,), 2.0, _LEANING)

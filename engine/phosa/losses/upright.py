"""The upright term: the bias of the pose search, kept through the arrangement, and its like for people."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.balance import balance_rows
from phosa.losses.gravity import up_of
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import Penalty, Rows, axis_of, direction_residuals

UP_SPREADS: Final = np.array([0.12, 0.2, 0.16])
_RIDDEN_SPREAD: Final = 0.25  # of a board, on a ramp or a wave
_LEVEL_SPREADS: Final = np.array([0.035, 0.2, 0.035])
_LEANING: Final = Penalty(power=1.0, knee=4.0)
_IN_A_TRICK: Final = Penalty(power=0.4, knee=2.0)


def _stands_level(layout: Layout, thing: Posed) -> bool:
    """Only what is ridden or wheeled about leans. Until the ground is found, though, up itself is in doubt."""
    category = layout.category(thing)
    steady = category.grounded and not any(pair.astride or pair.part == "handle" for pair in category.pairs)
    return steady and layout.camera_height_m is not None and layout.focus is None


def _is_ridden_on(layout: Layout, thing: Posed) -> bool:
    """Or could be, and is not carried. Were only a ridden board charged for its tilt, every trick would be a fall."""
    pairs = [link.pair for link in layout.links if link.object == thing.id] or layout.category(thing).pairs
    return any(pair.bears and pair.aligns for pair in pairs)


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        if posed.instance.is_person:
            yield from balance_rows(layout, posed)
        elif layout.category(posed).upright:
            spreads = _LEVEL_SPREADS if _stands_level(layout, posed) else UP_SPREADS
            yield Rows(direction_residuals, (*axis_of(posed, 1), up_of(layout)), (spreads,), 2.0, _LEANING)
        elif _is_ridden_on(layout, posed):
            yield Rows(direction_residuals, (*axis_of(posed, 1), up_of(layout)), (_RIDDEN_SPREAD,), 1.0, _IN_A_TRICK)

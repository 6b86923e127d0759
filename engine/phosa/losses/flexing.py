"""The flexing term: an object keeps near its exemplar's proportions, and its hinges near their usual angles."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Freedom, Layout
from phosa.losses.posture import deviation_residuals
from phosa.losses.rows import Column, Parameters, Penalty, Rows, log_scale_of
from phosa.model.flexing import coefficient_spreads
from phosa.model.shape import Shape

# A parked bicycle's wheel flops right over, and a laptop may be shut.
_FLOPPING: Final = Penalty(power=1.0)


def rarity(shape: Shape) -> float:
    """What it costs to choose this exemplar over the commonest of its category."""
    return -2 * float(np.log(shape.prevalence))


def _fixed_residuals(values: Column) -> Column:
    return np.ones_like(values)


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.POSE):
        instance, skeleton, entries = posed.instance, posed.instance.shape.skeleton, np.arange(posed.size)
        if instance.is_person:
            continue
        if cost := rarity(instance.shape):  # moves nothing, but counts where exemplars are compared
            yield Rows(_fixed_residuals, (log_scale_of(posed),), (), cost)
        if (loose := skeleton.upper_rad > skeleton.lower_rad).any():
            angles = Parameters(posed, entries[posed.angles][loose.ravel()], instance.angles_rad[loose][:, None])
            usual = skeleton.relaxed_rad[loose][:, None], skeleton.spread_rad[loose][:, None]
            yield Rows(deviation_residuals, (angles,), usual, 1.0, _FLOPPING)
        if instance.coefficients.size:
            stretch = Parameters(posed, entries[posed.coefficients], instance.coefficients[:, None].copy())
            yield Rows(deviation_residuals, (stretch,), (0.0, coefficient_spreads(instance.shape)[:, None]))

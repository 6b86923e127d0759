"""The posture term: usual proportions, and joints near their relaxed angles."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Freedom, Layout
from phosa.losses.rows import Column, Parameters, Penalty, Rows

# Clothes and misplaced landmarks would otherwise pass for an unusual build.
_COEFFICIENT_SPREAD: Final = 0.5
_POSE_WEIGHT: Final = 0.5


def deviation_residuals(values: Column, usual: np.ndarray | float, spreads: np.ndarray | float) -> np.ndarray:
    return (values - usual) / spreads


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.POSE):
        instance, skeleton, entries = posed.instance, posed.instance.shape.skeleton, np.arange(posed.size)
        angles = Parameters(posed, entries[posed.angles], instance.angles_rad.reshape(-1, 1).copy())
        usual = skeleton.relaxed_rad.reshape(-1, 1), skeleton.spread_rad.reshape(-1, 1)
        yield Rows(deviation_residuals, (angles,), usual, _POSE_WEIGHT, Penalty(power=1.0, knee=3.0))
        if layout.freedom[posed.id] is Freedom.BUILD:
            build = Parameters(posed, entries[posed.coefficients], instance.coefficients[:, None].copy())
            yield Rows(deviation_residuals, (build,), (0.0, _COEFFICIENT_SPREAD))

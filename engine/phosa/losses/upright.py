"""The upright term: the bias of the pose search, kept through the arrangement."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Freedom, Layout
from phosa.losses.rows import LINEAR, Anchors, Rows, direction_residuals

# Photos are held level from side to side, and tend to look a little down.
_USUAL_PITCH_RAD: Final = np.radians(8.0)
USUAL_UP: Final = np.array([0.0, -np.cos(_USUAL_PITCH_RAD), -np.sin(_USUAL_PITCH_RAD)])
UP_SPREADS: Final = np.array([0.12, 0.2, 0.2])


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        if layout.category(posed).upright:
            origin, above = (Anchors.at_vertices(posed, posed.rig.axes, [point]) for point in (0, 2))
            yield Rows(direction_residuals, (origin, above), (USUAL_UP, UP_SPREADS), 1.0, LINEAR)

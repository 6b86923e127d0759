"""The ordinal depth term (the paper's equation 9)."""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.losses.layout import Layout
from phosa.losses.rows import Anchors, Column, Penalty, Points, Rows

_SOFTNESS_M: Final = 0.04
_WORTH: Final = 10.0  # of the smaller mask's whole area being in the wrong order
# Masks are rough where instances meet, so a few pixels must not drag things far.
_PENALTY: Final = Penalty(power=0.2)


def order_residuals(front_m: Points, back_m: Points) -> Column:
    """Less log 2, so that the cost does not jump as a pixel turns wrong."""
    return np.logaddexp(0, (front_m - back_m)[..., 2:] / _SOFTNESS_M) - np.log(2)


def rows(layout: Layout) -> Iterator[Rows]:
    for front, back in layout.overlapping():
        if front.bounds[1, 2] < back.bounds[0, 2]:
            continue
        seen = front.instance.observation, back.instance.observation
        points_px, area_px = layout.evidence.in_front(*seen)
        on_front, on_back = layout.seen_at(front, points_px), layout.seen_at(back, points_px)
        wrong = (on_front.faces >= 0) & (on_back.distances_m < on_front.distances_m)
        if wrong.any():
            anchors = Anchors.at_hits(front, front.proxy, on_front), Anchors.at_hits(back, back.proxy, on_back)
            weight = _WORTH * area_px / min(each.mask.area_px for each in seen)
            yield Rows(order_residuals, tuple(each[wrong] for each in anchors), (), weight, _PENALTY)

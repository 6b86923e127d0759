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
_ROOM_M, _ROOM_SPREAD_M = 1.0, 0.4  # between a person and a thing that they do not use
_CLEAR_SHARE: Final = 0.05  # of the smaller mask: this much overlap leaves no doubt of the order


def order_residuals(front_m: Points, back_m: Points) -> Column:
    """Less log 2, so that the cost does not jump as a pixel turns wrong."""
    return np.logaddexp(0, (front_m - back_m)[..., 2:] / _SOFTNESS_M) - np.log(2)


def room_residuals(front_m: Points, back_m: Points) -> Column:
    return np.maximum(_ROOM_M - (back_m - front_m)[..., 2:], 0) / _ROOM_SPREAD_M


def rows(layout: Layout) -> Iterator[Rows]:
    # The middle of the depths that the order allows is a better guess than their edge.
    roomy = layout.recipe.contact == "surfaces" and layout.focus is None and layout.camera_height_m is not None
    linked = {frozenset(link[:2]) for link in layout.links}
    for front, back in layout.overlapping():
        room = roomy and {front.id, back.id} not in linked and front.instance.is_person != back.instance.is_person
        if front.bounds[1, 2] + room * _ROOM_M < back.bounds[0, 2]:
            continue
        seen = front.instance.observation, back.instance.observation
        points_px, area_px = layout.evidence.in_front(*seen)
        on_front, on_back = layout.seen_at(front, points_px), layout.seen_at(back, points_px)
        both = (on_front.faces >= 0) & (on_back.faces >= 0)
        anchors = Anchors.at_hits(front, front.proxy, on_front), Anchors.at_hits(back, back.proxy, on_back)
        share = area_px / min(each.mask.area_px for each in seen)
        if (wrong := both & (on_back.distances_m < on_front.distances_m)).any():
            yield Rows(order_residuals, tuple(each[wrong] for each in anchors), (), _WORTH * share, _PENALTY)
        if room and both.any():
            weight = min(share / _CLEAR_SHARE, 1 / both.sum())
            yield Rows(room_residuals, tuple(each[both] for each in anchors), (), weight, _PENALTY)

"""One clean mask for a user's box and clicks."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from phosa.model.mask import Box, Mask, Pixel
from phosa.model.photo import Photo
from phosa.perception.networks import Segmenter
from phosa.perception.outlines import cut_out, reach_of
from phosa.perception.soft_mask import SoftMask

_LEAST_FIRMNESS: Final = 0.6  # as a share of the firmest reading's


def prompted_mask(
    segmenter: Segmenter, photo: Photo, box: Box | None, include_px: Sequence[Pixel], exclude_px: Sequence[Pixel]
) -> Mask | None:
    include, exclude = np.reshape(include_px, (-1, 2)), np.reshape(exclude_px, (-1, 2))
    if box:
        box = Box.around(np.array([box[:2], np.add(box[:2], box[2:]), *include]))
    readings = segmenter.readings(photo, box, include_px, exclude_px)
    firm = _LEAST_FIRMNESS * max(map(_firmness, readings))

    def merit(soft: SoftMask) -> tuple[int, bool, int]:
        # The segmenter's own scores favour a shirt over its wearer, so of those that obey, take the largest.
        obeyed = np.count_nonzero(soft.at(include) > 0) + np.count_nonzero(soft.at(exclude) <= 0)
        return int(obeyed), _firmness(soft) >= firm, int(np.count_nonzero(soft.logits > 0))

    chosen = max(readings, key=merit)
    coarse = Mask.cropped_from(chosen.logits > 0, chosen.box)
    return coarse and cut_out(chosen, reach_of(box or coarse.box, photo))


def _firmness(soft: SoftMask) -> float:
    """How little the mask depends on where its logits are cut."""
    return float((soft.logits > 1).sum() / max((soft.logits > -1).sum(), 1))

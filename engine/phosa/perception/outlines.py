"""Clean masks for a photo's boxes: one to an instance, and one instance to a pixel."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from phosa.model.mask import Box, Mask
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.perception.duplicates import repeats
from phosa.perception.networks import Segmenter
from phosa.perception.soft_mask import SoftMask
from phosa.perception.windows import window_around

_MAX_CELLS: Final = 512  # along a side: twice what the segmenter resolves of a whole photo
_BOX_SLACK: Final = 0.05  # how far a mask may reach past its box, as a share of the box's longer side
_SPECK_SHARE: Final = 0.015  # of the largest piece


class Outlines:
    """Segments a box only when it or a neighbour is asked for, so that masks arrive one by one, each final."""

    def __init__(self, photo: Photo, annotations: Sequence[Annotation], segmenter: Segmenter, detected: bool) -> None:
        """Only `detected` boxes may be dropped as duplicates: a user's are all meant."""
        self._photo = photo
        reaches = {each: reach_of(each.box, photo) for each in annotations if each.mask is None and each.box.area}
        self._reaches = {each: reach for each, reach in reaches.items() if reach.area}
        self._segmenter = segmenter
        self._detected = detected
        self._soft: dict[Annotation, SoftMask] = {}
        self._claims: dict[Annotation, Mask | None] = {}

    def mask_of(self, found: Annotation) -> Mask | None:
        """None for a duplicate, and for a box with nothing of its own in it."""
        if found not in self._reaches or (claim := self._claim(found)) is None:
            return None
        cells = claim.cells.copy()
        centres_px = claim.box.cell_centres(*cells.shape[::-1])
        for other in self._neighbours(found):
            if rival := self._claim(other):
                shared = cells & rival.contains(centres_px)
                lead = self._soft[found].at(centres_px[shared]) - self._soft[other].at(centres_px[shared])
                # The surer mask wins. The smaller has a head start, since a mask tends to swallow what lies on it.
                cells[shared] = lead + math.log(rival.area_px / claim.area_px) >= 0
        return Mask.cropped_from(_without_specks(cells), claim.box)

    def _claim(self, found: Annotation) -> Mask | None:
        """The segmenter's own mask, unless that repeats a surer detection's."""
        if found not in self._claims:
            mask = self._segmented(found)
            surer = (other for other in self._neighbours(found) if self._detected and other.score > found.score)
            repeated = mask and any(
                (other_mask := self._claim(other)) and repeats(found, mask, other, other_mask) for other in surer
            )
            self._claims[found] = None if repeated else mask
        return self._claims[found]

    def _segmented(self, found: Annotation) -> Mask | None:
        self._soft[found] = self._segmenter.segment(self._photo, found.box, [each.box for each in self._reaches])
        return cut_out(self._soft[found], self._reaches[found])

    def _neighbours(self, found: Annotation) -> list[Annotation]:
        own = self._reaches[found]
        return [other for other, reach in self._reaches.items() if other is not found and own.intersection(reach).area]


def reach_of(box: Box, photo: Photo) -> Box:
    """The whole pixels that a box's mask may cover."""
    return window_around([box], _BOX_SLACK, photo)


def cut_out(soft: SoftMask, reach: Box) -> Mask | None:
    scale = min(1, _MAX_CELLS / reach.longer_side)
    centres_px = reach.cell_centres(math.ceil(reach.width * scale), math.ceil(reach.height * scale))
    return Mask.cropped_from(_without_specks(soft.at(centres_px) > 0), reach)


def _without_specks(cells: Bool[np.ndarray, "rows columns"]) -> Bool[np.ndarray, "rows columns"]:
    pieces, _ = ndimage.label(cells, np.ones((3, 3)))
    sizes = np.bincount(pieces[cells], minlength=1)
    return cells & (sizes >= _SPECK_SHARE * sizes.max())[pieces]

"""Clean masks for a photo's boxes: one to an instance, and one instance to a pixel."""

import math
from collections.abc import Mapping, Sequence
from typing import Final

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from phosa.model.mask import Box, Mask
from phosa.model.observation import PERSON, Annotation
from phosa.model.photo import Photo
from phosa.perception.duplicates import repeats
from phosa.perception.networks import Segmenter
from phosa.perception.soft_mask import SoftMask
from phosa.perception.windows import window_around

_MAX_CELLS: Final = 512  # along a side: twice what the segmenter resolves of a whole photo
_BOX_SLACK: Final = 0.05  # how far a mask may reach past its box, as a share of the box's longer side
_SPECK_SHARE: Final = 0.015  # of the largest piece
_CLOSE_LOOKS: Final = 2  # in a photo: each costs half as much as the look at all its boxes
_LEAST_CLOSE_PX: Final = 36  # along the box's longer side
_SURE_LOGIT: Final = 2.0


class Outlines:
    """Segments a box only when it or a neighbour is asked for, so that masks arrive one by one, each final."""

    def __init__(self, photo: Photo, annotations: Sequence[Annotation], segmenter: Segmenter, detected: bool) -> None:
        """Only `detected` boxes may be dropped as duplicates: a user's are all meant."""
        self._photo = photo
        reaches = {each: reach_of(each.box, photo) for each in annotations if each.mask is None and each.box.area}
        self._reaches = {each: reach for each, reach in reaches.items() if reach.area}
        self._in_use = _most_likely_in_use(self._reaches, [each.box for each in annotations if each.category == PERSON])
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
                own, theirs = (self._soft[each].at(centres_px[shared]) for each in (found, other))
                cells[shared] = _wins(own, theirs, claim.area_px / rival.area_px)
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
        reach = self._reaches[found]
        soft = self._segmenter.segment(self._photo, found.box, [each.box for each in self._reaches])
        if found in self._in_use:
            close, centres_px = self._segmenter.segment_closely(self._photo, found.box), _cell_centres(reach)
            soft = SoftMask(reach, (soft.at(centres_px) + close.at(centres_px)) / 2)
        self._soft[found] = soft
        return cut_out(soft, reach)

    def _neighbours(self, found: Annotation) -> list[Annotation]:
        own = self._reaches[found]
        return [other for other, reach in self._reaches.items() if other is not found and own.intersection(reach).area]


def _most_likely_in_use(reaches: Mapping[Annotation, Box], people: Sequence[Box]) -> list[Annotation]:
    """The largest things beside people. They matter most, and are the likeliest to take in a part of someone."""
    things = (each for each in reaches if each.category != PERSON and each.box.longer_side >= _LEAST_CLOSE_PX)
    beside = (each for each in things if any(reaches[each].intersection(person).area for person in people))
    return sorted(beside, key=lambda each: -each.box.area)[:_CLOSE_LOOKS]


def _wins(own: Float[np.ndarray, "n"], rival: Float[np.ndarray, "n"], area_ratio: float) -> Bool[np.ndarray, "n"]:
    """The surer mask wins a pixel.

    The smaller has a head start, since a mask tends to swallow what lies on it. But only where it is sure: a thin
    thing's mask also spreads faintly over whoever is behind it.
    """
    smaller_is_sure = (own if area_ratio < 1 else rival) > _SURE_LOGIT
    return own - rival >= math.log(area_ratio) * smaller_is_sure


def reach_of(box: Box, photo: Photo) -> Box:
    """The whole pixels that a box's mask may cover."""
    return window_around([box], _BOX_SLACK, photo)


def cut_out(soft: SoftMask, reach: Box) -> Mask | None:
    return Mask.cropped_from(_without_specks(soft.at(_cell_centres(reach)) > 0), reach)


def _cell_centres(reach: Box) -> Float[np.ndarray, "rows columns 2"]:
    scale = min(1, _MAX_CELLS / reach.longer_side)
    return reach.cell_centres(math.ceil(reach.width * scale), math.ceil(reach.height * scale))


def _without_specks(cells: Bool[np.ndarray, "rows columns"]) -> Bool[np.ndarray, "rows columns"]:
    pieces, _ = ndimage.label(cells, np.ones((3, 3)))
    sizes = np.bincount(pieces[cells], minlength=1)
    return cells & (sizes >= _SPECK_SHARE * sizes.max())[pieces]

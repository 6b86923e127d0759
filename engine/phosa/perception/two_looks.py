"""Detections from two looks at a photo: one at all of it, and a closer, mirrored one at its main people."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Final, TypeAlias

import numpy as np

from phosa.model.mask import Box
from phosa.model.observation import PERSON, Annotation
from phosa.model.photo import Photo
from phosa.perception.duplicates import alike, without_repeated_boxes
from phosa.perception.windows import window_around

# Given a window, the pixels to spend on it and whether to mirror it, every guess of a detector, however weak.
Look: TypeAlias = Callable[[Photo, Box, int, bool], list[Annotation]]

_WHOLE_LOOK_PX: Final = 700**2
_CLOSE_LOOK_PX: Final = 576**2
_MAIN_SHARE: Final = 0.5  # a main person is at least this part of the largest one's size
_REACH_SHARE: Final = 0.4  # how far past their box what a person uses may lie, as a share of their size
_EDGE_SHARE: Final = 0.01  # of a window's longer side
_AGREEING_IOU: Final = 0.3
# What is left of one look's score where the other does not cover the place, and where it covers it but disagrees.
_UNCHECKED_SHARE: Final = 0.9
_UNCONFIRMED_SHARE: Final = 0.75
_LEAST_SCORE: Final = 0.7
_LEAST_PERSON_SCORE: Final = 0.65  # detectors are wrong about people less often


class TwoLooks:
    """A mistake seldom survives a change of scale and a mirror, so both looks together bear a lower threshold."""

    def __init__(self, name: str, look: Look) -> None:
        self.name, self._look = name, look

    def detect(self, photo: Photo) -> list[Annotation]:
        whole = Box(0, 0, photo.width, photo.height)
        first = without_repeated_boxes(self._look(photo, whole, _WHOLE_LOOK_PX, False))
        window = _around_main_people(first, photo) or whole
        closer = without_repeated_boxes(self._look(photo, window, _CLOSE_LOOK_PX, True))
        return [each for each in _agreed(first, closer, _interior(window, whole)) if _believed(each)]


def _believed(found: Annotation) -> bool:
    return found.score >= (_LEAST_PERSON_SCORE if found.category == PERSON else _LEAST_SCORE)


def _around_main_people(found: Sequence[Annotation], photo: Photo) -> Box | None:
    if not (people := [each.box for each in found if each.category == PERSON and _believed(each)]):
        return None
    least_px = _MAIN_SHARE * max(box.longer_side for box in people)
    return window_around([box for box in people if box.longer_side >= least_px], _REACH_SHARE, photo)


def _interior(window: Box, whole: Box) -> Box:
    """Where the window shows instances whole: away from its edges, except those where the photo ends too."""
    margin_px = _EDGE_SHARE * window.longer_side
    corners, limits = np.array([window[:2], np.add(window[:2], window[2:])]), np.array([(0, 0), whole[2:]])
    return Box.around(np.where(corners == limits, corners, corners + np.array([[margin_px], [-margin_px]])))


def _agreed(first: Sequence[Annotation], closer: Sequence[Annotation], interior: Box) -> Iterator[Annotation]:
    """What both looks show, once, with the mean of their scores and boxes; and the rest, with lower scores."""
    unpaired = [each for each in closer if _lies_in(each.box, interior)]
    for each in first:
        twins = (other for other in unpaired if alike(each, other) and each.box.iou(other.box) > _AGREEING_IOU)
        if twin := max(twins, key=lambda other: other.score * each.box.iou(other.box), default=None):
            unpaired.remove(twin)
            box = Box(*np.average([each.box, twin.box], axis=0, weights=[each.score**2, twin.score**2]).tolist())
            surer = each if each.score >= twin.score else twin
            yield replace(surer, box=box, score=max((each.score + twin.score) / 2, _UNCONFIRMED_SHARE * surer.score))
        else:
            share = _UNCONFIRMED_SHARE if _lies_in(each.box, interior) else _UNCHECKED_SHARE
            yield replace(each, score=share * each.score)
    yield from (replace(each, score=_UNCONFIRMED_SHARE * each.score) for each in unpaired)


def _lies_in(box: Box, window: Box) -> bool:
    return math.isclose(box.intersection(window).area, box.area)

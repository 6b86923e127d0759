"""Detections from a look at all of a photo, a closer one at its main people, and a finer one if those leave doubt."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Final, NamedTuple, TypeAlias

import numpy as np

from phosa.model.mask import Box
from phosa.model.observation import PERSON, Annotation
from phosa.model.photo import Photo
from phosa.perception.duplicates import alike, without_repeated_boxes
from phosa.perception.windows import window_around

# Given a window, the pixels to spend on it and whether to mirror it, every guess of a detector, however weak.
Look: TypeAlias = Callable[[Photo, Box, int, bool], list[Annotation]]

_FIRST_LOOK_PX: Final = 700**2
_FINE_LOOK_PX: Final = 900**2
_CLOSE_LOOK_PX: Final = 576**2
_MAIN_SHARE: Final = 0.5  # a main person is at least this part of the largest one's size
_REACH_SHARE: Final = 0.4  # how far past their box what a person uses may lie, as a share of their size
_EDGE_SHARE: Final = 0.01  # of a window's longer side
_AGREEING_IOU: Final = 0.4
_SUREST_SHARE: Final = 0.3  # of a score: the rest is the mean of the looks
_DOUBTFUL: Final = 0.45, 0.85  # the scores that a third look could still take across the threshold
_LEAST_SCORE: Final = 0.66
_LEAST_PERSON_SCORE: Final = 0.72


class _Sight(NamedTuple):
    """What one look found, and where it could have."""

    covered: Box
    found: list[Annotation]


class JoinedLooks:
    """A mistake seldom survives a change of scale and a mirror, so the looks together bear a lower threshold."""

    def __init__(self, name: str, look: Look) -> None:
        self.name, self._look = name, look

    def detect(self, photo: Photo) -> list[Annotation]:
        whole = Box(0, 0, photo.width, photo.height)

        def sight(window: Box, area_px: int, mirrored: bool) -> _Sight:
            covered = _interior(window, whole)
            found = without_repeated_boxes(self._look(photo, window, area_px, mirrored))
            return _Sight(covered, [each for each in found if _lies_in(each.box, covered)])

        first = sight(whole, _FIRST_LOOK_PX, mirrored=False)
        close = sight(_around_main_people(first.found, photo) or whole, _CLOSE_LOOK_PX, mirrored=True)
        found = list(_agreed([first, close]))
        if any(_DOUBTFUL[0] < each.score < _DOUBTFUL[1] for each in found):
            found = list(_agreed([first, close, sight(whole, _FINE_LOOK_PX, mirrored=True)]))
        return [each for each in found if _believed(each)]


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


def _agreed(sights: Sequence[_Sight]) -> Iterator[Annotation]:
    """Each instance once, from the guess of every look that shows it."""
    left = {each for sight in sights for each in sight.found}
    for surest in sorted((each for sight in sights for each in sight.found), key=lambda each: -each.score):
        if surest not in left:
            continue
        twins = [_twin(surest, [each for each in sight.found if each in left]) for sight in sights]
        guesses = [twin for twin in twins if twin]
        left.difference_update(guesses)
        voters = sum(
            bool(twin) or _lies_in(surest.box, sight.covered) for twin, sight in zip(twins, sights, strict=True)
        )
        scores = np.array([each.score for each in guesses])
        box = Box(*np.average([each.box for each in guesses], axis=0, weights=scores**2).tolist())
        score = _SUREST_SHARE * surest.score + (1 - _SUREST_SHARE) * float(scores.sum()) / voters
        yield replace(surest, box=box, score=score)


def _twin(found: Annotation, others: Sequence[Annotation]) -> Annotation | None:
    near = (other for other in others if alike(found, other) and found.box.iou(other.box) > _AGREEING_IOU)
    return max(near, key=lambda other: other.score * found.box.iou(other.box), default=None)


def _lies_in(box: Box, window: Box) -> bool:
    return math.isclose(box.intersection(window).area, box.area)

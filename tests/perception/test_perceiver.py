"""The perceiver's logic, with small fakes for the networks."""

import re
from unittest.mock import Mock

import numpy as np
import pytest

from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Annotation, Landmarks
from phosa.model.photo import Photo
from phosa.model.snapshot import Stage
from phosa.perception.perceiver import MAX_INSTANCES, Perceiver
from phosa.perception.soft_mask import SoftMask

PHOTO = Photo("a.jpg", np.zeros((200, 300, 3), np.uint8), "")
WHOLE = Box(0, 0, 300, 200)


def solid(box):
    return Mask(box, np.ones((1, 1), bool))


def soft(*shapes_and_logits):
    logits = np.full((200, 300), -5.0)
    for shape, logit in shapes_and_logits:
        logits[solid(shape).on_grid(WHOLE, 300, 200)] = logit
    return SoftMask(WHOLE, logits)


def some_landmarks():
    return Landmarks(np.zeros((len(LANDMARKS), 2)), np.ones(len(LANDMARKS)))


class Fakes:
    """Detects what it is given, and fills each box unless `shapes` has other rectangles for it."""

    name = "fake"

    def __init__(self, detections=(), shapes=None):
        self.detections, self.shapes, self.calls, self.reports = detections, shapes or {}, [], []
        self.detector = self.segmenter = self.landmark_finder = self
        self.perceiver = Perceiver(self.reports.append)
        self.perceiver.networks = self

    def detect(self, photo):
        self.calls.append("detect")
        return self.detections

    def segment(self, photo, box, boxes):
        self.calls.append("segment")
        return self.filled(box)

    def segment_closely(self, photo, box):
        return self.filled(box)

    def filled(self, box):
        return soft(*((shape, 5) for shape in self.shapes.get(box, [box])))

    def find(self, photo, mask):
        self.calls.append("find")
        return some_landmarks()

    def observed(self, annotations=None, photo=PHOTO):
        *_, (_, _, observations) = self.perceiver.observe(photo, annotations)
        return {observation.id: observation for observation in observations}


def test_results_arrive_one_by_one_largest_first():
    boxes = {Box(0, 0, 30, 60): "person", Box(50, 0, 90, 90): "dog", Box(200, 0, 50, 100): "person"}
    fakes = Fakes([Annotation(category, box) for box, category in boxes.items()])
    steps = [
        (stage, progress, [each.id + "+" * bool(each.landmarks) for each in seen], len(fakes.calls))
        for stage, progress, seen in fakes.perceiver.observe(PHOTO, None)
    ]
    assert steps == [
        (Stage.DETECT, 0, [], 0),
        (Stage.SEGMENT, 0, [], 1),
        (Stage.SEGMENT, 1 / 3, ["dog-1"], 2),
        (Stage.SEGMENT, 2 / 3, ["dog-1", "person-1"], 3),
        (Stage.SEGMENT, 1, ["dog-1", "person-1", "person-2"], 4),
        (Stage.LANDMARKS, 0, ["dog-1", "person-1", "person-2"], 4),
        (Stage.LANDMARKS, 0.5, ["dog-1", "person-1+", "person-2"], 5),
        (Stage.LANDMARKS, 1, ["dog-1", "person-1+", "person-2+"], 6),
    ]


BOX = Box(10, 10, 50, 100)


@pytest.mark.parametrize(
    ("annotations", "calls", "stages"),
    [
        ([], [], []),
        ([Annotation("person", BOX)], ["segment", "find"], ["segment", "landmarks"]),
        ([Annotation("person", BOX, solid(BOX))], ["find"], ["landmarks"]),
        ([Annotation("person", BOX, landmarks=some_landmarks())], ["segment"], ["segment"]),
        ([Annotation("person", BOX, solid(BOX), some_landmarks())], [], []),
        ([Annotation("person", BOX, solid(BOX), crowd=True)], [], []),
        ([Annotation("person", Box(0, 0, 8, 15), solid(Box(0, 0, 8, 15)))], [], []),
    ],
)
def test_annotations_replace_only_their_own_stage(annotations, calls, stages):
    fakes = Fakes()
    assert len(fakes.observed(annotations)) == len(annotations)
    assert fakes.calls == calls
    assert list(fakes.perceiver.models_used) == stages


def test_duplicates_are_merged_by_box_and_by_mask():
    loose = Box(150, 0, 150, 150)
    bench = Box(160, 10, 80, 80)
    detections = [
        Annotation("motorcycle", Box(12, 10, 50, 100), score=0.9),
        Annotation("bicycle", BOX, score=0.95),
        Annotation("chair", loose, score=0.9),
        Annotation("bench", bench, score=0.99),
        Annotation("bench", Box(160, 10, 30, 30), score=0.9),  # a part of it
        Annotation("laptop", Box(200, 50, 20, 20), score=0.9),  # something else, on it
    ]
    assert list(Fakes(detections, {loose: [bench]}).observed()) == ["bench-1", "bicycle-1", "laptop-1"]


def test_a_laptop_keeps_its_keyboard():
    boxes = {Box(0, 0, 100, 100): "laptop", Box(10, 60, 80, 30): "keyboard", Box(80, 120, 90, 30): "keyboard"}
    seen = Fakes([Annotation(category, box) for box, category in boxes.items()]).observed()
    assert [each.mask.area_px for each in seen.values()] == [100 * 100, 90 * 30]


def test_what_an_annotation_knows_reaches_its_observation():
    [seen] = Fakes().observed([Annotation("bench", BOX, score=0.3, exemplar="park", size_m=1.5)]).values()
    assert (seen.score, seen.exemplar, seen.size_m) == (0.3, "park", 1.5)


def test_given_boxes_are_never_merged():
    assert len(Fakes().observed([Annotation("person", BOX, score=0.5), Annotation("person", BOX)])) == 2


def test_masks_lose_specks_and_share_no_pixel():
    bicycle, rider, leg = Box(20, 100, 200, 90), Box(100, 20, 40, 150), Box(100, 100, 40, 70)
    shapes = {bicycle: [Box(40, 100, 180, 90), Box(22, 120, 3, 3)]}
    seen = Fakes([Annotation("bicycle", bicycle), Annotation("person", rider)], shapes).observed()
    assert seen["bicycle-1"].mask.box == Box(40, 100, 180, 90)
    assert seen["bicycle-1"].mask.area_px == pytest.approx(180 * 90 - leg.area)
    assert seen["person-1"].mask.area_px == rider.area


def test_a_thing_keeps_what_it_is_sure_of_and_leaves_the_rest_to_the_person_behind():
    batter, box, bat = Box(20, 20, 200, 170), Box(100, 50, 60, 60), Box(100, 50, 60, 10)
    fakes = Fakes()
    fakes.filled = {batter: soft((batter, 3.5), (box, 2.5), (bat, 4)), box: soft((box, 1.5), (bat, 3))}.get
    seen = fakes.observed([Annotation("person", batter), Annotation("baseball bat", box)])
    assert seen["baseball-bat-1"].mask.box == bat
    assert seen["person-1"].mask.area_px == pytest.approx(batter.area - bat.area)


def test_the_largest_things_beside_people_get_a_second_opinion():
    held, spread = [Box(50, 10 + 50 * row, 60 - 10 * row, 40) for row in range(3)], Box(90, 10, 20, 40)
    fakes = Fakes()
    fakes.segment_closely = Mock(side_effect=lambda _, box: soft((box, 5), (spread, -9)))
    things = [Annotation("backpack", box) for box in (*held, Box(200, 0, 90, 90))]
    seen = fakes.observed([Annotation("person", Box(10, 10, 40, 150)), *things])
    assert {call.args[1] for call in fakes.segment_closely.mock_calls} == set(held[:2])
    assert seen["backpack-2"].mask.box == Box(50, 10, 40, 40)


@pytest.mark.parametrize("box", [BOX, Box(10, 10, 0, 0), Box(900, 10, 50, 50)])
def test_empty_given_box_is_reported(box):
    fakes = Fakes(shapes={BOX: []})
    assert not fakes.observed([Annotation("bench", box)])
    assert f"bench box at ({box.x}, 10)" in fakes.reports[0].text


def test_ids_are_unique_and_safe_whatever_the_category():
    categories = ["tennis racket", "tennis/racket", "../..", "自転車", "vélo", "x" * 300]
    ids = list(Fakes().observed([Annotation(category, BOX, solid(BOX)) for category in categories]))
    assert ids[:5] == ["tennis-racket-1", "tennis-racket-2", "object-1", "object-2", "velo-1"]
    assert re.fullmatch("x{40}-1", ids[5])


def test_masks_of_a_huge_photo_stay_small():
    photo = Photo("huge.jpg", np.broadcast_to(np.uint8(0), (6000, 8000, 3)), "")
    fakes = Fakes()
    fakes.segment = lambda *_: SoftMask(Box(0, 0, 8000, 6000), np.pad(np.ones((4, 4)), 2, constant_values=-1))
    mask = fakes.observed([Annotation("bench", Box(2000, 1500, 4000, 3000))], photo)["bench-1"].mask
    assert mask.box == pytest.approx((2000, 1500, 4000, 3000), abs=15)
    assert max(mask.cells.shape) <= 512


def test_too_many_annotations_are_refused():
    with pytest.raises(PhosaError, match=f"a.jpg has {MAX_INSTANCES + 1} annotations"):
        Fakes().observed([Annotation("person", BOX)] * (MAX_INSTANCES + 1))

"""Outlines from a user's clicks and boxes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from flat_segmenter import PARTS, flat_perceiver, flat_photo
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.model.mask import Box
from phosa.model.observation import LANDMARKS
from phosa.model.photo import Photo
from phosa.perception.perceiver import Perceiver

SHIRT, BAG = (tuple(PARTS[name].centre) for name in ("shirt", "bag"))


@pytest.fixture(scope="module")
def perceiver(coco_folder):  # which skips where there are no real photos, and so no networks
    return Perceiver([].append)


def largest(path, annotations, category):
    photo = read_photo(path)
    labels = CocoFile.read(annotations).annotations_for(path, photo)
    return photo, max((each for each in labels if each.category == category), key=lambda each: each.box.area)


def iou(mask, other, photo):
    one, two = (each.on_grid(Box(0, 0, photo.width, photo.height), 400, 400) for each in (mask, other))
    return (one & two).sum() / (one | two).sum()


def chest_px(person):
    joints = [LANDMARKS.index(name) for name in ("left_shoulder", "right_shoulder", "left_hip", "right_hip")]
    return tuple(np.average(person.landmarks.points_px[joints], axis=0, weights=(2, 2, 1, 1)))


@pytest.mark.parametrize(
    ("box", "include", "exclude", "expected"),
    [
        (None, [SHIRT], [], Box(120, 60, 90, 180)),
        (None, [SHIRT], [BAG], Box(120, 60, 60, 180)),
        (Box(115, 55, 70, 90), [], [], PARTS["shirt"]),
        (None, [(600, 20)], [], None),
        (None, [], [SHIRT], None),
        (Box(700, 0, 50, 50), [], [], None),
    ],
)
def test_prompts_choose_among_the_readings(box, include, exclude, expected):
    mask = flat_perceiver(print).outline(flat_photo(), box, include, exclude)
    assert (mask and mask.box) == expected


def test_a_huge_photo_gives_a_mask_of_bounded_size():
    photo = Photo("huge.png", np.broadcast_to(np.uint8(0), (6000, 8000, 3)), "")
    mask = flat_perceiver(print).outline(photo, None, [SHIRT])
    assert mask.box.height == pytest.approx(180 * 12.5, abs=10) and max(mask.cells.shape) <= 512


def test_a_click_on_a_real_shirt_gives_its_wearer_from_any_thread(perceiver, coco_folder):
    photo, person = largest(coco_folder / "images" / "000000261888.jpg", coco_folder / "annotations.json", "person")
    with ThreadPoolExecutor(2) as pool:
        prepared = pool.submit(perceiver.prepare, photo)
        clicked = pool.submit(perceiver.outline, photo, None, [chest_px(person)])
    prepared.result()
    assert iou(clicked.result(), person.mask, photo) > 0.7


def test_the_example_is_outlined_by_click_and_by_box(perceiver):
    photo, person = largest(*example_files(), "person")
    _, bench = largest(*example_files(), "bench")
    assert iou(perceiver.outline(photo, None, [chest_px(person)]), person.mask, photo) > 0.7
    assert iou(perceiver.outline(photo, bench.box), bench.mask, photo) > 0.5

import json
from pathlib import Path

import numpy as np
import pycocotools.mask
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from phosa.formats.coco import CocoFile, CocoImage
from phosa.formats.coco.masks import RunLengths, decode_mask
from phosa.model.errors import PhosaError
from phosa.model.mask import MAX_MASK_CELLS, Box
from phosa.model.observation import LANDMARKS
from phosa.model.photo import Photo

PHOTO = Photo("a.jpg", np.zeros((40, 60, 3), np.uint8), "")
CATEGORIES = [
    {"id": 7, "name": "Person", "keypoints": ["Right Wrist", "tail", "leftHip"]},
    {"id": 0, "name": "Tennis_Racket\0"},
]


@pytest.fixture
def write(tmp_path):
    def write(*records, names=("a.jpg",), encoding="utf-8", **image_fields):
        images = [{"id": i, "file_name": n, "width": 60, "height": 40} | image_fields for i, n in enumerate(names)]
        annotations = [{"id": 5, "image_id": 0, "category_id": 7} | record for record in records]
        path = tmp_path / "labels.json"
        path.write_text(json.dumps({"images": images, "categories": CATEGORIES, "annotations": annotations}), encoding)
        return path

    return write


def read(path):
    return CocoFile.read(path).annotations_for(Path("a.jpg"), PHOTO)


def laid_out(mask, width, height):
    return mask.contains(Box(0, 0, width, height).cell_centres(width, height)) if mask else np.zeros((height, width))


@settings(derandomize=True, deadline=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=50)))
def test_run_lengths_from_pycocotools_decode_exactly(cells):
    height, width = cells.shape
    counts = pycocotools.mask.encode(np.asfortranarray(cells, np.uint8))["counts"].decode()
    assert (laid_out(decode_mask(RunLengths((height, width), counts), width, height), width, height) == cells).all()


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789:@OPQ`ano~", max_size=12))
def test_arbitrary_compressed_text_is_decoded_or_refused(counts):
    try:
        mask = decode_mask(RunLengths((3, 3), counts), 3, 3)
    except ValueError as error:
        assert "run lengths" in str(error)
    else:
        assert mask is None or mask.area_px <= 9


def test_masks_of_a_huge_image_stay_small():
    polygon = [[1000, 0, 7000, 0, 7000, 6000, 1000, 6000]]
    for segmentation in (polygon, RunLengths((6000, 8000), [6_000_000, 36_000_000, 6_000_000])):
        mask = decode_mask(segmentation, 8000, 6000)
        assert mask.box == Box(1000, 0, 6000, 6000) and mask.cells.all()
        assert max(mask.cells.shape) == MAX_MASK_CELLS


def test_each_kind_of_annotation(write):
    polygon, crowd, box_only = read(
        write(
            {"category_id": 0, "segmentation": [[10, 5, 20, 5, 20, 25, 10, 25], [1, 1, 2, 2]], "bbox": [0, 0, 9, 9]},
            {"segmentation": {"size": [40, 60], "counts": [82, 3, 2315]}, "iscrowd": 1},
            {"bbox": [50, 30, 20, 20], "segmentation": [], "keypoints": [0] * 9, "score": 0.5},
            {"bbox": [100, 100, 5, 5]},
            encoding="utf-8-sig",
        )
    )
    assert (polygon.category, polygon.box, polygon.mask.area_px) == ("tennis racket", Box(10, 5, 10, 20), 200)
    assert (crowd.category, crowd.box, crowd.crowd) == ("person", Box(2, 2, 1, 3), True)
    assert (box_only.box, box_only.mask, box_only.landmarks, box_only.score) == (Box(50, 30, 10, 10), None, None, 0.5)


def test_keypoints_alone_are_read_by_name(write):
    (person,) = read(write({"keypoints": [20, 10, 2, 1, 1, 2, 30, 30, 1]}))
    wrist, hip = LANDMARKS.index("right_wrist"), LANDMARKS.index("left_hip")
    assert person.landmarks.points_px[[wrist, hip]].tolist() == [[20, 10], [30, 30]]
    assert person.landmarks.confidence[[wrist, hip]].tolist() == [1, 0.5]
    assert np.count_nonzero(person.landmarks.confidence) == 2 and person.landmarks.points_m is None
    assert person.box == Box(17, 7, 16, 26)


@pytest.mark.parametrize(
    ("photo", "expected"),
    [("/x/val/a.jpg", 1), ("/x/train/a.jpg", 0), ("/x/2/val/a.jpg", 2), ("/x/test/a.jpg", 3), ("/x/b.jpg", 4)],
)
def test_longest_end_of_the_path_wins(write, photo, expected):
    names = ("./train/a.jpg", "val/a.jpg", "C:\\2\\val\\a.jpg", "a.jpg", "elsewhere/b.jpg")
    assert CocoFile.read(write(names=names)).image_for(Path(photo)).id == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"names": ["aa.jpg"]}, "no image named a.jpg"),
        ({"names": ["one/a.jpg", "two/a.jpg"]}, "both 'one/a.jpg' and 'two/a.jpg'"),
        ({"width": 40, "height": 60}, "60 x 40 px when upright.*40 x 60"),
        ({"names": ["a.jpg", "b.jpg"], "id": 0}, "2 images with the id 0"),
    ],
)
def test_mismatches_are_reported(write, options, cause):
    with pytest.raises(PhosaError, match=cause):
        read(write(**options))


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({}, "annotation 5 .* no segmentation, bbox or keypoints"),
        ({"bbox": [1, 2, 3]}, "not x, y, width and height"),
        ({"bbox": [1, 2, -3, 4]}, "not x, y, width and height"),
        ({"bbox": "wide"}, r"annotations\[0\].bbox"),
        ({"bbox": [0.1, 0.2, 0.3, 0.4]}, "in pixels"),
        ({"category_id": 3}, "no category has the id 3"),
        ({"image_id": 3}, "no image has the id 3"),
        ({"segmentation": [[1, 2, 3, 4, 5, 6, 7]]}, "odd number"),
        ({"segmentation": [[0, 0, 1e12, 0, 5, 5]]}, "far outside"),
        ({"segmentation": {"size": [60, 40], "counts": [2400]}}, "40 x 60 px, but the image is 60 x 40"),
        ({"segmentation": {"size": [40, 60], "counts": [5, 9999]}}, "do not add up"),
        ({"segmentation": {"size": [40, 60], "counts": [2405, -5]}}, "do not add up"),
        ({"segmentation": {"size": [40, 60], "counts": "a b"}}, "damaged"),
        ({"keypoints": [1, 2, 2]}, "for 3 names"),
    ],
)
def test_malformed_annotations_are_reported(write, record, cause):
    with pytest.raises(PhosaError, match=cause) as refusal:
        read(write(record))
    assert "labels.json" in str(refusal.value)


def test_extra_image_fields_can_be_read(write):
    class Licensed(CocoImage):
        license: int

    assert CocoFile.read_as(write(license=4), Licensed).images[0].license == 4


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_real_masks_agree_with_pycocotools(coco_folder):
    file = CocoFile.read(coco_folder / "masks.json")
    differing = total = 0
    for image in file.images[::10]:
        for record in file.records_of(image):
            shape = record.segmentation
            given = [{"size": shape.size, "counts": shape.counts}] if record.iscrowd else shape
            runs = pycocotools.mask.merge(pycocotools.mask.frPyObjects(given, image.height, image.width))
            mask = file.decode(record, image.width, image.height).mask
            differing += (laid_out(mask, image.width, image.height) != pycocotools.mask.decode(runs)).sum()
            total += mask.area_px
    assert differing < 1e-3 * total  # shifting a polygon to its box can tip a corner that rounds halfway


def test_a_category_is_named_as_the_library_names_it(write):
    path = write({"category_id": 0, "bbox": [0, 0, 9, 9]})
    path.write_text(path.read_text().replace("Tennis_Racket", "iPhone-Case"))
    assert read(path)[0].category == "iphone case"

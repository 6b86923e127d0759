"""COCO files laid out as each labelling tool's exporter lays them out."""

import json
from pathlib import Path

import numpy as np
import pytest

from phosa.batches.inputs import find_inputs
from phosa.formats.coco import CocoFile
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import LANDMARKS, MAX_INSTANCES

SIZE_PX = (60, 40)
JOINTS = ["left_wrist", "right_ankle"]
KEYPOINTS = {"keypoints": [20, 10, 2, 30, 30, 2], "bbox": [20, 10, 10, 20]}


def written(path, file_name, categories, *records, **image):
    images = [{"id": 0, "file_name": file_name, "width": 60, "height": 40} | image]
    annotations = [{"id": number, "image_id": 0, "iscrowd": 0} | record for number, record in enumerate(records)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"images": images, "categories": categories, "annotations": annotations}))
    return path


def read(path, photo="a.jpg"):
    return CocoFile.read(path).annotations_at(Path(photo), SIZE_PX, "")


def listed(path):
    return [photo.resolve() for photo in find_inputs([path], path.parent / "out", None, None, ()).photos]


def touched(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path.resolve()


def test_cvat(tmp_path):
    runs = {"segmentation": {"size": [40, 60], "counts": [400, 800, 1200]}, "iscrowd": 1}
    path = written(
        tmp_path / "annotations" / "instances_default.json",
        "trip/a.jpg",
        [{"id": 1, "name": "Person", "keypoints": JOINTS}, {"id": 2, "name": "Baseball Bat", "supercategory": ""}],
        {"category_id": 2, "attributes": {"occluded": False}, **runs},
        {"category_id": 1, "attributes": [], **runs},
        {
            "category_id": 2,
            "segmentation": [],
            "bbox": [20, 18, 20, 4],
            "attributes": {"occluded": False, "rotation": 90.0},
        },
        {"category_id": 1, "segmentation": [], "attributes": {"occluded": False}, **KEYPOINTS},
        width=0,
        height=0,
    )
    painted, crowd, turned, skeleton = read(path)
    assert (painted.category, painted.crowd, painted.box, crowd.crowd) == ("baseball bat", False, (10, 0, 20, 40), True)
    assert turned.box == pytest.approx((28, 10, 4, 20))
    assert skeleton.box == Box(*KEYPOINTS["bbox"]).grown(3)
    assert [touched(tmp_path / "images/default/trip/a.jpg")] == listed(path)


def test_label_studio(tmp_path):
    categories = [{"id": 0, "name": "Person"}, {"id": 1, "name": "default", "keypoints": JOINTS}]
    people = [
        {"category_id": 0, "segmentation": [], "bbox": box, "ignore": 0} for box in ([0, 0, 22, 40], [15, 5, 20, 30])
    ]
    name, keypoints = "../../media/upload/1/0a1b2c3d-Été_1.jpg", {"category_id": 1, **KEYPOINTS}
    path = written(tmp_path / "result.json", name, categories, *people, keypoints)
    other, owner = read(path, "Été 1.jpg")
    assert other.landmarks is None and owner.box == (15, 5, 20, 30)
    assert owner.landmarks.points_px[LANDMARKS.index("right_ankle")].tolist() == [30, 30]
    assert [touched(tmp_path / "images/0a1b2c3d-Été_1.jpg")] == listed(path)
    [alone] = read(written(path, "images\\0a1b2c3d__a.jpg", categories, keypoints))
    assert alone.category == "person" and alone.landmarks
    assert read(written(path, "/data/local-files/?d=%C3%89t%C3%A9%201.jpg", categories, *people), "Été 1.jpg")
    with pytest.raises(PhosaError, match="Save the photo upright"):
        read(written(path, "a.jpg", categories, *people, width=40, height=60))


@pytest.mark.parametrize("empty", [None, [], [[]], {}, {"counts": ""}, {"size": [40, 60], "counts": [2400]}])
def test_an_empty_segmentation_leaves_the_box(tmp_path, empty):
    record = {"category_id": 1, "segmentation": empty, "bbox": [1, 2, 30, 20]}
    [cup] = read(written(tmp_path / "a.json", "a.jpg", [{"id": 1, "name": "cup"}], record))
    assert (cup.box, cup.mask) == ((1, 2, 30, 20), None)


def test_roboflow(tmp_path):
    categories = [{"id": 0, "name": "riders", "supercategory": "none"}, {"id": 1, "name": "Tennis-Racket"}]
    name = f"my-ride_JPG.rf.{'0f' * 16}.jpg"
    record = {"category_id": 1, "bbox": [1, 2, "30.50", "20.00"], "segmentation": [], "area": 610}
    path = written(tmp_path / "_annotations.coco.json", name, categories, record, extra={"name": "my ride.JPG"})
    for photo in (name, "my ride.JPG"):
        assert [(each.category, each.box) for each in read(path, photo)] == [("tennis racket", (1, 2, 30.5, 20))]
    with pytest.raises(PhosaError, match="no image named"):
        read(path, "my ride 2.JPG")


@pytest.mark.parametrize("name", ["../private.jpg", "x/../../private.jpg", "{folder}/private.jpg", "C:\\private.jpg"])
def test_no_file_name_leads_out_of_the_photos_folder(tmp_path, name):
    touched(tmp_path / "private.jpg")
    (tmp_path / "set" / "x").mkdir(parents=True)
    path = written(tmp_path / "set" / "a.json", name.format(folder=tmp_path), [])
    with pytest.raises(PhosaError, match="None of the photos"):
        listed(path)
    assert [touched(tmp_path / "set" / "private.jpg")] == listed(path)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"segmentation": [[0, 0, 9, 0, 9, 9]]}] * (MAX_INSTANCES + 1), "the limit is 200"),
        ([{"segmentation": [np.tile([0, 0, 60, 40], 6000).tolist()]}], "too long an outline"),
        ([{"segmentation": [[0, 0, 1, 0, 1, 1]] * 2001}], "more than 2,000 polygons"),
    ],
)
def test_too_much_is_refused_before_it_is_drawn(tmp_path, monkeypatch, records, cause):
    monkeypatch.delattr("pycocotools.mask.frPyObjects")
    records = [{"category_id": 1} | record for record in records]
    with pytest.raises(PhosaError, match=cause):
        read(written(tmp_path / "a.json", "a.jpg", [{"id": 1, "name": "cup"}], *records))

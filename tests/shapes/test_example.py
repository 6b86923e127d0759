"""The built-in example, and the planted scene that it was rendered from."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.model.appearance import world_from_camera
from phosa.model.mask import Box
from phosa.model.observation import COCO_KEYPOINTS
from phosa.shapes.example_scene import example_scene


@pytest.fixture(scope="module")
def scene(library):
    return example_scene(library)


def part_m(instance, part):
    return instance.vertices_m()[instance.shape.parts[part]]


@pytest.mark.parametrize(
    ("person", "body_part", "thing", "part"),
    [
        ("person-1", "seat", "bicycle-1", "seat"),
        *(("person-1", f"{side}_palm", "bicycle-1", "handlebar") for side in ("left", "right")),
        *(("person-1", f"{side}_foot", "bicycle-1", "pedal") for side in ("left", "right")),
        ("person-2", "seat", "bench-1", "seat"),
        ("person-2", "back", "bench-1", "backrest"),
    ],
)
def test_people_touch_what_they_use(scene, person, body_part, thing, part):
    gaps_m, _ = KDTree(part_m(scene.instance(thing), part)).query(part_m(scene.instance(person), body_part))
    assert gaps_m.min() < 0.02


@pytest.mark.parametrize("instance_id", ["bicycle-1", "bench-1", "person-2"])
def test_stands_on_the_ground(scene, instance_id):
    height = world_from_camera(scene)[1]
    assert (scene.instance(instance_id).vertices_m() @ height[:3] + height[3]).min() == pytest.approx(0, abs=0.01)


def test_far_ear_is_hidden_and_near_ear_is_seen(scene):
    confidence = dict(zip(COCO_KEYPOINTS, scene.instance("person-1").observation.landmarks.confidence, strict=False))
    assert confidence["left_ear"] < confidence["right_ear"] == 1


def test_annotation_file_describes_the_planted_scene(scene):
    photo_file, annotation_file = example_files()
    photo = read_photo(photo_file)
    assert max(photo.width, photo.height) == scene.camera.fx
    annotations = CocoFile.read(annotation_file).annotations_for(photo_file, photo)
    pixels = Box(0, 0, photo.width, photo.height).cell_centres(photo.width, photo.height)
    for annotation, truth in zip(annotations, scene.observations, strict=True):
        assert annotation.category == truth.category
        given, true = annotation.mask.contains(pixels), truth.mask.contains(pixels)
        assert (given & true).sum() / (given | true).sum() > 0.85  # the photo's people wear clothes
        if truth.landmarks:
            errors_px = (annotation.landmarks.points_px - truth.landmarks.points_px)[: len(COCO_KEYPOINTS)]
            assert np.abs(errors_px).max() < 5

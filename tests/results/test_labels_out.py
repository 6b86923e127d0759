"""Masks, keypoints and touching vertices, as other programs read them."""

import json
from dataclasses import replace

import numpy as np
import pycocotools.mask
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from pycocotools.coco import COCO
from scipy.spatial import KDTree

from phosa.formats.coco import CocoFile
from phosa.formats.coco.masks import encode_mask
from phosa.formats.writers.meshes import encode_ply
from phosa.formats.writers.scene_json import encode_scene_json
from phosa.model.mask import Box, Mask
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Contact
from phosa.model.settings import Settings
from phosa.results.export import export


@pytest.fixture(scope="module")
def project(planted):
    """The rider's wrist is hidden and the nose unknown, and the bicycle's size and exemplar are held."""
    rider, camera = planted.instance("person-1"), planted.camera
    confidence = np.ones_like(rider.observation.landmarks.confidence)
    confidence[[0, 9]] = 0, 0.25
    landmarks = replace(rider.observation.landmarks, confidence=confidence)
    scene = planted.with_instance(replace(rider, observation=replace(rider.observation, landmarks=landmarks)))
    scene = scene.with_instance(scene.instance("bicycle-1").holding(size=True, exemplar=True))
    contact = Contact("person-1", "seat", "bicycle-1", "seat", 0.0, way="riding")
    scene = replace(scene, contacts=(contact,), confidences={"person-1": 0.75})
    return Project(Photo("a.jpg", np.zeros((camera.height, camera.width, 3), np.uint8), "ab" * 32), scene, Settings())


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(bool, (4, 5)).filter(np.any))
def test_run_lengths_are_those_of_pycocotools(pixels):
    fields = encode_mask(Mask.cropped_from(pixels, Box(0, 0, 5, 4)), 5, 4)
    assert fields["segmentation"]["counts"] == pycocotools.mask.encode(np.asfortranarray(pixels))["counts"].decode()
    assert fields["area"] == pixels.sum()


def test_coco_is_read_by_pycocotools_and_read_back(project, tmp_path):
    export(project, path := tmp_path / "a.coco.json")
    theirs, ours, camera = COCO(path), CocoFile.read(path), project.scene.camera
    back = ours.annotations_for(tmp_path / "a.jpg", project.photo)
    whole = Box(0, 0, camera.width, camera.height), camera.width, camera.height
    for seen, record, again in zip(project.scene.observations, theirs.anns.values(), back, strict=True):
        assert theirs.cats[record["category_id"]]["name"] == again.category == seen.category
        assert (theirs.annToMask(record) == seen.mask.on_grid(*whole)).all()
        assert (again.mask.on_grid(*whole) == seen.mask.on_grid(*whole)).all()
        if seen.id == "person-1":
            assert record["keypoints"][2::3] == [0, *[2] * 8, 1, *[2] * 7] and record["num_keypoints"] == 16
            np.testing.assert_allclose(again.landmarks.points_px[1:17], seen.landmarks.points_px[1:17], atol=0.01)
            np.testing.assert_allclose(again.landmarks.confidence[:17], seen.landmarks.confidence[:17])
        fitted = project.scene.instance(seen.id)
        held = (fitted.shape.name, fitted.size_m) if seen.id == "bicycle-1" else (None, None)
        assert (again.exemplar, again.size_m) == held
    assert ours.settings_for(tmp_path / "a.jpg", Settings()).focal_px == camera.fx


def test_touching_vertices_index_the_ply_files(project, tmp_path):
    export(project, path := tmp_path / "a.contacts.json")
    [pair], scene = json.loads(path.read_text())["pairs"], project.scene
    points_m = {}
    for side in ("person", "object"):
        (ply := tmp_path / f"{side}.ply").write_bytes(encode_ply(scene, scene.instance(pair[side])))
        points_m[side] = trimesh.load(ply, process=False).vertices
    for side, other in (("person", "object"), ("object", "person")):
        distances_m, listed = KDTree(points_m[other]).query(points_m[side])[0], pair[f"{side}_vertices"]
        assert set(np.flatnonzero(distances_m < 0.029)) <= set(listed) and distances_m[listed].max() < 0.15
        assert set(scene.instance(pair[side]).shape.parts["seat"]) & set(listed)


def test_scene_json_says_what_was_seen_and_how_sure_the_fit_is(project):
    scene = json.loads(encode_scene_json(project))
    rider, bicycle = (
        next(each for each in scene["instances"] if each["id"] == name) for name in ("person-1", "bicycle-1")
    )
    assert (rider["confidence"], rider["keypoints_guessed"]) == (0.75, ["nose", "left_wrist"])
    assert len(rider["keypoints_seen"]) == 15 and scene["contacts"][0]["way"] == "riding"
    assert bicycle["stretch"] == pytest.approx([1, 1, 1]) and bicycle["hinges_deg"] == {"steering": 0}

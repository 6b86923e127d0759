import json
import math
import struct
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from phosa.formats.export import EXPORT_FORMATS, export_scene
from phosa.formats.normals import split_at_creases
from phosa.model.appearance import colours
from phosa.model.errors import PhosaError
from phosa.model.observation import COCO_KEYPOINTS
from phosa.model.scene import Scene
from small_projects import PLANK, small_project

PROJECT = small_project()
SCENE = PROJECT.scene


@pytest.fixture
def exported(tmp_path):
    def export(suffix, project=PROJECT):
        export_scene(project, path := tmp_path / f"scene{suffix}")
        return path

    return export


def gltf_document(path):
    content = path.read_bytes()
    magic, version, length, text_length, kind = struct.unpack_from("<4sIII4s", content)
    assert (magic, version, length, kind, text_length % 4) == (b"glTF", 2, len(content), b"JSON", 0)
    return json.loads(content[20 : 20 + text_length])


def world_vertices(glb, name):
    world_from_node, geometry = glb.graph[name]
    return trimesh.transform_points(
        glb.geometry[geometry].vertices[glb.geometry[geometry].faces.ravel()], world_from_node
    )


def test_scene_json_follows_the_contract(exported):
    scene = json.loads(exported(".json").read_text())
    person, bench, _ = scene["instances"]
    assert scene["format_version"] == 1
    assert scene["camera"] == {
        "width": 96,
        "height": 64,
        "fx": 110.5,
        "fy": 110.5,
        "cx": 48,
        "cy": 32,
        "focal_source": "exif",
    }
    assert (person["id"], person["category"], person["bbox"]) == ("person-1", "person", [30, 12, 20, 30])
    assert tuple(person["keypoints"]) == COCO_KEYPOINTS
    assert_allclose(person["keypoints"]["left_ear"], SCENE.instances[0].vertices_m()[3])
    assert_allclose(np.linalg.det(person["rotation"]), 1)
    assert_allclose(person["size_m"][1], 1.1 * 1.75 * (1 + 0.5 * 0.125))
    assert person["body"]["angles_rad"]["spine"] == [0.3, 0, 0.1]
    placed = bench["scale"] * PLANK.display.vertices_m @ np.transpose(bench["rotation"]) + bench["translation"]
    assert_allclose(placed, SCENE.instances[1].vertices_m())
    assert bench["exemplar"] == "plank"
    assert scene["contacts"] == [
        {
            "person": "person-1",
            "body_part": "seat",
            "object": "bench-1",
            "part": "seat",
            "gap_m": 0.03125,
            "pinned": False,
        }
    ]
    assert (scene["losses"], scene["seconds"]) == ({"silhouette": 0.12}, {"detect": 1.3})
    assert (scene["provenance"]["photo_sha256"], scene["provenance"]["settings"]["seed"]) == ("ab" * 32, 7)


def test_scene_json_lists_all_that_was_seen_but_not_fitted(exported):
    occluders = json.loads(exported(".json").read_text())["occluders"]
    assert len(occluders) == len(SCENE.observations) - len(SCENE.instances)
    assert (occluders[0]["category"], occluders[0]["reason"]) == ("dog", "no mesh for this category")
    assert all(each["remedy"] and len(each["bbox"]) == 4 for each in occluders)


@pytest.mark.parametrize("suffix", [".json", ".glb", ".phosa"])
def test_nan_is_never_written(exported, tmp_path, suffix):
    lost = replace(SCENE.instances[0], translation_m=np.array([0, math.nan, 3]))
    with pytest.raises(ValueError):
        exported(suffix, replace(PROJECT, scene=replace(SCENE, instances=(lost,))))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".ply", ".OBJ"])
def test_mesh_files_hold_every_instance_in_the_cameras_frame(exported, suffix):
    mesh = trimesh.load(exported(suffix), process=False, force="mesh")
    triangles = np.concatenate([each.vertices_m()[each.shape.display.faces] for each in SCENE.instances])
    assert_allclose(mesh.triangles, triangles, atol=1e-5)


def test_the_glb_lines_up_with_the_photo_through_its_own_camera(exported):
    document, glb = gltf_document(path := exported(".glb")), trimesh.load(path, process=False)
    (node,) = (node for node in document["nodes"] if "camera" in node)
    lens, extras = (document["cameras"][node["camera"]][key] for key in ("perspective", "extras"))
    assert extras.items() >= {"width": 96, "height": 64, "fx": 110.5, "fy": 110.5, "cx": 48, "cy": 32}.items()
    view_from_world = np.linalg.inv(np.reshape(node["matrix"], (4, 4), order="F"))
    for instance in SCENE.instances:
        x, y, z = trimesh.transform_points(world_vertices(glb, instance.id), view_from_world).T
        half_height = -z * math.tan(lens["yfov"] / 2)
        points_px = np.column_stack([48 * (1 + x / (half_height * lens["aspectRatio"])), 32 * (1 - y / half_height)])
        assert (z < 0).all()
        expected_px = SCENE.camera.project(instance.vertices_m()[instance.shape.display.faces.ravel()])
        assert_allclose(points_px, expected_px, atol=1e-3)


def test_the_glb_has_y_as_height_above_the_ground_and_the_instances_colours(exported):
    glb = trimesh.load(exported(".glb"), process=False)
    for instance in SCENE.instances:
        corners_m = instance.vertices_m()[instance.shape.display.faces.ravel()]
        heights_m = corners_m @ SCENE.ground.up + SCENE.ground.camera_height_m
        assert_allclose(world_vertices(glb, instance.id)[:, 1], heights_m, atol=1e-5)
        linear = glb.geometry[instance.id].visual.material.baseColorFactor[:3] / 255
        assert_allclose(255 * linear ** (1 / 2.2), colours(SCENE)[instance.id], atol=6)


def test_normals_are_flat_on_a_box_and_smooth_on_a_ball():
    box, ball = trimesh.creation.box((1, 2, 3)), trimesh.creation.icosphere(2)
    kept, faces, normals = split_at_creases(box.vertices, box.faces)
    assert len(kept) == 24
    assert_allclose(normals[faces], box.face_normals[:, None].repeat(3, axis=1))
    kept, _, normals = split_at_creases(ball.vertices, ball.faces)
    assert kept.tolist() == list(range(len(ball.vertices)))
    assert_allclose(normals, ball.vertices, atol=0.03)


def test_an_empty_scene_exports_in_every_format(exported):
    empty = replace(PROJECT, scene=Scene(SCENE.camera))
    paths = {suffix: exported(suffix, empty) for suffix in EXPORT_FORMATS.keys() - {".npz"}}
    assert json.loads(paths[".json"].read_text())["instances"] == []
    assert gltf_document(paths[".glb"]).keys() == {"asset", "scene", "scenes", "nodes", "cameras"}
    assert b"element vertex 0\n" in paths[".ply"].read_bytes()


def test_an_unknown_extension_is_refused_with_the_choices(exported):
    with pytest.raises(PhosaError, match=r"scene\.fbx.*\.glb, \.obj"):
        exported(".fbx")

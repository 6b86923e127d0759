import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from gltf_reader import Gltf
from phosa.formats.export import EXPORT_FORMATS, export_scene
from phosa.formats.geometry.normals import split_at_creases
from phosa.formats.project_file import load_project
from phosa.model.appearance import colours
from phosa.model.errors import PhosaError
from phosa.model.observation import COCO_KEYPOINTS
from phosa.model.scene import Scene
from small_projects import PLANK, corrected_project, posed_person, small_project

PROJECT = small_project()
SCENE = PROJECT.scene


@pytest.fixture
def exported(tmp_path):
    def export(suffix, project=PROJECT, only=None):
        export_scene(project, path := tmp_path / f"scene{suffix}", only)
        return path

    return export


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
            "way": "using",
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


@pytest.mark.parametrize("suffix", [".json", ".glb", ".phosa", ".html"])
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


def test_scene_json_has_the_corrections_and_how_well_things_fit(exported):
    scene = json.loads(exported(".json", corrected_project()).read_text())
    person, _, far_bench = scene["instances"]
    assert (person["mask_overlap"], far_bench["mask_overlap"]) == (0.875, None)
    assert (person["holds"]["joints"], person["holds"]["depths_m"]) == (["spine"], {"left_wrist": -0.25})
    assert far_bench["hidden"] and far_bench["holds"]["locked"] and not (person["hidden"] or person["holds"]["locked"])
    assert [contact["pinned"] for contact in scene["contacts"]] == [False, True]
    assert scene["collisions"] == [
        {"first": "person-1", "second": "bench-1", "point_m": [0, 0.5, 4.25], "depth_m": 0.0625}
    ]
    assert scene["finished"] is False and scene["provenance"]["settings"]["weights"] == [["interaction", 2.5]]


def test_a_selection_names_nothing_else(exported):
    project = corrected_project()
    text = exported(".json", project, only={"person-1", "bench-2"}).read_text()
    assert [each["id"] for each in json.loads(text)["instances"]] == ["person-1", "bench-2"]
    assert "bench-1" not in text and "dog" not in text
    pair = load_project(exported(".phosa", project, only=["person-1", "bench-1"])).scene
    assert [each.id for each in pair.observations] == ["person-1", "bench-1"]
    assert (pair.contacts, pair.pins) == (project.scene.contacts, project.scene.pins[:1])
    assert len(pair.refusals) == 1 and not pair.hidden


@pytest.mark.parametrize("suffix", [".ply", ".obj"])
def test_a_selected_mesh_is_exported_though_hidden(exported, suffix):
    path = exported(suffix, corrected_project(), only=["bench-2"])
    mesh = trimesh.load(path, process=False, maintain_order=True, force="mesh")
    assert_allclose(mesh.vertices, SCENE.instance("bench-2").vertices_m(), atol=1e-5)


def test_a_selection_keeps_its_colours(exported):
    mesh = trimesh.load(exported(".ply", only=["bench-2"]), process=False)
    assert colours(SCENE)["bench-2"] != colours(SCENE)["bench-1"]
    assert tuple(mesh.visual.vertex_colors[0, :3]) == colours(SCENE)["bench-2"]


@pytest.mark.parametrize(
    ("suffix", "only", "words"),
    [
        (".glb", [], "Nothing is selected"),
        (".glb", ["dog-1"], "no mesh for 'dog-1'"),
        (".npz", ["bench-1"], "no person"),
    ],
)
def test_a_selection_with_nothing_to_write_is_refused(exported, tmp_path, suffix, only, words):
    with pytest.raises(PhosaError, match=words):
        exported(suffix, only=only)
    assert not list(tmp_path.iterdir())


def test_the_manuals_code_poses_the_exported_bodies_again(tmp_path, monkeypatch, library):
    boxy, real = SCENE.instances[0], posed_person(library.body, "person-3")
    export_scene(replace(PROJECT, scene=Scene(SCENE.camera, (boxy, real))), tmp_path / "bodies.npz")
    manual = (Path(__file__).parents[2] / "docs/files.md").read_text("utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "bodies.npz" in block)
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert names["file"]["ids"].tolist() == ["person-1", "person-3"]
    for person in (boxy, real):
        assert_allclose(names["vertices"](person.id), person.vertices_m(), atol=1e-5)
    assert all(array.dtype != object for array in names["file"].values())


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
    assert Gltf(paths[".glb"]).document.keys() == {"asset", "scene", "scenes", "nodes", "cameras"}
    assert b"element vertex 0\n" in paths[".ply"].read_bytes()


def test_an_unknown_extension_is_refused_with_the_choices(exported):
    with pytest.raises(PhosaError, match=r"scene\.fbx.*\.glb, \.obj"):
        exported(".fbx")

"""`phosa library`, and a category from its mesh file to a fitted photo."""

import json
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pycocotools.mask
import pytest
import trimesh
from PIL import Image

from phosa.cli import main
from phosa.formats.labels import read_labels
from phosa.formats.project_file import load_project
from phosa.library.library import Library
from phosa.model.mask import Box
from planted_scenes import CAMERA, grey_photo, standing

ADD = "library add Stool.obj --category Bar_Stool --length 0.8"


@pytest.fixture
def phosa(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(command, home="home"):
        monkeypatch.setenv("PHOSA_HOME", str(tmp_path / home))
        monkeypatch.setattr(sys, "argv", ["phosa", *shlex.split(command)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, errors=err.splitlines())

    return run


@pytest.fixture(autouse=True)
def stool(tmp_path):
    """In millimetres with +Z up, as CAD programs write it: a block with a low back, and its `seat` labelled."""
    block, back = (trimesh.creation.box(bounds=b) for b in ([(0, 0, 0), (40, 45, 55)], [(0, 37, 55), (40, 45, 80)]))
    mesh = trimesh.util.concatenate(block, back).apply_scale(10)
    mesh.export(tmp_path / "Stool.obj")
    top = np.flatnonzero(block.vertices[:, 2] == 55).tolist()
    (tmp_path / "labels.json").write_text(json.dumps({"labels": {"seat": top}}))
    (tmp_path / "odd.json").write_text(json.dumps({"labels": {"top plate": top}}))


def pairs():
    return [(pair.part, pair.body_part) for pair in Library().categories["bar stool"].pairs]


def annotate(instance, category, folder):
    Image.fromarray(grey_photo().pixels).save(folder / "photo.png")
    mask, size = instance.observation.mask, (CAMERA.width, CAMERA.height)
    cells = mask.contains(Box(0, 0, *size).cell_centres(*size))
    runs = pycocotools.mask.encode(np.asfortranarray(cells, np.uint8))
    segmentation = {"size": runs["size"], "counts": runs["counts"].decode()}
    coco = {
        "images": [{"id": 1, "file_name": "photo.png", "width": size[0], "height": size[1]}],
        "categories": [{"id": 1, "name": category}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": mask.box, "segmentation": segmentation}],
    }
    (folder / "coco.json").write_text(json.dumps(coco))


def test_a_new_category_is_fitted_and_its_project_needs_no_library(phosa, tmp_path):
    assert phosa(f"{ADD} --labels labels.json --up +z --forward -y").code == 0
    (shape,) = Library().exemplars("bar stool")
    np.testing.assert_allclose(np.ptp(shape.display.vertices_m, axis=0), (0.4, 0.8, 0.45), atol=1e-6)
    np.testing.assert_allclose(shape.display.vertices_m[shape.parts["seat"], 1], 0.15, atol=1e-6)
    annotate(planted := standing(shape, "planted", 0.4, 3.5, yaw_deg=55), "BAR stool", tmp_path)

    reconstruct = "reconstruct photo.png --annotations coco.json --device cpu --out out"
    assert "1 object (bar stool)" in phosa(reconstruct).out
    (found,) = json.loads((tmp_path / "out/photo/scene.json").read_text())["instances"]
    assert (found["category"], found["exemplar"]) == ("bar stool", "stool")
    np.testing.assert_allclose(found["translation"], planted.translation_m, atol=0.3)

    category = Library().categories["bar stool"]
    assert "no mesh for this category" in phosa(f"{reconstruct}-2", home="empty").out
    scene = load_project(tmp_path / "out/photo/photo.phosa").scene
    assert scene.categories == {"bar stool": category} and list(scene.instances[0].shape.parts) == ["seat"]


def test_parts_are_paired_as_told_or_as_usual_or_the_user_is_told_how(phosa):
    (hint,) = phosa(f"{ADD} --labels odd.json").errors
    assert "--replace --pair 'top plate:right_palm'" in hint and pairs() == []
    assert "--replace" in phosa(f"{ADD} --labels labels.json").errors[0]
    assert "seat meets seat" in phosa(f"{ADD} --labels labels.json --name tall").out
    assert not phosa(f"{ADD} --labels odd.json --replace --pair 'top plate:right_palm'").errors
    assert pairs() == [("seat", "seat"), ("top plate", "right_palm")]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("library add absent.obj --category a --length 1", "absent.obj"),
        ("library add points.obj --category a --length 1", "no faces"),
        ("library add labels.json --category a --length 1", "not a mesh"),
        ("library add Stool.obj --category Person --length 1", "built-in body"),
        ("library add Stool.obj --category _ --length 1", "empty"),
        ("library add Stool.obj --category bench --name Two-Seater --length 1", "--replace"),
        (f"{ADD} --length 800", "metres"),
        ("library add Stool.obj --category bench --length 150", "library's bench is 1.9 m"),
        (f"{ADD} --length nan", "metres"),
        (f"{ADD} --up +z --forward -z", "one axis"),
        (f"{ADD} --labels Stool.obj", "no part labels"),
        (f"{ADD} --pair seat", "PART:BODY_PART"),
        (f"{ADD} --pair seat:seat", "mesh has no part 'seat'"),
        (f"{ADD} --pair surface:hand", "left_palm"),
        ("library remove bench", "built in"),
        ("library reset banjo", "no category 'banjo'"),
        ("library export bench --out a.json", "backless"),
        ("library export bench --out a.zip", ".phosa-category"),
        ("library import Stool.obj", "no PHOSA category"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_the_library_as_it_was(phosa, tmp_path, command, words):
    (tmp_path / "points.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n")
    done = phosa(command)
    assert done.code == 1 and len(done.errors) == 1 and words in done.errors[0]
    assert not (tmp_path / "home").exists()


def test_list_tells_built_in_from_changed_and_own(phosa, library):
    listing = phosa("library list").out
    assert "yours" not in listing and "changed" not in listing
    for category in library.categories:
        assert category in listing and all(shape.name in listing for shape in library.exemplars(category))
    phosa(ADD)
    Library().save_category(library.categories["bench"].resized(3.0))
    rows = [" ".join(line.split()) for line in phosa("library list").out.splitlines()]
    assert "bar stool yours 0.80 m stool" in rows and any(row.startswith("bench changed 3.00 m") for row in rows)
    assert phosa("library reset Bench").code == phosa("library remove bar_stool").code == 0
    assert phosa("library list").out == listing


def test_labels_export_on_the_proxy_too(phosa):
    assert phosa("library export bicycle road --proxy --out coarse.json").code == 0
    road = Library().exemplar("bicycle", "road")
    seat_m = road.proxy.vertices_m[read_labels(Path("coarse.json"), len(road.proxy.vertices_m))["seat"]]
    np.testing.assert_allclose(seat_m.mean(axis=0), road.display.vertices_m[road.parts["seat"]].mean(axis=0), atol=0.05)


def test_a_category_and_its_labels_reach_another_user(phosa):
    phosa(f"{ADD} --labels labels.json --up +z")
    (given,) = Library().exemplars("bar stool")
    phosa("library export 'bar stool' --out stool.phosa-category")
    phosa("library export 'bar stool' --out again.json")
    phosa(f"{ADD} --labels again.json --name stool --up +y --forward +z".replace("Stool.obj", "again.obj"), home="b")
    (taken,) = Library().exemplars("bar stool")
    seats = (each.display.vertices_m[each.parts["seat"]] for each in (given, taken))
    np.testing.assert_allclose(*seats, atol=1e-6)

    Library().save_category(Library().categories["bar stool"].resized(1.0))
    assert "--replace" in phosa("library import stool.phosa-category", home="b").errors[0]
    assert phosa("library import stool.phosa-category --replace", home="b").code == 0
    assert Library().categories["bar stool"].length_m == 0.8

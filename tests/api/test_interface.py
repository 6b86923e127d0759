import base64
import html
import io
import json
import re
import subprocess
import sys
from dataclasses import fields
from itertools import repeat

import numpy as np
import pytest
import torch
from PIL import Image
from PIL.ExifTags import Base

import phosa
from phosa import Detection, PhosaError, edits
from phosa.api.detections import as_annotation
from phosa.api.photos import as_photo
from phosa.model.camera import Camera

PIXELS = np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)
CAMERA = Camera(60, 40, 60.0, 60.0, 30.0, 20.0)
MASK = np.pad(np.ones((10, 20), bool), ((5, 25), (30, 10)))
POINTS_PX = np.linspace((5, 5), (50, 35), 17)


def refusal(call, *arguments, **options):
    with pytest.raises(PhosaError) as caught:
        call(*arguments, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_importing_loads_nothing_and_a_default_scene_needs_no_smplx(scene, tmp_path):
    scene.save(tmp_path / "a.phosa")
    code = f"""
import sys, phosa
assert "numpy" not in sys.modules
phosa.load({str(tmp_path / "a.phosa")!r}).edit(phosa.edits.SetSize("person-1", 1.6)).export({str(tmp_path / "a.glb")!r})
assert not {{"torch", "numba"}} & sys.modules.keys()
[getattr(phosa, name) for name in phosa.__all__]
import phosa.fitting.pipeline, phosa.cli.app
assert "smplx" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "given",
    [
        PIXELS,
        PIXELS / 255,
        torch.tensor(PIXELS),
        Image.fromarray(PIXELS),
        np.dstack([PIXELS, MASK * 0 + 255]).astype("u1"),
    ],
)
def test_a_photo_is_the_same_in_any_form(given):
    np.testing.assert_array_equal(as_photo(given).pixels, PIXELS)
    assert PIXELS.flags.writeable


def test_a_pillow_image_is_turned_upright_and_left_as_it_is(tmp_path):
    (exif := Image.Exif())[Base.Orientation] = 6
    Image.fromarray(PIXELS).save(tmp_path / "turned.jpg", exif=exif)
    with Image.open(tmp_path / "turned.jpg") as image:
        photo = as_photo(image)
        assert (photo.name, image.size) == ("turned.jpg", (60, 40))
    np.testing.assert_array_equal(photo.pixels, as_photo(tmp_path / "turned.jpg").pixels)


@pytest.mark.parametrize(
    ("photo", "words"),
    [
        (PIXELS.transpose(2, 0, 1), "channels last"),
        (PIXELS[None], r"\(height, width, 3\)"),
        (PIXELS[:0], "shape"),
        (PIXELS.astype(float), "float64 from 0 to 255"),
        (PIXELS.astype(int), "uint8"),
        (PIXELS * np.nan, "nan"),
        (None, "a path, a Pillow image or an array"),
        (io.BytesIO(), "a path, a Pillow image or an array"),
        ("absent.jpg", "absent.jpg"),
    ],
)
def test_a_wrong_photo_is_explained(photo, words):
    assert re.search(words, refusal(phosa.steps, photo))


@pytest.mark.parametrize(
    "fields",
    [
        {"mask": MASK},
        {"mask": torch.tensor(MASK)[None].float()},
        {"mask": 255 * MASK.astype("u1")},
        {"box_xyxy": torch.tensor([30.0, 5, 50, 15], requires_grad=True)},
        {"box_xywh": (30, 5, 20, 10)},
    ],
)
def test_a_detection_is_the_same_in_any_form(fields):
    annotation = as_annotation(Detection("Tennis_Racket", **fields), CAMERA)
    assert (annotation.category, annotation.box) == ("tennis racket", (30, 5, 20, 10))


def test_keypoints_take_scores_flags_names_and_gaps():
    def confidence(keypoints):
        return as_annotation(Detection("person", keypoints=keypoints), CAMERA).landmarks.confidence.tolist()

    assert confidence(np.vstack([[np.nan, np.nan], POINTS_PX[1:]])) == [0] + [1] * 16 + [0] * 8
    assert confidence(np.column_stack([POINTS_PX, [0, 1] + [2] * 15]))[:3] == [0, 0.5, 1]
    assert confidence(np.column_stack([POINTS_PX, [0.25, 1, 1.02] + [1] * 14]))[:3] == [0.25, 1, 1]
    assert confidence({"left_eye": (9, 9, 0.5), "right_eye": (20, 20)})[:4] == [0, 0.5, 1, 0]


@pytest.mark.parametrize(
    ("detection", "words"),
    [
        ({"category": "bench"}, "phosa.Detection"),
        (Detection(3, mask=MASK), "must be a name"),
        (Detection("bench"), "no mask, box"),
        (Detection("bench", mask=MASK.T), r"\(40, 60\), not the shape \(60, 40\)"),
        (Detection("bench", mask=MASK * np.linspace(0, 1, 60)), "mask > 0.5"),
        (Detection("bench", mask=MASK * np.nan), "boolean"),
        (Detection("bench", mask=~np.ones_like(MASK)), "empty"),
        (Detection("bench", box_xyxy=(0.1, 0.1, 0.5, 0.9)), "in pixels"),
        (Detection("bench", box_xyxy=(30, 5, 20, 10)), "covers none"),
        (Detection("bench", box_xywh=(1, 2, 3)), r"shape \(4,\)"),
        (Detection("bench", mask=MASK, score=87), "from 0 to 1"),
        (Detection("bench", mask=MASK, size_m=180), "size_m"),
        (Detection("bench", keypoints=POINTS_PX), "Only a person"),
        (Detection("person", keypoints=POINTS_PX.T), "17 or 25 rows"),
        (Detection("person", keypoints=POINTS_PX / 60), "photo's pixels"),
        (Detection("person", keypoints={"tail": (3, 4)}), "left_wrist"),
        (Detection("person", keypoints=[[1, 2], [3]]), "array of numbers"),
    ],
)
def test_a_wrong_detection_is_named_and_explained(detection, words):
    message = refusal(phosa.steps, PIXELS, [Detection("bench", mask=MASK), detection])
    assert "detections[1]" in message and re.search(words, message)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"focal": 500}, "focal_px"),
        ({"recipe": "best"}, "paper"),
        ({"without": "gravity"}, "collision"),
        ({"weights": {"depth": 1e6}}, "weight of depth"),
        ({"principal_px": 3}, "principal_px"),
        ({"focal_px": 0.5}, "focal length"),
        ({"principal_px": (1e9, 0)}, "principal point"),
        ({"seed": "1"}, "whole number"),
        ({"weights": 2}, "{'collision': 2}"),
        ({"without": 5}, "names of terms"),
        ({"terms": 5}, "function"),
        ({"sizes": {"bench": 2}}, "path"),
        ({"models_folder": 5}, "path"),
        ({"body": "smpl_absent"}, "builtin"),
        ({"terms": [lambda scene: 0]}, "name of its own"),
        ({"terms": {"depth": len}}, "name of its own"),
        ({"terms": [len], "weights": {"len": -1}}, "weight of len"),
        ({"terms": [len], "recipe": "independent"}, "another recipe"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(options, words):
    assert words in refusal(phosa.steps, PIXELS, [], **options)


@pytest.mark.parametrize("field", [each.name for each in fields(phosa.Settings)])
@pytest.mark.parametrize("value", [object(), [[]], np.eye(2)], ids=["object", "list", "matrix"])
def test_settings_of_the_wrong_type_are_explained(field, value):
    assert refusal(phosa.Settings, **{field: value})


def test_settings_are_the_same_in_any_form():
    loose = {"without": "depth", "weights": {"scale": np.float32(2), "pins": 1}, "principal_px": np.array([3, 4])}
    strict = {"without": ("depth",), "weights": (("scale", 2.0),), "principal_px": (3.0, 4.0)}
    assert repr(phosa.Settings(seed=np.int64(1), **loose)) == repr(phosa.Settings(seed=1, **strict))


def test_endless_detections_are_refused():
    assert "limit of 200" in refusal(phosa.steps, PIXELS, repeat(Detection("bench", mask=MASK)))


def test_no_detections_give_an_empty_scene():
    scene = phosa.reconstruct(PIXELS, [])
    assert scene.finished and not list(scene) and "no instances" in repr(scene)


def test_a_fit_cannot_go_on_from_before_its_masks():
    first = next(phosa.steps(PIXELS, [Detection("bench", mask=MASK)])).scene
    assert not first.finished and "later snapshot" in refusal(first.refit)


def test_a_detections_exemplar_and_size_are_held(scene):
    detection = Detection("bicycle", mask=scene["bicycle-1"].mask, exemplar="road", size_m=1.5)
    (bicycle,) = phosa.reconstruct(scene.photo, [detection])
    assert (bicycle.exemplar, bicycle.size_m) == ("road", pytest.approx(1.5))


def test_an_instance_tells_what_the_exports_do(scene, tmp_path):
    scene.export(tmp_path / "scene.json")
    exported = next(
        each for each in json.loads((tmp_path / "scene.json").read_text())["instances"] if each["id"] == "person-1"
    )
    person = scene["person-1"]
    np.testing.assert_allclose(person.keypoints_m["left_knee"], exported["keypoints"]["left_knee"])
    np.testing.assert_allclose(person.part_m("seat"), person.vertices_m[person.parts["seat"]])
    rows, columns = np.nonzero(person.mask)
    assert [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1] == exported["bbox"]
    assert "person-2" in refusal(scene.__getitem__, "person-3")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("delete", "phosa.edits"),
        (edits.Delete("dog-1"), "bench-1"),
        (edits.Use("bench-1", "person-1"), "no person 'bench-1'"),
        (edits.SetKeypoint("bench-1", "nose", (1, 2)), "none"),
        (edits.SetKeypoint("person-1", "nose", (1, np.inf)), "finite"),
        (edits.SetExemplar("bicycle-1", "tandem"), "hybrid"),
        (edits.TurnJoint("person-1", "tail", np.zeros(3)), "left_knee"),
        (edits.SetStretch("bench-1", "x", 1.1), "0, 1 or 2"),
        (edits.Place("bench-1", 2 * np.eye(3), (0, 0, 3), 1.0), "no rotation"),
        (edits.PinVertices("person-1", 10**6, "bench-1", 0), "numbered from 0"),
        (edits.RefuseContact("person-1", "nose", "bench-1"), "left_palm"),
        (edits.Add(None, MASK), "a name"),
        (edits.SetSize("bench-1", "1,8"), "size_m"),
        (edits.SetFocal(None), "focal_px"),
        (edits.Add("bench", MASK), "height and width"),
    ],
)
def test_a_wrong_edit_is_explained(scene, edit, words):
    assert words in refusal(scene.edit, edit)


def test_edits_are_kept_by_the_refit_and_leave_the_first_scene_alone(scene):
    edited = scene.edit(
        edits.Delete("bench-1"),
        edits.SetExemplar("bicycle-1", "road"),
        edits.RefuseContact("person-1", "left_palm", "bicycle-1"),
        edits.Add("dog", scene["bench-1"].mask),
    )
    assert not edited.finished and "bench-1" in scene
    refitted = edited.refit()
    assert refitted.finished and refitted["bicycle-1"].exemplar == "road" and "dog-1" in refitted.omitted
    assert "left_palm" not in {each.body_part for each in refitted.contacts}


def test_a_mere_fit_never_replaces_a_corrected_project(scene, tmp_path):
    scene.edit(edits.SetSize("person-1", 1.6)).save(path := tmp_path / "a.phosa")
    assert "corrected" in refusal(scene.save, path)
    assert phosa.load(path)["person-1"].size_m == pytest.approx(1.6)


def test_a_path_may_start_at_home_and_instances_stand_for_their_ids(scene, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    scene.export("~/people.phosa", only=scene.people)
    assert [each.id for each in phosa.load(tmp_path / "people.phosa")] == ["person-1", "person-2"]


def test_a_focal_length_that_may_be_in_millimetres_is_queried(caplog):
    phosa.reconstruct(PIXELS, [], focal_px=15)
    phosa.reconstruct(PIXELS, [], focal_px=6)
    assert len(caplog.messages) == 1 and "millimetres (35 mm equivalent), give 10." in caplog.text


@pytest.mark.parametrize("options", [{"settings": "paper"}, {"time_limit_s": None}])
def test_a_batchs_wrong_argument_is_explained(options):
    assert "must be" in refusal(phosa.Batch, "in", "out", **options)


def test_a_notebook_gets_the_page_in_a_frame_and_the_overlay(scene):
    bundle = scene._repr_mimebundle_(include=None, exclude=None)
    page = html.unescape(re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', bundle["text/html"])[1])
    assert '"id": "bicycle-1"' in page and "default-src 'none'" in page
    assert Image.open(io.BytesIO(base64.b64decode(bundle["image/jpeg"]))).width == 960


def test_without_pytorch3d_the_message_says_how_to_get_it(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "phosa.ecosystem.standalone.torch3d", None)
    assert "pip install" in refusal(scene.to_pytorch3d)

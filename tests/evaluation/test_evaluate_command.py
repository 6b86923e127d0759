"""`phosa evaluate coco` on a small data set whose labels are drawn from a planted scene."""

import json
import shutil

import numpy as np
import pycocotools.mask
import pytest
from PIL import Image
from typer.testing import CliRunner

from phosa.cli import batch
from phosa.cli.evaluate import app
from phosa.evaluation.exported import Exported
from phosa.evaluation.labels import read_labels
from phosa.evaluation.scoring import score
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.results.folder import write_result
from planted_scenes import CAMERA, grey_photo, scene_of, standing

HUMAN = {"stature": 1, "joints": 1, "limbs": 1}


def record(image_id, category_id, instance):
    cells = instance.observation.mask.on_grid(Box(0, 0, 640, 480), 640, 480)
    counts = pycocotools.mask.encode(np.asfortranarray(cells, np.uint8))["counts"].decode()
    fields = {"id": 10 * image_id + category_id, "image_id": image_id, "category_id": category_id}
    return fields | {"bbox": instance.observation.mask.box, "segmentation": {"size": [480, 640], "counts": counts}}


@pytest.fixture(scope="module")
def scene(library):
    bench = standing(library.exemplars("bench")[0], "bench-1", 0.6, 5.2, yaw_deg=20)
    return scene_of(standing(library.body, "person-1", 0.0, 4.0), bench)


@pytest.fixture(scope="module")
def original(scene, tmp_path_factory):
    """Two photos of the scene, with their labels and their perfect results."""
    folder, (person, bench) = tmp_path_factory.mktemp("planted"), scene.instances
    (folder / "images").mkdir()
    keypoints = np.column_stack([CAMERA.project(person.landmarks_m()[:17]), np.full(17, 2)]).ravel().tolist()
    categories = [{"id": 1, "name": "person"}, {"id": 2, "name": "bench"}]
    contents = {"images": [], "annotations": [], "categories": categories}
    for number in (1, 2):
        Image.fromarray(grey_photo().pixels).save(folder / "images" / f"{number}.png")
        write_result(Project(grey_photo(), scene, Settings()), folder / "perfect" / str(number))
        ours = {"focus": ["bench"], "main_pair": [10 * number + 1, 10 * number + 2], "touching": False, "riding": False}
        contents["images"].append({"id": number, "file_name": f"{number}.png", "width": 640, "height": 480, **ours})
        contents["annotations"] += [record(number, 1, person), record(number, 2, bench)]
    (folder / "masks.json").write_text(json.dumps(contents))
    for each in contents["annotations"][::2]:
        each["keypoints"] = keypoints
    (folder / "annotations.json").write_text(json.dumps(contents))
    return folder


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data")


def evaluate(data, *options):
    arguments = [str(each) for each in ("coco", data, "--out", data / "out", *options)]
    outcome = CliRunner().invoke(app, arguments, catch_exceptions=False)
    report = json.loads((data / "out" / "figures.json").read_text())
    return outcome, report, {name: round(mean["value"], 2) for name, mean in report["figures"].items()}


def test_perfect_results_score_perfectly(data):
    outcome, report, values = evaluate(data, "--results", data / "perfect")
    assert outcome.exit_code == 0
    assert values == {"found": 1, "phantom": 0, "iou": 1, "pck": 1, "apart": 1, "size": 1} | HUMAN
    assert report["by_category"]["person"]["pck"]["count"] == 24
    assert "(24)" in outcome.stdout and "bench" in outcome.stdout
    with Image.open(data / "out" / "contact-sheet-001.png") as sheet:
        assert max(sheet.size) <= 2000
        thirds = np.array_split(np.asarray(sheet, int)[80:, : sheet.width // 2], 3, axis=1)
    assert all((third[..., 2] - third[..., 0] > 60).sum() > 200 for third in thirds)  # the blue person, in each panel


def test_files_and_memory_give_the_same_cases(data, scene):
    photo = read_labels(data)[0]
    from_files, from_memory = score(photo, Exported.read(data / "perfect" / "1")), score(photo, Exported.of(scene))
    for read, held in zip(from_files, from_memory, strict=True):
        assert (read.subject, read.value) == (held.subject, pytest.approx(held.value, abs=1e-3))
        assert read.measured == pytest.approx(held.measured, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("scene.json", None),
        ("scene.json", lambda content: content[:200]),
        ("scene.json", lambda content: content.replace(b'"width": 640', b'"width": 64')),
        ("scene.json", lambda content: content.replace(b'"left_eye"', b'"eye"')),
        ("meshes/bench-1.ply", None),
        ("meshes/bench-1.ply", lambda content: content[:-99]),
        ("meshes/bench-1.ply", lambda content: content[:-4] + b"\xff\xff\xff\x7f"),
        ("meshes/bench-1.ply", lambda content: b""),
    ],
)
def test_a_broken_result_fails_its_photo_and_is_named(data, name, damage):
    file = data / "perfect" / "2" / name
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
    outcome, report, values = evaluate(data, "--results", data / "perfect")
    assert outcome.exit_code == 1 and str(data / "perfect" / "2") in outcome.stderr
    assert values == {"found": 0.5, "phantom": 0, "iou": 0.5, "pck": 0.5, "apart": 0.5, "size": 0.5} | HUMAN
    assert [photo["failed"] for photo in report["photos"].values()] == [False, True]


@pytest.mark.parametrize(("options", "given"), [((), "masks.json"), (("--automatic",), None)])
def test_the_fit_gets_no_keypoints_and_a_failed_fit_no_older_result(data, monkeypatch, options, given):
    def second_photo_fails(photos, out, settings, *, annotations, **_):
        assert annotations == (given and data / given)
        assert settings == Settings(recipe="paper", without=("depth",), seed=3)
        statuses = zip(photos, (batch.Status.RECONSTRUCTED, batch.Status.FAILED), strict=True)
        return [batch.Outcome(photo, data / "perfect" / photo.stem, status) for photo, status in statuses]

    monkeypatch.setattr("phosa.batches.batch.Batch", second_photo_fails)
    monkeypatch.setattr(batch, "run", list)
    outcome, report, values = evaluate(data, "--recipe", "paper", "--without", "depth", "--seed", 3, *options)
    assert (outcome.exit_code, values["found"], report["run"]["recipe"]) == (1, 0.5, "paper")


def test_only_picks_photos_and_older_sheets_go(data):
    (data / "out").mkdir()
    (data / "out" / "contact-sheet-002.png").touch()
    assert list(evaluate(data, "--results", data / "perfect", "--only", "2")[1]["photos"]) == ["2"]
    assert [sheet.name for sheet in (data / "out").glob("*.png")] == ["contact-sheet-001.png"]


def test_mistakes_are_refused_before_any_fit(data):
    shutil.copy(data / "annotations.json", data / "masks.json")
    for options, message in (
        ((), "holds keypoints"),
        (("--only", "1,7"), "no image with the id '7'"),
        (("--results", data / "nowhere"), "no folder"),
        (("--results", data / "perfect", "--recipe", "paper"), "fits nothing"),
    ):
        with pytest.raises(PhosaError, match=message):
            evaluate(data, *options)

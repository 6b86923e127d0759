"""The aligned chamfer distances on planted errors, and the two commands that give them."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from phosa.cli.evaluate import app
from phosa.evaluation.benchmark import score_scene
from phosa.evaluation.chamfer import MISSING, aligned_errors
from phosa.evaluation.synthetic.scenes import synthetic_scene
from phosa.model.errors import PhosaError
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.results.folder import write_result
from planted_scenes import grey_photo


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def triangles(instance, mesh=None):
    return instance.vertices_m(mesh), (mesh or instance.shape.display).faces


@pytest.mark.parametrize(("turn_deg", "scale"), [((0, 0, 0), 1.0), ((25, -30, 10), 0.4), ((-20, 35, 0), 3.0)])
def test_a_similarity_is_undone_whatever_the_topology(planted, turn_deg, scale):
    truth = [triangles(planted.instance(name)) for name in ("person-1", "bicycle-1")]
    turn = Rotation.from_rotvec(turn_deg, degrees=True)
    finer = [trimesh.remesh.subdivide(*mesh) for mesh in truth]
    errors, similarity = aligned_errors(
        [(scale * turn.apply(points.copy()) + 2, faces) for points, faces in finer], truth
    )
    assert max(errors) < 2  # what 10,000 samples leave
    assert similarity[:3, :3] * scale == pytest.approx(turn.inv().as_matrix(), abs=0.03)


def test_both_directions_are_summed_and_the_person_leads_the_alignment(planted):
    person = triangles(planted.instance("person-1"))
    speck = trimesh.creation.icosphere(1, 0.001)
    middle_m = person[0].mean(axis=0)
    fitted, true = ((speck.vertices + middle_m + (0, 0, away_m), speck.faces) for away_m in (0.1, 0.0))
    errors, _ = aligned_errors((person, fitted), (person, true))
    assert 13 < errors.object_cm < 20 and errors.person_cm < 4


def test_a_missing_object_or_one_back_to_front_is_a_failure():
    scene = synthetic_scene("tuning", 2)
    assert score_scene(scene, scene.truth.unfitted(scene.thing.id)).errors == MISSING
    backwards = replace(scene.thing, rotation=scene.thing.rotation * (-1, 1, -1))
    assert score_scene(scene, scene.truth.with_instance(backwards)).errors.object_cm > 8


def test_synthetic_command_gives_figures_and_sheets(tmp_path):
    lean = ("--without", "depth", "--without", "collision")
    recipes = ("--recipe", "paper", "--recipe", "independent")
    outcome = run("synthetic", "--out", tmp_path, "--tuning", "--scenes", 1, "--each-term", *recipes, *lean)
    report = json.loads((tmp_path / "figures.json").read_text())
    assert {"paper", "independent", "without interaction"} <= report.keys() and "without depth" not in report
    errors_cm = {name: each["figures"]["baseball bat"]["object_cm"] for name, each in report.items()}
    assert errors_cm["paper"] != errors_cm["without interaction"]
    assert f"{errors_cm['without interaction']:.1f}" in outcome.stdout
    with Image.open(tmp_path / "worst-paper.png") as sheet:
        thirds = np.array_split(np.asarray(sheet, int)[:, : sheet.width // 2], 3, axis=1)
    assert all((third[..., 2] - third[..., 0] > 60).sum() > 200 for third in thirds)  # the blue person, in each panel


@pytest.fixture(scope="module")
def results(planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    write_result(Project(grey_photo(planted.camera), planted, Settings()), folder / "frame")
    return folder


def write_truth(folder, scene, change=lambda points_m: points_m):
    """The second person, who is not the largest, as the coarse proxy."""
    folder.mkdir(parents=True)
    sitter, bench = scene.instance("person-2"), scene.instance("bench-1")
    for name, (points_m, faces) in (
        ("person.obj", triangles(sitter, sitter.shape.proxy)),
        ("Bench.ply", triangles(bench)),
    ):
        trimesh.Trimesh(change(points_m), faces, process=False).export(folder / name)


def test_meshes_command_finds_the_pair_and_counts_a_missing_result(planted, results, tmp_path):
    write_truth(tmp_path / "truth" / "frame", planted, lambda points_m: 1.1 * points_m)
    shutil.copytree(tmp_path / "truth" / "frame", tmp_path / "truth" / "[red]lost")
    outcome = run("meshes", results, tmp_path / "truth", "--out", tmp_path / "figures.json")
    report = json.loads((tmp_path / "figures.json").read_text())
    assert report["photos"]["frame"]["person_cm"] < 2.5 and report["photos"]["frame"]["object_cm"] < 3
    assert report["figures"]["bench"]["missing"] == 1 and report["figures"]["all"]["object_cm"] > 50
    assert outcome.exit_code == 0 and "[red]lost counts as 100 cm" in outcome.stderr


@pytest.mark.parametrize(("factors", "message"), [(1000, "in metres"), ((1, -1, -1), "z forward")])
def test_truth_in_another_unit_or_frame_is_refused(planted, results, tmp_path, factors, message):
    write_truth(tmp_path / "frame", planted, lambda points_m: points_m * factors)
    with pytest.raises(PhosaError, match=message):
        run("meshes", results, tmp_path)


def test_truth_in_another_layout_is_refused(results, tmp_path):
    with pytest.raises(PhosaError, match="holds no folders"):
        run("meshes", results, tmp_path)
    (tmp_path / "frame").mkdir()
    (tmp_path / "frame" / "person.ply").touch()
    with pytest.raises(PhosaError, match="two meshes"):
        run("meshes", results, tmp_path)

import json
import os
import pickle
import shutil
import sys
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
import torch
import trimesh
from scipy import sparse
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

import phosa
import smpl_files
from phosa import BodyParameters, Detection, PhosaError, edits
from phosa.cli.app import app
from phosa.fitting.changing_body import with_body
from phosa.formats.plain_pickle import read_plain_pickle
from phosa.formats.smpl_file import read_smpl_file
from phosa.formats.writers.body_parameters import smplx_arguments
from phosa.library.bodies import Bodies
from phosa.model.scene import Instance
from small_projects import posed_person

TYPES = ("smpl", "smplh", "smplx")


def oracle(models, model_type, tmp_path):
    """`smplx`'s own model of the generated arrays, which none of our code has touched."""
    import smplx

    arrays = models[model_type][0].arrays
    (path := tmp_path / f"{model_type}_oracle.pkl").write_bytes(pickle.dumps(arrays))
    model = smplx.create(str(path), ext="pkl", use_pca=False, flat_hand_mean=True)
    return lambda arguments: model(**{k: torch.tensor(v) for k, v in arguments.items()}).vertices[0].detach().numpy()


@pytest.mark.parametrize("model_type", TYPES)
def test_smplx_rebuilds_our_vertices_from_the_exported_parameters(models, model_type, tmp_path):
    person = posed_person(Bodies().read(models[model_type][2]))
    bent_rad = person.angles_rad + np.random.default_rng(1).normal(0, 0.2, person.angles_rad.shape)
    person = replace(person, angles_rad=np.vstack([np.zeros(3), bent_rad[1:]]))  # fingers and jaw too
    rebuilt_m = person.scale * oracle(models, model_type, tmp_path)(smplx_arguments(person))
    np.testing.assert_allclose(rebuilt_m, person.vertices_m(), atol=1e-5)
    uncorrected = replace(person.shape.display, correctives_m=None)
    assert np.abs(person.vertices_m(uncorrected) - rebuilt_m).max() > 0.005


@pytest.mark.parametrize("model_type", TYPES)
def test_landmarks_parts_and_proxy_are_found(models, library, model_type):
    (generated, _, name), ours = models[model_type], library.body
    person = posed_person(body := Bodies().read(name))
    true_m = ours.landmark_regressor @ person.vertices_m()[generated.ours]
    assert np.linalg.norm(person.landmarks_m() - true_m, axis=1).max() < 0.02
    for part, vertices in ours.parts.items():
        found, true = set(body.parts[part]) & set(generated.ours), set(generated.ours[vertices])
        assert len(found & true) / len(found | true) > 0.7, part
    proxy, skin = (
        trimesh.Trimesh(person.vertices_m(each), each.faces, process=False) for each in (body.proxy, body.display)
    )
    assert proxy.is_watertight and 0.85 < proxy.volume / skin.volume < 1.05
    # At rest the file's upper arms are 15 degrees lower than ours. Relaxed, they must hang as ours do.
    joints_m = [Instance.relaxed(None, each, np.eye(3), np.zeros(3)).bones.joints_m for each in (body, ours)]
    turn, _ = Rotation.align_vectors(*(each[18] - each[16] for each in joints_m))
    assert np.degrees(turn.magnitude()) < 6


@pytest.fixture(scope="module")
def corrected(scene):
    palm, bench = scene["person-2"].parts["left_palm"][0], scene["bench-1"]
    seat = bench.parts["seat"]
    beside = seat[np.linalg.norm(bench.part_m("seat") - scene["person-2"].vertices_m[palm], axis=1).argmin()]
    return scene.edit(
        edits.PinVertices("person-2", palm, "bench-1", beside),
        edits.SetSize("person-2", 1.62),
        edits.SetKeypoint(
            "person-2", "right_wrist", scene.camera.project(scene["person-2"].keypoints_m["right_wrist"])
        ),
        edits.SetLocked("person-1", True),
        edits.SetLocked("bicycle-1", True),
    ).refit()


@pytest.fixture(scope="module")
def refitted(corrected, models):
    return corrected.refit(body=models["smpl"][1])


def test_a_refit_keeps_every_correction(corrected, refitted):
    assert {each.exemplar for each in refitted.people} == {"smpl_neutral"} and refitted.project.corrected
    assert refitted["person-2"].size_m == pytest.approx(1.62)
    (pinned,) = (each for each in refitted.contacts if each.pin)
    assert pinned.body_part == "left_palm" and pinned.gap_m < 0.01
    np.testing.assert_array_equal(refitted["bicycle-1"].vertices_m, corrected["bicycle-1"].vertices_m)
    before_m, after_m = (np.array([*each["person-1"].keypoints_m.values()]) for each in (corrected, refitted))
    assert np.linalg.norm(after_m - before_m, axis=1).mean() < 0.02
    for before, after in zip(corrected.project.scene.instances, refitted.project.scene.instances, strict=True):
        assert after.observation is before.observation and after.holds == before.holds


def test_a_pin_comes_back_to_its_place_with_the_built_in_body(corrected, refitted, library):
    (first,), (last,) = corrected.project.scene.pins, with_body(refitted.project.scene, library.body).pins
    assert np.linalg.norm(np.subtract(first.body_point_m, last.body_point_m)) < 0.02


def test_a_project_names_the_model_and_opens_wherever_that_is(refitted, models, tmp_path, another_machine):
    generated, file, _ = models["smpl"]
    refitted.save(path := tmp_path / "a.phosa")
    refitted.export(tmp_path / "a.json")
    body = next(each["body"] for each in json.loads((tmp_path / "a.json").read_text())["instances"] if "body" in each)
    assert (body["model_type"], body["file_name"], len(body["smplx"]["body_pose"][0])) == ("smpl", file.name, 69)
    with ZipFile(path) as archive:
        assert sum(name.endswith(".npz") for name in archive.namelist()) == len(refitted.objects)
        assert file.parent.name.encode() not in archive.read("project.json")
    another_machine()
    with pytest.raises(PhosaError, match=r"a\.phosa.*SMPL_NEUTRAL\.pkl.*smpl\.is\.tue\.mpg\.de.*phosa body add"):
        phosa.load(path)
    assert phosa.add_body(smpl_files.write(generated.arrays, tmp_path / "model.npz")) == "model"
    np.testing.assert_allclose(phosa.load(path)["person-1"].vertices_m, refitted["person-1"].vertices_m, atol=1e-6)


def test_the_command_refits_a_folder_of_results_once(corrected, models, tmp_path):
    corrected.write_result(tmp_path / "old/park")
    command = ["refit", str(tmp_path / "old"), "--body", models["smplx"][2], "--out", str(tmp_path / "new")]
    assert CliRunner().invoke(app, command).exit_code == 0
    result, written_ns = phosa.load(tmp_path / "new/park"), (tmp_path / "new/park/scene.json").stat().st_mtime_ns
    assert len(result["person-2"].vertices_m) == 10475 and result["person-2"].size_m == pytest.approx(1.62)
    assert CliRunner().invoke(app, command).exit_code == 0
    assert CliRunner().invoke(app, [*command, "--body", "builtin"]).exit_code == 1
    corrected.edit(edits.SetSize("person-2", 1.9)).write_result(tmp_path / "old/park")
    assert "as it is now" in CliRunner().invoke(app, command).stderr
    assert (tmp_path / "new/park/scene.json").stat().st_mtime_ns == written_ns


def imported(scene, parameters, body, recipe="independent"):
    detection = Detection("person", mask=scene["person-1"].mask, body=parameters)
    return phosa.reconstruct(scene.photo, [detection], body=body, recipe=recipe, focal_px=scene.camera.fx)["person-1"]


@pytest.fixture
def estimated(refitted):
    """As HMR 2.0 gives them: tensors of rotation matrices, some of them past our joint limits."""
    arguments = refitted["person-1"].to_smplx()
    arguments["body_pose"] += np.random.default_rng(0).normal(0, 0.15, 69).astype(np.float32)
    matrices = (
        Rotation.from_rotvec(arguments[name].reshape(-1, 3)).as_matrix() for name in ("global_orient", "body_pose")
    )
    return arguments, (*(torch.tensor(each[None]).float() for each in matrices), arguments["betas"])


def test_imported_parameters_give_smplxs_vertices_and_keep_their_pose(refitted, estimated, models, tmp_path):
    arguments, given = estimated
    parameters = BodyParameters(*given, transl=arguments["transl"])
    vertices_m = imported(refitted, parameters, "smpl_neutral").vertices_m
    np.testing.assert_allclose(vertices_m, oracle(models, "smpl", tmp_path)(arguments), atol=1e-4)
    arranged = imported(refitted, parameters, "smpl_neutral", "paper").to_smplx()
    np.testing.assert_allclose(arranged["body_pose"], arguments["body_pose"], atol=1e-5)


@pytest.mark.parametrize("camera", ["weak", "full"])
def test_an_estimate_from_another_camera_lands_on_the_same_pixels(refitted, estimated, models, camera, tmp_path):
    (arguments, given), size_px = estimated, np.array([refitted.camera.width, refitted.camera.height])
    centre_px, side_px, (scale, x_m, y_m) = np.array([0.3, 0.5]) * size_px, 0.6 * size_px[1], (1.0, 0.05, 0.3)
    # HMR 2.0's demo, which renders through a long lens at the photo's centre.
    focal_px = 5000 / 256 * size_px.max()
    transl = np.append((x_m, y_m) + 2 * (centre_px - size_px / 2) / (side_px * scale), 2 * focal_px / (side_px * scale))
    vertices_m = oracle(models, "smpl", tmp_path)(arguments | {"transl": transl[None].astype(np.float32)})
    wanted_px = focal_px * vertices_m[:, :2] / vertices_m[:, 2:] + size_px / 2
    weak = {"weak_camera": (scale, x_m, y_m), "box_center_px": centre_px, "box_size_px": side_px}
    parameters = BodyParameters(*given, **(weak if camera == "weak" else {"transl": transl, "focal_px": focal_px}))
    found_px = refitted.camera.project(imported(refitted, parameters, "smpl_neutral").vertices_m)
    assert np.linalg.norm(found_px - wanted_px, axis=1).mean() < 0.015 * side_px


@pytest.mark.parametrize(
    ("changes", "body", "words"),
    [
        ({}, None, "need the model"),
        ({"body_pose": np.zeros(63)}, "smpl_neutral", "SMPL has no body_pose of 21 joints"),
        ({"jaw_pose": np.zeros(3)}, "smpl_neutral", "no jaw_pose"),
        ({"body_pose": np.zeros((23, 6))}, "smpl_neutral", "23 or 21 rotation"),
        ({"body_pose": np.zeros((23, 3, 3))}, "smpl_neutral", "no rotation"),
        ({"betas": np.zeros((2, 10))}, "smpl_neutral", "betas"),
        ({"transl": None}, "smpl_neutral", "either transl"),
        ({"transl": (0, 0, -4)}, "smpl_neutral", "behind the camera"),
        ({"transl": (40, 0, 4)}, "smpl_neutral", "outside the photo"),
    ],
)
def test_wrong_parameters_are_explained(refitted, changes, body, words):
    usual = {"global_orient": (np.pi, 0, 0), "body_pose": np.zeros(69), "betas": np.zeros(10), "transl": (0, 0, 4)}
    with pytest.raises(PhosaError, match=words):
        imported(refitted, BodyParameters(**usual | changes), body)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_arrays_come_out_of_any_protocol(protocol, tmp_path):
    numbers = np.arange(12.0).reshape(3, 4)
    arrays = {
        "c": numbers,
        "f": np.asfortranarray(numbers),
        "big": numbers.astype(">i4"),
        "sparse": sparse.csc_matrix(numbers),
    }
    (path := tmp_path / "a.pkl").write_bytes(pickle.dumps(arrays | {"names": np.array({"a": 1}, object)}, protocol))
    found = read_plain_pickle(path)
    assert found.pop("names") is None and found.keys() == arrays.keys()
    for each in found.values():
        np.testing.assert_array_equal(each, numbers)


def test_a_pickle_that_names_code_is_refused_unrun(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (path := tmp_path / "SMPL_MALE.pkl").write_bytes(pickle.dumps({"v_template": MakesFolder()}))
    with pytest.raises(PhosaError, match=r"SMPL_MALE\.pkl.*mkdir"):
        read_smpl_file(path)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda arrays: arrays.pop("posedirs"), "no posedirs"),
        (lambda arrays: arrays.update(J_regressor=arrays["J_regressor"][:16]), "16 joints"),
        (lambda arrays: arrays.update(weights=arrays["weights"].T), "weights has the shape"),
        (lambda arrays: arrays.update(f=arrays["f"] + 1), "vertex that is not there"),
        (lambda arrays: arrays.update(v_template=100 * arrays["v_template"]), "m tall"),
    ],
)
def test_a_file_of_another_layout_is_explained(models, change, words, tmp_path):
    change(arrays := dict(models["smpl"][0].arrays))
    with pytest.raises(PhosaError, match=words):
        read_smpl_file(smpl_files.write(arrays, tmp_path / "model.npz"))


def test_a_cut_off_file_is_refused(models, tmp_path):
    os.truncate(path := shutil.copy(models["smpl"][1], tmp_path), 10**6)
    with pytest.raises(PhosaError, match="is no SMPL"):
        phosa.add_body(path)


def test_smpl_h_needs_no_hand_poses_in_its_file(models, tmp_path):
    arrays = {name: each for name, each in models["smplh"][0].arrays.items() if not name.startswith("hands")}
    file = read_smpl_file(smpl_files.write(arrays, tmp_path / "model.npz"))
    assert file.model_type == "smplh" and not file.arrays["hands_meanl"].any()


def test_without_smplx_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "smplx", None)
    with pytest.raises(PhosaError, match=r"non-commercial.*pip install smplx"):
        phosa.add_body("SMPL_NEUTRAL.pkl")

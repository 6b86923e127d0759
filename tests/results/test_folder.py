import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from phosa.formats.project_file import save_project
from phosa.formats.result_folder import EXTRAS
from phosa.library.bodies import Bodies
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import Annotation
from phosa.model.settings import Settings
from phosa.model.smpl import Licensed
from phosa.model.snapshot import Snapshot, Stage
from phosa.results.existing import is_up_to_date
from phosa.results.folder import write_result
from phosa.results.provenance import finished_project
from small_projects import seen, small_project

PHOTO, SCENE = small_project().photo, small_project().scene
ANNOTATIONS = (Annotation("bench", Box(1, 2, 3, 4), seen("bench-1").mask),)
FIRST = finished_project(PHOTO, Snapshot(Stage.DONE, 1.0, SCENE), Settings(), ANNOTATIONS)
SECOND = replace(FIRST, scene=replace(SCENE, instances=SCENE.instances[:2]), settings=Settings(seed=1))
COMMON_FILES = {"scene.json", "scene.glb", "overlay.png", "views.png", "park.phosa", *EXTRAS}
SECOND_FILES = COMMON_FILES | {"meshes/person-1.ply", "meshes/bench-1.ply"}
FIRST_FILES = SECOND_FILES | {"meshes/bench-2.ply"}
USERS_FILES = {"notes.txt": b"mine", ".hidden": b"mine too", "meshes/edited.ply": b"ply", "renders/1.png": b"png"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def add_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    write_result(FIRST, folder := tmp_path_factory.mktemp("written") / "park")
    return folder


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written, tmp_path / "out" / "park")


def test_a_result_holds_the_contracts_files_and_no_path(written):
    files = contents(written)
    assert files.keys() == FIRST_FILES and list(written.parent.iterdir()) == [written]
    assert not any(written.parent.name.encode() in content for content in files.values())
    assert Image.open(written / "overlay.png").size == (PHOTO.width, PHOTO.height)
    for instance in SCENE.instances:
        mesh = trimesh.load(written / "meshes" / f"{instance.id}.ply", process=False)
        np.testing.assert_allclose(mesh.vertices, instance.vertices_m(), atol=1e-6)
        assert mesh.is_watertight and mesh.volume > 0


def test_replacing_drops_stale_meshes_and_keeps_the_users_files(folder):
    add_files(folder, USERS_FILES)
    write_result(SECOND, folder)
    assert contents(folder).keys() == SECOND_FILES | USERS_FILES.keys()
    assert contents(folder).items() >= USERS_FILES.items() and list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda folder: save_project(replace(FIRST, corrected=True), folder / "park.phosa"), "has been corrected"),
        (lambda folder: (folder / "park.phosa").write_bytes(b"damaged"), "may hold corrections"),
        (lambda folder: (folder / "scene.json").write_text('{"another": "program"}'), "in the way"),
        (lambda folder: (folder / "scene.json").unlink(), "in the way"),
    ],
)
def test_what_is_not_ours_to_replace_is_kept_even_by_force(folder, prepare, message):
    prepare(folder)
    before = contents(folder.parent)
    with pytest.raises(PhosaError, match=message):
        is_up_to_date(folder, PHOTO.sha256, Settings(seed=1), ANNOTATIONS, "", force=True)
    with pytest.raises(PhosaError, match=message):
        write_result(SECOND, folder)
    assert contents(folder.parent) == before


def test_a_users_file_is_not_overwritten_by_a_new_mesh(folder):
    write_result(SECOND, folder)
    add_files(folder, {"meshes/bench-2.ply": b"mine"})
    with pytest.raises(PhosaError, match=r"bench-2\.ply is not ours"):
        write_result(FIRST, folder)
    assert contents(folder)["meshes/bench-2.ply"] == b"mine"


def test_a_matching_result_is_up_to_date_while_it_is_whole(folder):
    save_project(replace(FIRST, corrected=True), folder / "park.phosa")
    assert is_up_to_date(folder, PHOTO.sha256, Settings(), ANNOTATIONS, "", force=False)
    (folder / "park.phosa").unlink()
    assert not is_up_to_date(folder, PHOTO.sha256, Settings(), ANNOTATIONS, "", force=False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"photo_sha256": "ef" * 32}, "another photo of that name"),
        ({"settings": Settings(seed=3)}, "seed 0, not 3"),
        ({"settings": Settings(without=("depth",))}, "without unset, not depth"),
        ({"annotations": None}, "other annotations"),
        ({"annotations": (replace(ANNOTATIONS[0], mask=seen("bench-1", x=11.0).mask),)}, "other annotations"),
    ],
)
def test_a_differing_result_is_refused_by_name_unless_forced(folder, changes, message):
    request = {"photo_sha256": PHOTO.sha256, "settings": Settings(), "annotations": ANNOTATIONS} | changes
    with pytest.raises(PhosaError, match=f"park was made with {message}.*--force"):
        is_up_to_date(folder, **request, library_fingerprint="", force=False)
    assert not is_up_to_date(folder, **request, library_fingerprint="", force=True)


def test_a_result_differs_once_its_bodys_name_has_gone_to_another_model(folder, monkeypatch):
    licensed, settings = Licensed("smpl", "SMPL_MALE.pkl", "12" * 32, (0, 0, 0)), Settings(body="smpl_male")
    person = replace(SCENE.instances[0], shape=replace(SCENE.instances[0].shape, licensed=licensed))
    write_result(made := replace(FIRST, settings=settings), folder)
    save_project(replace(made, scene=SCENE.with_instance(person)), folder / "park.phosa")
    monkeypatch.setattr(Bodies, "listed", {"smpl_male": licensed})
    assert is_up_to_date(folder, PHOTO.sha256, settings, ANNOTATIONS, "", force=False)
    monkeypatch.setattr(Bodies, "listed", {"smpl_male": licensed._replace(sha256="34" * 32)})
    with pytest.raises(PhosaError, match=r"another model than the one that is now called smpl_male.*--force"):
        is_up_to_date(folder, PHOTO.sha256, settings, ANNOTATIONS, "", force=False)


def test_only_our_own_version_makes_a_result_differ(folder):
    write_result(replace(FIRST, versions=FIRST.versions | {"torch": "1.0"}), folder)
    assert is_up_to_date(folder, PHOTO.sha256, Settings(), ANNOTATIONS, "", force=False)
    write_result(replace(FIRST, versions={"phosa-studio": "0.0.1"}), folder)
    with pytest.raises(PhosaError, match=r"PHOSA Studio 0\.0\.1"):
        is_up_to_date(folder, PHOTO.sha256, Settings(), ANNOTATIONS, "", force=False)

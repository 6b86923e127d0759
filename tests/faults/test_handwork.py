"""What a script may replace. It can always run again, and never undoes what was done in the studio."""

from dataclasses import replace
from hashlib import sha256

import pytest
from PIL import Image

import phosa
from phosa import edits
from phosa.formats.project_file import load_project, save_project
from phosa.model.errors import PhosaError
from small_projects import small_project


def fitted():
    return phosa.Scene(small_project())


def resized(scene, size_m):
    return scene.edit(edits.SetSize("person-1", size_m))


def correct_by_hand(path, hidden="bench-1"):
    project = load_project(path)
    save_project(replace(project, scene=replace(project.scene, hidden=frozenset({hidden})), corrected=True), path)


@pytest.fixture(params=["save", "write_result"])
def target(request, tmp_path):
    """How a script writes a scene, and the project that it then makes."""
    project = tmp_path / "park" / "park.phosa"
    return lambda scene: getattr(scene, request.param)(project if request.param == "save" else project.parent), project


def test_a_script_replaces_its_own_corrections_until_they_are_corrected_by_hand(target):
    write, project = target
    write(resized(fitted(), 1.6))
    write(again := resized(fitted(), 1.7))
    assert phosa.load(project)["person-1"].size_m == pytest.approx(1.7)
    correct_by_hand(project)
    with pytest.raises(PhosaError, match=r"park\.phosa has corrections by hand"):
        write(again)
    assert load_project(project).scene.hidden == {"bench-1"}


def test_a_script_replaces_the_corrections_by_hand_that_it_loaded_and_no_later_ones(target):
    write, project = target
    write(fitted())
    correct_by_hand(project)
    loaded = phosa.load(project)
    write(resized(loaded, 1.6))
    write(resized(loaded, 1.7))
    write(resized(phosa.load(project), 1.8))
    with pytest.raises(PhosaError, match="by hand"):
        write(resized(fitted(), 1.9))
    correct_by_hand(project, "bench-2")
    with pytest.raises(PhosaError, match="by hand"):
        write(resized(loaded, 1.9))
    assert phosa.load(project)["person-1"].size_m == pytest.approx(1.8)


def test_an_overlay_never_replaces_its_own_photo(tmp_path):
    fitted().overlay().save(path := tmp_path / "park.png")
    scene = phosa.Scene(
        small_project(photo=replace(small_project().photo, sha256=sha256(path.read_bytes()).hexdigest()))
    )
    with pytest.raises(PhosaError, match="the photo itself"):
        scene.export(path)


def test_nor_one_that_a_script_opened_itself(tmp_path):
    Image.fromarray(fitted().photo).save(path := tmp_path / "park.png")
    with pytest.raises(PhosaError, match="the photo itself"):
        fitted().export(path)

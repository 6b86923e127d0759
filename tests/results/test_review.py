import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from phosa.formats.project_file import load_project
from phosa.formats.result_folder import list_results, read_result
from phosa.formats.verdicts import Review, Verdict, read_review, write_verdict
from phosa.model.errors import PhosaError
from phosa.results.folder import rewrite_result, write_result
from small_projects import small_project

FIRST = replace(small_project(), corrected=False)
FEWER = replace(FIRST, scene=replace(FIRST.scene, instances=FIRST.scene.instances[:2]))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    write_result(FIRST, folder := tmp_path_factory.mktemp("written") / "park")
    return folder


@pytest.fixture
def result(written, tmp_path):
    return read_result(shutil.copytree(written, tmp_path / "park"))


def test_a_correction_rewrites_every_file_and_keeps_the_verdict(result):
    write_verdict(result, Verdict.ACCEPTED)
    before = {name: (result.folder / name).read_bytes() for name in ("scene.json", "scene.glb", "views.png")}
    for _ in range(2):
        rewrite_result(FEWER, result.folder)
    [after] = list_results(result.folder.parent)
    assert read_review(after) == Review(Verdict.ACCEPTED) and after.provenance.corrected
    assert len(load_project(after.project).scene.instances) == len(list(after.folder.glob("meshes/*"))) == 2
    assert all((after.folder / name).read_bytes() != content for name, content in before.items())


def test_a_correction_goes_only_to_its_own_photos_result(result):
    with pytest.raises(PhosaError, match="holds no result for"):
        rewrite_result(replace(FEWER, photo=replace(FEWER.photo, sha256="ef" * 32)), result.folder)


def test_an_accepted_result_is_kept_and_a_rejection_does_not_pass_to_a_new_one(result):
    write_verdict(result, Verdict.ACCEPTED)
    with pytest.raises(PhosaError, match="has been accepted"):
        write_result(FEWER, result.folder)
    write_verdict(result, Verdict.REJECTED)
    write_result(FEWER, result.folder)
    redone = read_result(result.folder)
    assert read_review(redone) == Review(outdated=Verdict.REJECTED)
    write_verdict(redone, None)
    assert read_review(redone) == Review()


def test_a_verdict_given_in_the_last_moment_still_keeps_its_result(result, monkeypatch):
    rename = Path.rename

    def accepting_first(path, target):
        if path == result.folder:
            write_verdict(result, Verdict.ACCEPTED)
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", accepting_first)
    with pytest.raises(PhosaError, match="has been accepted"):
        write_result(FEWER, result.folder)
    assert read_result(result.folder) == result and list(result.folder.parent.iterdir()) == [result.folder]

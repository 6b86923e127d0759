import hashlib
from dataclasses import replace

import pytest

from phosa.formats.export import export_scene
from phosa.results.naming import assign_folders
from small_projects import small_project


@pytest.fixture
def run(tmp_path):
    """Names the folders for some photos, and leaves in each the record of a finished run."""

    def folders(*names):
        photos = [tmp_path / "photos" / name for name in names]
        for photo in photos:
            photo.parent.mkdir(parents=True, exist_ok=True)
            photo.write_bytes(bytes(photo))
        assigned = assign_folders(photos, tmp_path / "out")
        for photo, folder in assigned.items():
            recorded = replace(small_project(photo.name).photo, sha256=hashlib.sha256(bytes(photo)).hexdigest())
            export_scene(small_project(photo=recorded), folder / "scene.json")
        return [folder.name for folder in assigned.values()]

    return folders


def test_no_folder_takes_the_name_of_a_report(run):
    assert run("Summary.csv.jpg", "gallery.html.png") == ["Summary.csv-2", "gallery.html-2"]


def test_photos_with_one_stem_keep_their_own_folders_in_any_later_run(run):
    assert run("a/x.jpg", "b/x.jpg", "a/x.png", "y.jpg") == ["x", "x-2", "x-3", "y"]
    assert run("a/x.png", "b/x.jpg", "a/x.jpg") == ["x-3", "x-2", "x"]
    assert run("b/x.jpg") == ["x-2"]
    assert run("x.webp") == ["x-4"]
    assert run("c/x.jpg", "a/x.jpg", "b/x.jpg") == ["x-5", "x", "x-2"]


def test_stems_that_differ_only_in_case_or_accents_encoding_are_kept_apart(run):
    assert run("a/Park.jpg", "b/park.jpg", "a/caf\u00e9.jpg") == ["Park", "park-2", "caf\u00e9"]
    assert run("c/PARK.jpg", "b/cafe\u0301.png") == ["PARK-3", "cafe\u0301-2"]


def test_a_numbered_folder_does_not_take_another_photos_stem(run):
    assert run("x.jpg", "x.png", "x-2.jpg") == ["x", "x-3", "x-2"]
    assert run("x-3.jpg") == ["x-3-2"]


def test_a_result_that_the_user_renamed_is_left_alone(run, tmp_path):
    run("x.jpg")
    (tmp_path / "out" / "x").rename(tmp_path / "out" / "keep")
    assert run("x.jpg") == ["x"]


def test_a_stem_of_dots_stays_inside_the_out_folder(run):
    assert run("...jpg") == ["photo"]

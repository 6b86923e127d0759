"""A result is whole, and opens again, whatever its photo is called."""

import sys
from dataclasses import replace

import pytest

import phosa
from phosa.formats.result_folder import read_result
from phosa.formats.writers.tables import encode_table
from phosa.model.project import Project
from planted_scenes import grey_photo, scene_of


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid some of these names")
@pytest.mark.parametrize(
    "name", ["caf\udce9.jpg", "é" * 125 + ".jpg", "a\nb.jpg", "<b>=1.JPG", "../写真.jpg"], ids=range(5)
)
def test_a_result_opens_again(tmp_path, name):
    project = Project(replace(grey_photo(), name=name), scene_of(ground=None), phosa.Settings())
    phosa.Scene(project).write_result(folder := tmp_path / "out" / "result")
    assert all((folder / file).is_file() for file in read_result(folder).files)
    assert phosa.load(folder).finished and list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\uff1d1"])
def test_no_name_is_a_formula_in_a_table(name):
    row = encode_table(["name", "number"], [[name, -1.0]]).decode("utf-8-sig").splitlines()[1]
    assert row == f'"\'{name}","-1.000"'

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from phosa.formats import labels
from phosa.formats.labels import read_labels, with_labels_from, write_labels
from phosa.formats.mesh_file import read_mesh
from phosa.model.errors import PhosaError
from phosa.model.labelling import labelled_proxy
from small_projects import PLANK


def test_every_label_comes_back_on_its_own_vertex(library, tmp_path):
    road = library.exemplar("bicycle", "road")
    write_labels(road, tmp_path / "road.json")
    for vertices in (
        read_mesh(tmp_path / "road.obj").vertices,
        trimesh.load(tmp_path / "road.obj", process=False, maintain_order=True).vertices,
    ):
        parts = read_labels(tmp_path / "road.json", len(vertices))
        assert parts.keys() == road.parts.keys()
        for part, indices in road.parts.items():
            np.testing.assert_allclose(vertices[parts[part]], road.display.vertices_m[np.sort(indices)], atol=1e-7)


def test_other_tools_files_are_read(tmp_path):
    (path := tmp_path / "a.json").write_text(
        '{"by": "x", "labels": {"a": [3, 1.0, 3], "b": [1], "c": []}}', "utf-8-sig"
    )
    assert {part: each.tolist() for part, each in read_labels(path, 4).items()} == {"a": [1, 3], "b": [1], "c": []}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        (b"\xff\xfe", "no part labels"),
        (b'{"seat": [1]}', "`labels`"),
        (b'{"labels": {"seat": [0.5]}}', "for 'seat', Expected `int`"),
        (b'{"labels": {"seat": [1, 8]}}', "'seat' has vertex 8, and the mesh's run from 0 to 7"),
        (b'{"labels": {"seat": [-1]}}', "vertex -1"),
        (b'{"labels": {"": [1]}}', "empty"),
        (b'{"labels": {"surface": [1]}}', "whole mesh"),
        (b'{"labels": {}, "vertex_count": 9}', "mesh of 9 vertices"),
        (b" " * 101, "limit"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, monkeypatch, content, words):
    monkeypatch.setattr(labels, "MAX_FILE_BYTES", 100)
    if content:
        (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(PhosaError, match=f"^[^\n]*a.json[^\n]*{words}[^\n]*$"):
        read_labels(tmp_path / "a.json", 8)


def test_an_export_replaces_its_own_obj_but_never_the_users(tmp_path):
    write_labels(PLANK, tmp_path / "a.json")
    write_labels(replace(PLANK, parts={}), tmp_path / "a.json")
    assert read_labels(tmp_path / "a.json", 8) == {}
    (tmp_path / "b.obj").write_text("v 0 0 0")
    with pytest.raises(PhosaError, match=r"would replace .*b\.obj"):
        write_labels(PLANK, tmp_path / "b.json")
    assert (tmp_path / "b.obj").read_text() == "v 0 0 0" and not (tmp_path / "b.json").exists()


@pytest.mark.parametrize("on_proxy", [False, True])
def test_labels_come_back_from_either_mesh(library, tmp_path, on_proxy):
    road = library.exemplar("bicycle", "road")
    write_labels(labelled_proxy(road) if on_proxy else road, path := tmp_path / "road.json")
    back = with_labels_from(path, replace(road, parts={"kept": np.array([4])}))
    assert back.parts.keys() == {"kept", *road.parts}
    centres_m = [shape.display.vertices_m[shape.parts["seat"]].mean(axis=0) for shape in (back, road)]
    np.testing.assert_allclose(*centres_m, atol=0.05)
    with pytest.raises(PhosaError, match="is for a mesh of"):
        with_labels_from(path, PLANK)

import io
import json
import pickle
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from phosa.formats import category_file
from phosa.formats.category_file import WouldReplaceError, export_category, import_category
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from small_projects import BENCH, PLANK, plain

SWING = replace(BENCH, name="swing")
SHAPES = replace(PLANK, category="swing"), replace(PLANK, category="swing", name="Tyre/2", parts={})


@pytest.fixture
def shared(tmp_path):
    (giver := Library(tmp_path / "giver")).save_category(SWING, SHAPES)
    export_category(giver, "Swing", path := tmp_path / "swing.phosa-category")
    return path


@pytest.fixture
def taker(tmp_path):
    return Library(tmp_path / "taker")


def rewrite(path, name, change):
    with ZipFile(path) as archive:
        entries = {each: archive.read(each) for each in archive.namelist()}
    entries[name] = change(entries.get(name))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for each, content in entries.items():
            archive.writestr(each, content)


def in_json(edit):
    def change(content):
        edit(value := json.loads(content))
        return json.dumps(value)

    return change


def in_arrays(**changes):
    def change(content):
        np.savez_compressed(buffer := io.BytesIO(), **(dict(np.load(io.BytesIO(content))) | changes))
        return buffer.getvalue()

    return change


def test_a_category_arrives_whole_and_may_be_imported_twice(shared, taker, tmp_path):
    assert import_category(taker, shared) == SWING == import_category(taker, shared)
    restarted = Library(taker.folder)
    assert restarted.categories["swing"] == SWING and plain(restarted.exemplars("swing")) == plain(SHAPES)
    assert tmp_path.name.encode() not in ZipFile(shared).read("category.json")


@pytest.mark.parametrize("work", ["settings", "plank", "damaged"])
def test_the_users_own_work_is_replaced_only_when_asked(shared, taker, work):
    mine = replace(SHAPES[0], name="mine")
    taker.save_category(SWING.resized(1.0) if work == "settings" else SWING, [mine, SHAPES[0]])
    if work == "plank":
        taker.save(replace(SHAPES[0], parts={"rope": np.array([1])}))
    if work == "damaged":
        (taker.folder / "part_labels/swing/plank.json").write_text("{")
    before = taker.fingerprint()
    with pytest.raises(WouldReplaceError, match="settings" if work == "settings" else "plank"):
        import_category(taker, shared)
    assert taker.fingerprint() == before
    import_category(taker, shared, replace=True)
    assert taker.categories["swing"] == SWING and plain(taker.exemplars("swing")) == plain((mine, *SHAPES))


def test_a_changed_built_in_arrives_as_its_changes_alone(tmp_path, taker):
    giver = Library(tmp_path / "giver")
    giver.save(replace(giver.exemplar("skateboard", "street"), parts={"nose": np.array([3])}))
    export_category(giver, "skateboard", path := tmp_path / "a.phosa-category")
    import_category(taker, path)
    assert [file.name for file in taker.folder.rglob("*/*/*.*")] == ["street.json"]


@pytest.mark.parametrize(
    ("entry", "change", "words"),
    [
        ("category.json", in_json(lambda m: m.update(format_version=3)), "newer"),
        ("category.json", in_json(lambda m: m["category"].update(spread=50)), "spread"),
        ("category.json", in_json(lambda m: m["category"].update(name="person")), "no body"),
        ("category.json", in_json(lambda m: m["exemplars"][1].update(name="plank")), "share a name"),
        ("category.json", in_json(lambda m: m["exemplars"][1].update(arrays="../giver/x.npz")), "damaged"),
        ("category.json", in_json(lambda m: m.update(exemplars=m["exemplars"] * 101)), "200"),
        ("shapes/1.json", in_json(lambda m: m.update(labels={"seat": [8]})), "vertex 8"),
        ("shapes/1.npz", in_arrays(**{"proxy.faces": np.array([[0, 1, 99]])}), "proxy.faces"),
        ("shapes/1.npz", in_arrays(**{"proxy.vertices_m": np.full((8, 3), np.nan)}), "not finite"),
        ("shapes/1.npz", in_arrays(colours=np.array([{}], object)), "damaged"),
        ("shapes/1.npz", in_arrays(large=np.zeros(10**6)), "limit of 1 MB"),
        ("padding", lambda _: bytes(10**7), "limit of 1 MB"),
    ],
)
def test_a_bad_file_is_refused_in_one_line_and_changes_nothing(shared, taker, monkeypatch, entry, change, words):
    rewrite(shared, entry, change)
    monkeypatch.setattr(category_file, "MAX_UNPACKED_BYTES", 10**6)
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(PhosaError, match=f"^[^\n]*{shared.name}[^\n]*{words}[^\n]*$"):
        import_category(taker, shared)
    assert not taker.folder.exists()


def test_names_in_the_file_are_never_paths(shared, taker, tmp_path):
    rewrite(shared, "../outside", lambda _: b"text")
    rewrite(shared, "category.json", in_json(lambda m: m["category"].update(name="../../outside")))
    assert len(taker.exemplars(import_category(taker, shared).name)) == 2
    assert {each.name for each in tmp_path.iterdir()} == {"giver", "taker", shared.name}
    assert {each.name for each in taker.folder.iterdir()} <= {"meshes", "part_labels", ".lock"}


def test_format_1_imports_for_ever(taker):
    """Never export this file again: it stands for those that users hold."""
    import_category(taker, Path(__file__).with_name("format_1.phosa-category"))
    assert taker.categories["pew"] == replace(BENCH, name="pew")
    assert plain(taker.exemplars("pew")) == plain((replace(PLANK, category="pew"),))

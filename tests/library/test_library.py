"""The user's folder over the built-ins."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phosa.library import comparing
from phosa.library import library as library_module
from phosa.library.library import Library
from phosa.library.names import check_name, file_stem
from phosa.library.resources import resources_folder
from phosa.model.category import Category, PartPair
from phosa.model.errors import PhosaError
from phosa.model.shape import Mesh
from phosa.model.subdividing import for_painting
from small_projects import BENCH, PLANK, plain

GUITAR = replace(PLANK, category="guitar", name="folk", parts={"neck": np.array([0, 1])})
LONGER = replace(GUITAR, display=Mesh.rigid(PLANK.display.vertices_m * 2, PLANK.display.faces))


@pytest.fixture
def own(tmp_path):
    return Library(tmp_path / "home" / "library")


def restarted(library):
    return Library(library.folder)


def files(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*.*") if file.name != ".lock")


def test_the_built_ins_pass_the_checks_that_a_users_files_must():
    built_in = Library(resources_folder())
    assert built_in.problems() == [] and all(built_in.exemplars(name) for name in built_in.categories)


def test_the_installed_package_is_never_written():
    with pytest.raises(PhosaError, match="never changed"):
        Library(resources_folder()).save(GUITAR)


def test_reading_creates_nothing(own):
    assert "bicycle" in own.categories and own.exemplars("guitar") == () and not own.problems()
    assert not own.folder.parent.exists()


def test_a_new_category_survives_a_restart(own):
    own.save(GUITAR)
    assert restarted(own).categories["guitar"] == Category.usual("guitar", 2.0)
    own.save_category(category := replace(BENCH, name="guitar"))
    assert restarted(own).categories["guitar"] == category
    assert plain(restarted(own).exemplars("guitar")) == [plain(GUITAR)]
    assert not own.is_built_in("guitar") and not own.is_changed("guitar")


def test_labels_on_a_built_in_neither_copy_nor_encode_its_mesh(own, monkeypatch):
    road = own.exemplar("bicycle", "road")
    own.save(replace(road, parts={"bell": np.array([1])}))
    monkeypatch.delattr(comparing, "encode_arrays")
    monkeypatch.delattr(library_module, "encode_arrays")
    own.save(painted := replace(road, parts={"bell": np.array([1, 2])}))
    assert files(own.folder) == ["part_labels/bicycle/road.json"]
    assert own.exemplar("bicycle", "road") is painted
    assert plain(restarted(own).exemplar("bicycle", "road")) == plain(painted)
    assert own.is_changed("bicycle") and own.is_changed("bicycle", "road") and not own.is_changed("bicycle", "bmx")


def test_labels_on_the_users_mesh_leave_its_file_alone(own, monkeypatch):
    own.save(GUITAR)
    monkeypatch.delattr(library_module, "encode_arrays")
    own.save(replace(GUITAR, parts={"top": np.array([3])}))
    assert list(restarted(own).exemplar("guitar", "folk").parts) == ["top"]


def test_undoing_every_change_makes_a_built_in_unchanged_again(own):
    body, bench = own.body, own.categories["bench"]
    own.save(replace(body, parts={**body.parts, "chin": np.array([7])}))
    own.save_category(bench.resized(3.0))
    assert "chin" in restarted(own).body.parts and own.is_changed("bench")
    own.save(body)
    own.save_category(bench)
    assert files(own.folder) == [] and not own.fingerprint()


def test_reset_restores_the_built_in_and_keeps_added_exemplars(own, library):
    finer = [for_painting(own.exemplar("bench", name)) for name in ("park", "long")]
    own.save_category(BENCH, [PLANK, *finer])
    assert len(list(own.folder.glob("meshes/bench/*"))) == 3
    own = restarted(own)
    own.reset("bench", "long")
    assert not own.is_changed("bench", "long") and own.is_changed("bench", "park")
    own.reset("bench")
    assert own.categories["bench"] == library.categories["bench"] and not own.is_changed("bench")
    assert plain(own.exemplar("bench", "park")) == plain(library.exemplar("bench", "park"))
    assert own.exemplars("bench")[-1].name == "plank" and len(files(own.folder)) == 2


@pytest.mark.parametrize("damaged", [False, True])
def test_a_mesh_stays_the_users_when_a_release_brings_a_built_in_of_its_name(own, library, damaged):
    own.save_category(BENCH, [mine := replace(PLANK, name="park")])
    if damaged:
        (own.folder / "part_labels/bench/park.json").write_text("{")
    assert not own.is_built_in("bench", "park") and not own.is_changed("bench", "park")
    with pytest.raises(PhosaError, match="is your own"):
        own.reset("bench", "park")
    own.reset("bench")
    assert len(files(own.folder)) == 2 and not own.is_changed("bench")
    assert damaged or plain(restarted(own).exemplar("bench", "park")) == plain(mine)
    own.remove("bench", "park")
    assert plain(own.exemplar("bench", "park")) == plain(library.exemplar("bench", "park"))


def test_only_the_users_own_can_be_removed(own):
    own.save(GUITAR)
    own.save(replace(GUITAR, name="bass"))
    for refused, arguments in (
        (own.remove, ["bench"]),
        (own.remove, ["bench", "park"]),
        (own.remove, ["guitar", ""]),
        (own.remove, [""]),
        (own.reset, ["guitar"]),
        (own.reset, ["bench", "absent"]),
    ):
        with pytest.raises(PhosaError):
            refused(*arguments)
    own.remove("guitar", "bass")
    assert own.exemplars("guitar") == (GUITAR,) and len(files(own.folder)) == 3
    own.remove("guitar")
    assert "guitar" not in own.categories and files(own.folder) == []


def test_another_librarys_changes_are_noticed_and_nothing_else_is_read_again(own):
    other = restarted(own)
    assert "guitar" not in other.categories
    own.save(GUITAR)
    (first,) = other.exemplars("guitar")
    assert other.exemplars("guitar")[0] is first
    own.save(replace(GUITAR, parts={"neck": np.array([0, 2])}))
    (second,) = other.exemplars("guitar")
    assert second.parts["neck"].tolist() == [0, 2] and second.display is first.display
    own.save(LONGER)
    assert np.ptp(other.exemplar("guitar", "folk").display.vertices_m) == 4.0 and len(files(own.folder)) == 3
    own.remove("guitar")
    assert "guitar" not in other.categories and not other.exemplars("guitar")


def test_a_category_is_spelled_as_the_detector_spells_it(own):
    own.save(replace(GUITAR, category=" Teddy_BEAR "))
    assert restarted(own).exemplars("teddy bear")[0].category == "teddy bear" == own.category("TEDDY-bear").name


NAMES = ["../../up", "a/b", "a\\b", "a b", "a_b", ".", "..", "x.json", "x.", "category", "CON", "con", "nul.txt"]
NAMES += ["Tall", "tall", "ギター", "гитара", "*", "[a]", "C:\\x", "名" * 60]


def test_no_name_escapes_or_collides(own, tmp_path):
    for number, name in enumerate(NAMES):
        own.save(replace(GUITAR, name=name, parts={"part": np.array([number % 8])}))
        own.save(replace(GUITAR, category=name))
    again = restarted(own)
    assert {shape.name for shape in again.exemplars("guitar")} == set(NAMES) and not again.problems()
    assert all(again.exemplars(name)[0].category == check_name(name) for name in NAMES)
    written = list(tmp_path.rglob("*.[jn]*"))
    assert {(file.parents[2], file.parents[1].name) for file in written} == {
        (own.folder, "meshes"),
        (own.folder, "part_labels"),
    }
    assert len({str(file).lower() for file in written}) == len(written)
    assert not any(part.split(".")[0] in ("con", "nul") for file in written for part in file.parts)
    own.remove("guitar", "*")
    assert len(restarted(own).exemplars("guitar")) == len(NAMES) - 1


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_any_text_has_a_portable_file_name(text):
    assert set(file_stem(text)) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-") and file_stem(text)


@pytest.mark.parametrize("name", ["", " _ ", "a\x00b", "\x1b[31m", "x" * 61, "\udcff"])
def test_unusable_names_are_refused(name):
    with pytest.raises(PhosaError, match="That name"):
        check_name(name)


@pytest.mark.parametrize(
    ("category", "shape", "field"),
    [
        (replace(BENCH, spread=0.0), PLANK, "spread"),
        (replace(BENCH, length_m=float("nan")), PLANK, "length_m"),
        (replace(BENCH, pairs=(PartPair("", "seat"),)), PLANK, r"pairs\[0\].part"),
        (replace(BENCH, part_colours={"seat": (0, 0, 300)}), PLANK, "part_colours"),
        (BENCH, replace(PLANK, parts={"seat": np.array([8])}), "vertex 8"),
        (BENCH, replace(PLANK, parts={"surface": np.array([0])}), "surface"),
        (BENCH, replace(PLANK, proxy=Mesh.rigid(np.eye(3), [[0, 1, 3]])), "proxy.faces"),
        (replace(BENCH, name="person"), PLANK, "built-in body"),
    ],
)
def test_what_could_not_be_used_is_not_saved(own, category, shape, field):
    with pytest.raises(PhosaError, match=field):
        own.save_category(category, [replace(PLANK, name="sound"), shape])
    assert not own.folder.exists()


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize(
    ("name", "changes", "field"),
    [
        ("category.json", {"spread": -1}, "spread"),
        ("category.json", {"length_m": "long"}, "length_m"),
        ("category.json", {"uprigth": True}, "uprigth"),
        ("category.json", {"pairs": [{"part": "neck", "body_part": "seat", "wroth": 1}]}, "wroth"),
        ("category.json", {"name": "bench"}, "name"),
        ("folk.json", {"labels": {"neck": [-1]}}, "vertex -1"),
        ("folk.json", {"labels": {"neck": [10**30]}}, "neck"),
        ("folk.json", {"labels": {"neck": [0.5]}}, "labels"),
        ("folk.json", {"mesh_sha256": "0"}, "mesh_sha256"),
        ("folk.json", {"version": "../../x"}, "version"),
        ("folk.json", {"version": "0" * 16}, "No such file"),
    ],
)
def test_a_bad_edit_is_named_and_takes_nothing_else_down(own, library, name, changes, field):
    own.save(GUITAR)
    own.save(replace(GUITAR, category="banjo"))
    edit(file := own.folder / "part_labels" / "guitar" / name, **changes)
    (problem,) = own.problems()
    assert str(file) in problem and field in problem.removeprefix(str(file)) and "\n" not in problem
    assert not ("guitar" in own.categories and own.exemplars("guitar"))
    assert own.exemplars("banjo") and own.categories["bench"] == library.categories["bench"]
    own.remove("guitar")
    assert not own.problems()


def test_a_damaged_change_leaves_the_built_in_in_use(own, library):
    own.save_category(BENCH, [replace(PLANK, name="park")])
    for file in *own.folder.rglob("*.npz"), *own.folder.rglob("category.json"):
        file.write_bytes(file.read_bytes()[:50])
    again = restarted(own)
    assert len(again.problems()) == 2 and again.categories["bench"] == library.categories["bench"]
    assert plain(again.exemplar("bench", "park")) == plain(library.exemplar("bench", "park"))
    again.reset("bench")
    again.remove("bench", "park")
    assert files(own.folder) == []


WRITER = """
import sys
from pathlib import Path
import numpy as np
from phosa.library.library import Library
from phosa.model.shape import Mesh, Shape
for count in range(int(sys.argv[2]), 90, 2):
    mesh = Mesh.rigid(np.eye(count, 3), [[0, 1, 2]])
    Library(Path(sys.argv[1])).save(Shape("guitar", "folk", mesh, mesh, {"last": np.array([count - 1])}))
"""


def test_two_studios_writing_at_once_never_show_half_an_exemplar(own):
    own.save(replace(GUITAR, parts={"last": np.array([7])}))
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, own.folder, first]) for first in "34"]
    try:
        while any(writer.poll() is None for writer in writers):
            (shape,) = own.exemplars("guitar")
            assert shape.parts["last"] == len(shape.display.vertices_m) - 1
    finally:
        assert [writer.wait() for writer in writers] == [0, 0]
    assert restarted(own).exemplar("guitar", "folk").parts["last"] >= 87 and len(files(own.folder)) == 3


def test_the_fingerprint_follows_what_a_fit_uses(own):
    own.save_category(replace(own.categories["bench"], part_colours={"seat": (1, 2, 3)}))
    seen = [own.fingerprint()]
    for shape in GUITAR, LONGER, replace(LONGER, parts={}):
        own.save(shape)
        seen.append(own.fingerprint())
    own.save_category(own.categories["guitar"].resized(1.0))
    assert seen[0] == "" and len({*seen, own.fingerprint()}) == 5 and own.fingerprint() == restarted(own).fingerprint()

import copy
import io
import json
import pickle
from collections import defaultdict
from dataclasses import MISSING, fields, is_dataclass, replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD

from phosa.formats import project_file, project_packing
from phosa.formats.photo import read_photo
from phosa.formats.project_file import load_project, save_project
from phosa.model.errors import PhosaError
from phosa.model.scene import Instance, Scene
from small_projects import corrected_project, format_2_project, full_project, plain, seen, small_project


@pytest.fixture
def saved(tmp_path):
    save_project(corrected_project(), path := tmp_path / "park.phosa")
    return path


def entries_of(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, replacements):
    entries = entries_of(path) | replacements
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)


def edit_manifest(path, edit):
    edit(manifest := json.loads(entries_of(path)["project.json"]))
    rewrite(path, {"project.json": json.dumps(manifest)})


def refusal(path):
    with pytest.raises(PhosaError) as caught:
        load_project(path)
    assert path.name in str(caught.value) and "\n" not in str(caught.value)
    return str(caught.value)


def test_a_project_comes_back_whole(saved):
    save_project(full_project(), saved)
    assert plain(load_project(saved)) == plain(full_project())


def fields_in_use(value, used):
    """Notes, for each field of each class, whether any value has more in it than its default."""
    if is_dataclass(value):
        for field in fields(value):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            used[f"{type(value).__name__}.{field.name}"] |= plain(getattr(value, field.name)) != plain(default)
            fields_in_use(getattr(value, field.name), used)
    elif isinstance(value, tuple | frozenset | dict):
        for item in value.values() if isinstance(value, dict) else value:
            fields_in_use(item, used)
    return used


def test_the_round_trip_leaves_no_field_of_the_model_untried():
    """A new field fails here until `full_project` sets it, and then in the round trip until it is saved."""
    used = fields_in_use(full_project(), defaultdict(bool))
    assert {"Holds.depths_m", "Skeleton.spread_rad", "Pin.object", "Settings.weights"} <= used.keys()
    never_saved = {"Settings.detectron2_config", "Settings.detectron2_weights", "Shape.licensed", "Mesh.correctives_m"}
    assert {name for name, in_use in used.items() if not in_use} == never_saved | {"Project.handwork"}  # scripts' alone


@pytest.mark.parametrize(("name", "made"), [("format_1", corrected_project), ("format_2", format_2_project)])
def test_each_format_opens_for_ever(name, made):
    """Never save these files again: they stand for those that users hold."""
    assert plain(load_project(Path(__file__).with_name(f"{name}.phosa"))) == plain(made())


def test_an_empty_scene_and_the_real_body_come_back(tmp_path, library):
    project = small_project()
    person = Instance.relaxed(seen("person-1"), library.body, np.eye(3), np.array([0.0, 0.0, 3.0]))
    save_project(empty := replace(project, scene=Scene(project.scene.camera)), tmp_path / "empty.phosa")
    save_project(replace(project, scene=Scene(project.scene.camera, (person,))), tmp_path / "body.phosa")
    assert plain(load_project(tmp_path / "empty.phosa")) == plain(empty)
    (reopened,) = load_project(tmp_path / "body.phosa").scene.instances
    np.testing.assert_array_equal(reopened.vertices_m(), person.vertices_m())


def test_each_shape_is_stored_once_even_as_copies(tmp_path):
    project = small_project()
    copies = tuple(replace(each, shape=copy.deepcopy(each.shape)) for each in project.scene.instances)
    save_project(replace(project, scene=replace(project.scene, instances=copies)), path := tmp_path / "a.phosa")
    assert sum(name.endswith(".npz") for name in entries_of(path)) == 2
    _, first, second = load_project(path).scene.instances
    assert first.shape is second.shape


def test_a_shape_is_compressed_only_for_the_first_save(saved, monkeypatch):
    monkeypatch.delattr(project_packing, "encode_arrays")
    save_project(small_project("another.jpg"), saved)
    assert load_project(saved).photo.name == "another.jpg"


def test_a_photo_is_compressed_only_for_the_first_save(tmp_path, monkeypatch):
    save_project(project := small_project(), tmp_path / "first.phosa")
    monkeypatch.delattr(project_packing, "png_bytes")
    save_project(replace(project, scene=corrected_project().scene), tmp_path / "second.phosa")
    save_project(load_project(tmp_path / "second.phosa"), tmp_path / "third.phosa")
    np.testing.assert_array_equal(load_project(tmp_path / "third.phosa").photo.pixels, project.photo.pixels)


def test_a_scene_that_would_not_open_is_not_saved(saved):
    before, project = saved.read_bytes(), small_project()
    with pytest.raises(ValueError, match="names no instance"):
        save_project(replace(project, scene=replace(project.scene, hidden=frozenset({"absent"}))), saved)
    assert saved.read_bytes() == before


def test_a_weight_out_of_range_is_refused(saved):
    edit_manifest(saved, lambda manifest: manifest["provenance"]["settings"].update(weights=[["depth", -1]]))
    assert "weight of depth" in refusal(saved)


def test_the_photos_tags_stay_behind(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(IFD.GPSInfo)[GPS.GPSMapDatum] = "secret-place"
    Image.new("RGB", (96, 64), "teal").save(tmp_path / "tagged.jpg", exif=exif)
    assert b"secret-place" in (tmp_path / "tagged.jpg").read_bytes()
    save_project(small_project(photo=read_photo(tmp_path / "tagged.jpg")), tmp_path / "a.phosa")
    entries = entries_of(tmp_path / "a.phosa")
    assert not Image.open(io.BytesIO(entries["photo.png"])).info
    assert not any(word in content for content in entries.values() for word in (b"secret", tmp_path.name.encode()))


def test_a_newer_format_is_refused_as_such(saved):
    rewrite(saved, {"project.json": b'{"format_version": 3, "all": "changed"}'})
    assert "newer" in refusal(saved)


def test_fields_that_a_later_release_adds_are_ignored(saved):
    edit_manifest(saved, lambda manifest: manifest["instances"][0].update(painted=True))
    assert len(load_project(saved).scene.instances) == 3


@pytest.mark.parametrize(
    "edit",
    [
        lambda manifest: manifest.pop("camera"),
        lambda manifest: manifest["camera"].update(width=5),
        lambda manifest: manifest["instances"][0].update(shape="absent"),
        lambda manifest: manifest["instances"][0].update(coefficients=[]),
        lambda manifest: manifest["instances"][0]["observation"].update(id="../person"),
        lambda manifest: manifest["instances"][2]["observation"].update(id="bench-1"),
        lambda manifest: manifest["contacts"][0].update(object="absent"),
        lambda manifest: manifest["collisions"][0].update(second="dog-1"),
        lambda manifest: manifest["pins"][0].update(person="absent"),
        lambda manifest: manifest["pins"][0].update(body_point_m=[0, 1]),
        lambda manifest: manifest["refusals"][0].update(object="absent"),
        lambda manifest: manifest["hidden"].append("absent"),
        lambda manifest: manifest["todo"].update(absent="settle"),
        lambda manifest: manifest["todo"].update({"bench-1": "polish"}),
        lambda manifest: manifest["overlaps"].update({"bench-1": 1.5}),
        lambda manifest: manifest["instances"][0]["holds"].update(joints=["tail"]),
        lambda manifest: manifest["instances"][0]["holds"].update(depths_m={"tail": 0.1}),
        lambda manifest: manifest["instances"][0]["observation"]["landmarks"].update(placed=["tail"]),
        lambda manifest: manifest["instances"][0]["observation"]["landmarks"]["confidence"].pop(),
    ],
)
def test_a_manifest_that_does_not_add_up_is_refused(saved, edit):
    edit_manifest(saved, edit)
    assert "damaged" in refusal(saved)


def test_missing_and_cut_off_files_are_refused(saved, tmp_path):
    whole = saved.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) - 5):
        saved.write_bytes(whole[:length])
        assert "damaged" in refusal(saved)
    assert "No such file" in refusal(tmp_path / "absent.phosa")


def test_a_flipped_byte_is_refused_or_harmless(saved):
    whole, expected, refused = saved.read_bytes(), plain(corrected_project()), 0
    for position in np.random.default_rng(0).integers(len(whole), size=150):
        saved.write_bytes(whole[:position] + bytes([whole[position] ^ 0xFF]) + whole[position + 1 :])
        try:
            assert plain(load_project(saved)) == expected
        except PhosaError:
            refused += 1
    assert refused > 100


def test_a_pickled_array_is_never_unpickled(saved, monkeypatch):
    np.save(pickled := io.BytesIO(), np.array([[{}]], object))
    rewrite(saved, {"masks/0.npy": pickled.getvalue()})
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    assert "damaged" in refusal(saved)


@pytest.mark.parametrize("nested", [False, True])
def test_a_project_past_the_size_limit_is_refused(saved, monkeypatch, nested):
    monkeypatch.setattr(project_file, "MAX_UNPACKED_BYTES", 10**6)
    np.savez_compressed(arrays := io.BytesIO(), large=np.zeros(10**6))
    shape_entry = next(name for name in entries_of(saved) if name.endswith(".npz"))
    rewrite(saved, {shape_entry: arrays.getvalue() if nested else bytes(10**7)})
    assert "limit of 1 MB" in refusal(saved)


@pytest.mark.parametrize(
    ("edit", "limit"),
    [
        (lambda manifest: manifest["camera"].update(width=13_000, height=13_000), "120 megapixels"),
        (lambda manifest: manifest.update(pending=manifest["pending"] * 2001), "2,000 people and objects"),
    ],
)
def test_a_project_of_too_many_pixels_or_instances_is_refused(saved, edit, limit):
    edit_manifest(saved, edit)
    assert limit in refusal(saved)

"""Each reader, given a sound file with seeded damage, reads it or refuses it in one line.

PHOSA_FUZZ_ROUNDS=2000 makes a long run of it.
"""

import io
import json
import os
import pickle
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from PIL.ExifTags import IFD, Base
from scipy import sparse

import smpl_files
from phosa.formats.category_file import export_category, import_category
from phosa.formats.coco import CocoFile
from phosa.formats.labels import with_labels_from, write_labels
from phosa.formats.mesh_file import read_mesh
from phosa.formats.photo import read_photo, upright_size
from phosa.formats.project_file import load_project, save_project
from phosa.formats.sizes_file import read_sizes
from phosa.formats.smpl_file import read_smpl_file
from phosa.formats.writers.coco import encode_coco
from phosa.library.folder import Folder
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings
from small_projects import BENCH, PLANK, full_project

ROUNDS = int(os.environ.get("PHOSA_FUZZ_ROUNDS", "40"))
ODD_VALUES = (None, True, -1, 0, 0.5, 2**31, 10**30, 1e308, -1e-320, "", "nan", "../x", "<b>\n\0", [], [[]], [0], {})
ODD_BYTES = (b"", b"\0", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"-1", b"99999999999", b"nan", b",", b"\n", b" ")


def with_bytes_changed(content, rng):
    changed = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = int(len(changed) * rng.random() ** 2)  # headers come first, and most can go wrong there
        new = rng.choice((*ODD_BYTES, rng.randbytes(1), rng.randbytes(4)))
        changed[at : at + rng.choice((len(new), len(new), 1))] = new
    return bytes(changed[: rng.randrange(len(changed))] if rng.random() < 0.1 else changed)


def with_a_value_changed(content, rng):
    parent = document = json.loads(content)
    while True:
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key]) or rng.random() < 0.1:
            break
        parent = parent[key]
    if rng.random() < 0.15:
        del parent[key]
    else:
        parent[key] = rng.choice(ODD_VALUES)
    return json.dumps(document).encode()


def damaged(content, rng):
    if content.startswith(b"PK") and rng.random() < 0.9:  # or the checksum would catch it all
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result := io.BytesIO(), "w") as new:
            chosen = rng.choice(old.namelist() + old.namelist()[:1] * 10)
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name), rng) if name == chosen else old.read(name))
        return result.getvalue()
    return (with_a_value_changed if content.startswith(b"{") and rng.random() < 0.8 else with_bytes_changed)(
        content, rng
    )


def survives(path, read):
    read(path)
    sound, refused = path.read_bytes(), 0
    for seed in range(ROUNDS):
        path.write_bytes(damaged(sound, random.Random(seed)))
        try:
            read(path)
        except PhosaError as error:
            refused += 1
            assert "\n" not in str(error), seed
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
    assert refused


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tif", "bmp", "gif"])
def test_photos(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("phosa.formats.photo.MAX_PIXELS", 10**6)
    (tags := Image.Exif())[Base.Orientation] = 6
    tags.get_ifd(IFD.Exif).update({Base.FocalLengthIn35mmFilm: 28, Base.FocalLength: 4.2})
    Image.effect_mandelbrot((24, 16), (-2, -1, 1, 1), 20).convert("RGB").save(
        path := tmp_path / f"a.{suffix}", exif=tags
    )
    survives(path, lambda path: (upright_size(path.read_bytes(), path), read_photo(path)))


def test_heic_headers(tmp_path):
    (path := tmp_path / "a.heic").write_bytes(Path(__file__).with_name("tiled.heic").read_bytes())
    survives(path, lambda path: upright_size(path.read_bytes(), path))


@pytest.mark.parametrize("kind", ["obj", "ply", "ascii.ply", "stl", "ascii.stl", "off", "glb", "gltf"])
def test_meshes(tmp_path, kind):
    box, path = trimesh.creation.box(), tmp_path / f"a.{kind}"
    box.visual.vertex_colors = (200, 100, 50)
    ways = {"ascii.ply": {"encoding": "ascii"}, "ascii.stl": {"file_type": "stl_ascii"}}
    box.export(path, **ways.get(kind, {}))
    survives(path, read_mesh)


@pytest.mark.parametrize("masks", ["runs", "polygons", "none"])
def test_coco_files(tmp_path, masks):
    def read(path):
        coco = CocoFile.read(path)
        coco.settings_for(Path(photo.name), Settings())
        for found in coco.annotations_for(Path(photo.name), photo):
            assert np.isfinite([*found.box, found.score]).all()

    photo, document = (project := full_project()).photo, json.loads(encode_coco([project]))
    for record in document["annotations"] if masks != "runs" else ():
        record["segmentation"] = [[1, 1, 20, 2, 9, 15]] if masks == "polygons" else []
        record["attributes"] = {"occluded": False, "rotation": 10}
    (path := tmp_path / "a.json").write_text(json.dumps(document))
    survives(path, read)


def test_labels_and_sizes(tmp_path):
    write_labels(PLANK, labels := tmp_path / "a.json")
    survives(labels, lambda path: with_labels_from(path, PLANK))
    (sizes := tmp_path / "sizes.json").write_text('{"sizes": {"bench": {"length_m": 1.5, "spread": 0.2}}}')
    survives(sizes, read_sizes)


@pytest.mark.parametrize("kind", ["official.pkl", "today.pkl", "npz"])
def test_smpl_files(tmp_path, kind):
    """Of four vertices, so that the damage falls on the file's structure."""
    arrays = {
        "v_template": 1.7 * np.eye(4, 3),
        "f": np.array([[0, 1, 2]], np.uint32),
        "shapedirs": np.ones((4, 3, 10), np.float16),
        "J_regressor": np.eye(24, 4),
        "weights": np.eye(4, 24, dtype=np.float16),
        "kintree_table": np.array([np.arange(-1, 23), np.arange(24)]),
        "posedirs": np.zeros((4, 3, 207), bool),
    }
    path = smpl_files.write(arrays, tmp_path / f"a.{kind}")
    if kind == "today.pkl":
        path.write_bytes(pickle.dumps(arrays | {"J_regressor": sparse.csr_array(arrays["J_regressor"])}, protocol=5))
    survives(path, lambda path: (model := read_smpl_file(path), model.sha256, model.plain_copy()))


def test_projects(tmp_path):
    save_project(full_project(), path := tmp_path / "a.phosa")
    survives(path, load_project)


def test_categories_shared_and_in_the_library(tmp_path):
    def read(_):
        folder = Folder(library.folder)
        folder.read_category(folder.category_file("pew"))
        folder.read_shape("pew", folder.label_file("pew", PLANK.name))

    (library := Library(tmp_path / "library")).save_category(replace(BENCH, name="pew"), [PLANK])
    export_category(library, "pew", path := tmp_path / "a.phosa-category")
    for file in sorted(library.folder.glob("*/pew/*")):
        sound = file.read_bytes()
        survives(file, read)
        file.write_bytes(sound)
    survives(path, lambda path: import_category(library, path, replace=True))

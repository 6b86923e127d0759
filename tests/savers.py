"""Each way in which a user's work is saved. Run as a program, it saves them all in turn until it is killed."""

import itertools
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phosa.formats.category_file import export_category, import_category
from phosa.formats.export import export_scene
from phosa.formats.placing import place, recover
from phosa.formats.project_file import encode_project, load_project, save_project
from phosa.formats.result_folder import read_result
from phosa.formats.sizes_file import SizeRecord, read_sizes, write_sizes
from phosa.formats.verdicts import Verdict, read_review, write_verdict
from phosa.formats.writers.scene_json import encode_scene_json
from phosa.library.library import Library
from phosa.model.settings import Settings
from phosa.model.shape import Mesh
from small_projects import BENCH, PLANK, plain, small_project


class Saver(NamedTuple):
    save: Callable[[Path, int], object]  # version 0 or 1, into a folder
    read: Callable[[Path], object]  # what the user then finds there


@cache
def _project(version):
    project = small_project(settings=Settings(seed=version))
    return replace(project, scene=replace(project.scene, instances=project.scene.instances[: 2 + version]))


@cache
def _guitar(version):
    mesh = Mesh.rigid(PLANK.display.vertices_m * (1 + version), PLANK.display.faces)
    return replace(PLANK, category="guitar", name="folk", display=mesh, parts={"neck": np.array([version])})


def _save_result(folder, version):
    files = {"scene.json": encode_scene_json(project := _project(version)), "park.phosa": encode_project(project)}
    is_new = not folder.exists()
    place(files | {f"meshes/{each.id}.ply": b"ply" for each in project.scene.instances}, folder / "park", read_result)
    if is_new:
        (folder / "park/notes.txt").write_text("mine")


def _read_result(folder):
    recover(folder)
    result, names = read_result(folder / "park"), sorted(each.name for each in (folder / "park").rglob("*"))
    return result.provenance, plain(load_project(result.project)), names


def _save_verdict(folder, version):
    if not folder.exists():
        _save_result(folder, 0)
    write_verdict(read_result(folder / "park"), list(Verdict)[version])


def _read_library(folder):
    library = Library(folder)
    return library.problems(), library.categories.get("guitar"), plain(library.exemplars("guitar"))


def _export_category(folder, version):
    (library := Library(folder / "library")).save(_guitar(version))
    export_category(library, "guitar", folder / "guitar.phosa-category")


def _read_category_file(folder):
    import_category(library := Library(folder / "other"), folder / "guitar.phosa-category", replace=True)
    return plain(library.exemplars("guitar"))


SAVERS = {
    "project": Saver(
        lambda folder, version: save_project(_project(version), folder / "park.phosa"),
        lambda folder: plain(load_project(folder / "park.phosa")),
    ),
    "result": Saver(_save_result, _read_result),
    "verdict": Saver(_save_verdict, lambda folder: read_review(read_result(folder / "park"))),
    "exemplar": Saver(lambda folder, version: Library(folder).save(_guitar(version)), _read_library),
    "settings": Saver(
        lambda folder, version: Library(folder).save_category(replace(BENCH, name="guitar", length_m=1.0 + version)),
        _read_library,
    ),
    "category file": Saver(_export_category, _read_category_file),
    "sizes": Saver(
        lambda folder, version: write_sizes({"bench": SizeRecord(1.0 + version, 0.1)}, folder / "sizes.json"),
        lambda folder: read_sizes(folder / "sizes.json"),
    ),
    "export": Saver(
        lambda folder, version: export_scene(_project(version), folder / "park.glb"),
        lambda folder: [(folder / name).read_bytes() for name in ("park.glb", "park.blender.py", "park.photo.jpg")],
    ),
}

if __name__ == "__main__":
    for lap in itertools.count():
        for name, saver in SAVERS.items():
            saver.save(Path(sys.argv[1], name), lap % 2)
        if lap == 1:
            print("saving", flush=True)

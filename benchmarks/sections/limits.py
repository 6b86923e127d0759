"""Whole, sound files just past each limit of docs/limits.md, and how soon the command line refuses them."""

import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Final

import numpy as np
import trimesh
from PIL import Image

from phosa.formats.mesh_readers.raw import MOST_FACES
from phosa.formats.photo import MAX_PIXELS
from phosa.formats.project_file import MAX_UNPACKED_BYTES
from phosa.model.observation import MAX_INSTANCES
from sections.measuring import Memory, Options, Row

_MOST_S: Final = 1
_MOST_MB: Final = 500
_ADD: Final = "library add {} --category thing --length 1"
# By file: what it is, the command that is given it, and a part of the refusal.
_CASES: Final = {
    "photo.jpg": ("A JPEG of too many pixels", "reconstruct {} --out out", "megapixels"),
    "photo.png": ("A PNG of too many pixels", "reconstruct {} --out out", "megapixels"),
    "coco.json": ("Too many annotations of one photo", "reconstruct {} --out out", f"limit is {MAX_INSTANCES}"),
    **{f"mesh.{kind}": (f"Too many faces, as {kind.upper()}", _ADD, "faces") for kind in ("obj", "ply", "stl", "glb")},
    "project.phosa": ("A project that unpacks to too much", "export {} --out out.glb", "unpacks"),
    "thing.phosa-category": ("A category that unpacks to too much", "library import {}", "unpacks"),
}


def _write(path: Path) -> None:
    if path.stem == "photo":
        Image.new("L", (12_000, MAX_PIXELS // 12_000 + 1)).save(path, compress_level=1)
    elif path.stem == "coco":
        Image.new("RGB", (640, 480)).save(path.with_name("a.jpg"))
        record = {"image_id": 1, "category_id": 1, "segmentation": [[0, 0, 99, 0, 99, 99]]}
        named = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": "cup"}]}
        path.write_text(json.dumps(named | {"annotations": [record] * 100 * MAX_INSTANCES}))
    elif path.suffix == ".obj":
        vertex, face = b"v 0.123456 0.123456 0.123456\n", b"f 100001 200002 300003\n"
        path.write_bytes(vertex * (MOST_FACES // 2) + face * (MOST_FACES + 1))
    elif path.stem == "mesh":
        faces = np.tile((0, 1, 2), (MOST_FACES + 1, 1))
        trimesh.Trimesh(np.eye(3), faces, face_normals=faces, process=False).export(path)
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("zeros", bytes(MAX_UNPACKED_BYTES + 1))


def limits(options: Options) -> Iterator[Row]:
    """From a cold process, Python's start included."""
    environment = os.environ | {"PHOSA_HOME": str(options.scratch / "home")}
    for name, (what, command, words) in list(_CASES.items())[: 3 if options.quick else None]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # so that its memory is given back
            pool.submit(_write, options.scratch / name).result()
        arguments = [sys.executable, "-m", "phosa", *command.format(name).split()]
        with Memory(with_self=False) as memory:
            start = time.perf_counter()
            done = subprocess.run(arguments, cwd=options.scratch, env=environment, capture_output=True, text=True)
            elapsed_s = time.perf_counter() - start
        if done.returncode != 1 or words not in done.stderr:
            raise RuntimeError(f"{name} was not refused for its size: {done.stderr}")
        yield Row(what, elapsed_s, "s", at_most=_MOST_S)
        yield Row("  at a peak of", 1000 * memory.peak_gb, "MB", at_most=_MOST_MB)
        (options.scratch / name).unlink()

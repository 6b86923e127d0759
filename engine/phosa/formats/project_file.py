"""The `.phosa` file: a zip of JSON and arrays that holds a whole project. Opening one runs no code from it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from phosa.formats.archive import Entries, opened, write_zip
from phosa.formats.project_packing import MANIFEST_ENTRY, pack
from phosa.formats.project_schema import FORMAT_VERSION, Manifest
from phosa.formats.project_unpacking import unpack
from phosa.library.atomic import replacing
from phosa.model.project import Project

PROJECT_SUFFIX: Final = ".phosa"
MAX_UNPACKED_BYTES: Final = 10**9


def encode_project(project: Project) -> bytes:
    write_zip(pack(project), buffer := io.BytesIO())
    return buffer.getvalue()


def save_project(project: Project, path: Path) -> None:
    """Only the first save of a photo compresses it. Later ones copy that to the disk, while other threads run on."""
    entries = pack(project)
    with replacing(path) as file:
        write_zip(entries, file)


def load_project(path: Path) -> Project:
    with _opened(path) as (manifest, entries):
        return unpack(manifest, entries.read)


def read_manifest(path: Path) -> Manifest:
    """What a project says of itself, without unpacking its photo or its shapes."""
    with _opened(path) as (manifest, _):
        return manifest


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Manifest, Entries]]:
    with opened(path, MAX_UNPACKED_BYTES, "PHOSA project", "Use a copy, or reconstruct the photo.") as entries:
        yield entries.manifest(MANIFEST_ENTRY, Manifest, FORMAT_VERSION), entries

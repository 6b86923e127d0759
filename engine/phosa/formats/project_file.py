"""The `.phosa` file: a zip of JSON and arrays that holds a whole project. Opening one runs no code from it."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Final

import msgspec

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


def load_for_script(path: Path) -> Project:
    """It knows which corrections by hand it holds, and passes that on to whatever is made from it."""
    with _opened(path) as (manifest, entries):
        return replace(unpack(manifest, entries.read), handwork=handwork_in(manifest))


def handwork_in(manifest: Manifest) -> str:
    """Names a project's corrections by hand, and is empty if it has none. Each save by the studio makes new ones."""
    if not manifest.provenance.corrected:
        return ""
    if manifest.handwork is not None:
        return manifest.handwork
    return hashlib.sha256(msgspec.json.encode(manifest)).hexdigest()[:16]


def read_manifest(path: Path) -> Manifest:
    """What a project says of itself, without unpacking its photo or its shapes."""
    with _opened(path) as (manifest, _):
        return manifest


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Manifest, Entries]]:
    with opened(path, MAX_UNPACKED_BYTES, "PHOSA project", "Use a copy, or reconstruct the photo.") as entries:
        yield entries.manifest(MANIFEST_ENTRY, Manifest, FORMAT_VERSION), entries

"""The `.phosa` file: a zip of JSON and arrays that holds a whole project. Opening one runs no code from it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Final
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import msgspec

from phosa.formats.project_packing import MANIFEST_ENTRY, pack
from phosa.formats.project_schema import FORMAT_VERSION, Header, Manifest
from phosa.formats.project_unpacking import unpack
from phosa.library.atomic import replacing
from phosa.model.errors import PhosaError
from phosa.model.project import Project

PROJECT_SUFFIX: Final = ".phosa"
MAX_UNPACKED_BYTES: Final = 10**9


def _write_zip(entries: dict[str, bytes], file: BinaryIO) -> None:
    with ZipFile(file, "w") as archive:
        for name, content in entries.items():
            already_compressed = name.endswith((".png", ".npz"))
            archive.writestr(name, content, ZIP_STORED if already_compressed else ZIP_DEFLATED, compresslevel=1)


def encode_project(project: Project) -> bytes:
    _write_zip(pack(project), buffer := io.BytesIO())
    return buffer.getvalue()


def save_project(project: Project, path: Path) -> None:
    """Only the first save of a photo compresses it. Later ones copy that to the disk, while other threads run on."""
    entries = pack(project)
    with replacing(path) as file:
        _write_zip(entries, file)


def load_project(path: Path) -> Project:
    with _opened(path) as entries:
        return unpack(entries.manifest(), entries.read)


def read_manifest(path: Path) -> Manifest:
    """What a project says of itself, without unpacking its photo or its shapes."""
    with _opened(path) as entries:
        return entries.manifest()


class _Entries:
    """Reads from a zip, counting each entry against the limit before it is unpacked."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._unpacked_bytes = 0
        _check_size(_declared_bytes(archive))

    def read(self, name: str) -> bytes:
        size_bytes = self._archive.getinfo(name).file_size
        self._count(size_bytes)
        with self._archive.open(name) as entry:
            content = entry.read(size_bytes)
        if content.startswith(b"PK"):  # a shape's arrays are a zip of their own
            self._count(_declared_bytes(ZipFile(io.BytesIO(content))))
        return content

    def manifest(self) -> Manifest:
        text = self.read(MANIFEST_ENTRY)
        if (version := msgspec.json.decode(text, type=Header).format_version) > FORMAT_VERSION:
            raise PhosaError(f"A newer PHOSA Studio saved it, in format {version}. Upgrade to open it.")
        return msgspec.json.decode(text, type=Manifest)

    def _count(self, size_bytes: int) -> None:
        self._unpacked_bytes += size_bytes
        _check_size(self._unpacked_bytes)


def _declared_bytes(archive: ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def _check_size(unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise PhosaError(f"It unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB.")


@contextmanager
def _opened(path: Path) -> Iterator[_Entries]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise PhosaError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        with file, ZipFile(file) as archive:
            yield _Entries(archive)
    except PhosaError as error:
        raise PhosaError(f"Cannot open {path}. {error}") from error
    except Exception as error:  # zip, zlib, PNG, NumPy and JSON each have several ways to reject damaged bytes
        cause = " ".join(str(error).split())[:120]
        raise PhosaError(
            f"Cannot open {path}: it is damaged, or no PHOSA project ({cause}). Use a copy, or reconstruct the photo."
        ) from error

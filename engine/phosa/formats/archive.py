"""The zips that hold projects and categories. Entries are read into memory by name, and never unpacked to the disk."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import msgspec

from phosa.formats.project_schema import Header
from phosa.library.folder import cause_of
from phosa.model.errors import PhosaError

Manifest = TypeVar("Manifest", bound=Header)


def write_zip(entries: Mapping[str, bytes], file: BinaryIO) -> None:
    with ZipFile(file, "w") as archive:
        for name, content in entries.items():
            already_compressed = name.endswith((".png", ".npz"))
            archive.writestr(name, content, ZIP_STORED if already_compressed else ZIP_DEFLATED, compresslevel=1)


class Entries:
    """Reads from a zip, counting each entry against the limit before it is unpacked."""

    def __init__(self, archive: ZipFile, limit_bytes: int) -> None:
        self._archive, self._limit_bytes = archive, limit_bytes
        self._unpacked_bytes = 0
        self._check_size(_declared_bytes(archive))

    def read(self, name: str) -> bytes:
        size_bytes = self._archive.getinfo(name).file_size
        self._count(size_bytes)
        with self._archive.open(name) as entry:
            content = entry.read(size_bytes)
        if content.startswith(b"PK"):  # a shape's arrays are a zip of their own
            self._count(_declared_bytes(ZipFile(io.BytesIO(content))))
        return content

    def manifest(self, name: str, kind: type[Manifest], newest_version: int) -> Manifest:
        text = self.read(name)
        if (version := msgspec.json.decode(text, type=Header).format_version) > newest_version:
            raise PhosaError(f"A newer PHOSA Studio saved it, in format {version}. Upgrade to open it.")
        return msgspec.json.decode(text, type=kind)

    def _count(self, size_bytes: int) -> None:
        self._unpacked_bytes += size_bytes
        self._check_size(self._unpacked_bytes)

    def _check_size(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > self._limit_bytes:
            raise PhosaError(f"It unpacks to more than the limit of {self._limit_bytes // 10**6:,} MB.")


def _declared_bytes(archive: ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


@contextmanager
def opened(path: Path, limit_bytes: int, what: str, remedy: str) -> Iterator[Entries]:
    """Whatever goes wrong inside is reported as a fault of the file."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise PhosaError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        with file, ZipFile(file) as archive:
            yield Entries(archive, limit_bytes)
    except PhosaError as error:
        raise PhosaError(f"Cannot open {path}. {error}") from error
    except Exception as error:  # zip, zlib, PNG, NumPy and JSON each have several ways to reject damaged bytes
        raise PhosaError(f"Cannot open {path}: it is damaged, or no {what} ({cause_of(error)}). {remedy}") from error

"""One folder of categories: the built-in one, or the user's.

    part_labels/<category>/category.json
    part_labels/<category>/<exemplar>.json
    meshes/<category>/<exemplar>[.<version>].npz

Each read looks at the disk, and decodes only what has changed since the last.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final, TypeVar

from phosa.library.checks import check_arrays, require
from phosa.library.edited_json import decode_edited
from phosa.library.names import category_stem, file_stem
from phosa.library.records import decode_category, labelled
from phosa.library.shape_files import LabelFile, decode_shape
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.shape import Shape

_CATEGORY_FILE: Final = "category.json"

T = TypeVar("T")


def cause_of(error: Exception) -> str:
    """Short, and on one line."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {Path(error.filename).name}" if error.filename else error.strerror
    return " ".join(str(error).split()).rstrip(".")[:200]


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except PhosaError:
        raise
    except Exception as error:  # zip, zlib, NumPy and JSON each have several ways to reject damaged bytes
        raise PhosaError(f"{file} is left out of the library: {cause_of(error)}. Correct or delete it.") from error


class Folder:
    def __init__(self, root: Path, beneath: "Folder | None" = None) -> None:
        """Labels that have no mesh here are for the mesh `beneath`."""
        self.root, self._beneath = root, beneath
        self._decoded: dict[Path, tuple[object, Any]] = {}

    def category_files(self) -> list[Path]:
        return sorted(self.root.glob(f"part_labels/*/{_CATEGORY_FILE}"))

    def category_file(self, category: str) -> Path:
        return self.labels_folder(category) / _CATEGORY_FILE

    def labels_folder(self, category: str) -> Path:
        return self.root / "part_labels" / category_stem(category)

    def meshes_folder(self, category: str) -> Path:
        return self.root / "meshes" / category_stem(category)

    def label_files(self, category: str) -> list[Path]:
        files = self.labels_folder(category).glob("[!.]*.json")
        return sorted((file for file in files if file.name != _CATEGORY_FILE), key=lambda file: file.stem)

    def label_file(self, category: str, exemplar: str) -> Path:
        return self.labels_folder(category) / f"{file_stem(exemplar)}.json"

    def mesh_file(self, category: str, exemplar: str, version: str | None = None) -> Path:
        return self.meshes_folder(category) / f"{file_stem(exemplar)}{f'.{version}' if version else ''}.npz"

    def mesh_files(self, category: str, exemplar: str) -> list[Path]:
        return list(self.meshes_folder(category).glob(f"{file_stem(exemplar)}.*"))

    def read_category(self, file: Path) -> Category:
        def decode() -> Category:
            category = decode_category(content)
            stem = category_stem(category.name)
            require(stem == file.parent.name, f"name is {category.name!r}, whose folder must be called {stem}")
            return category

        with _reading(file):
            return self._once(file, content := file.read_bytes(), decode)

    def read_shape(self, category: str, file: Path) -> Shape:
        """`file` holds its labels."""
        with _reading(file):
            while True:
                content = file.read_bytes()
                try:
                    return self._once(file, content, lambda: self._labelled(category, file, content))  # noqa: B023
                except (PhosaError, FileNotFoundError):
                    if file.read_bytes() == content:  # or else another process replaced the mesh meanwhile
                        raise

    def knows(self, shape: Shape, mesh_file: Path) -> bool:
        """Whether the file is as it was when it was last read or written."""
        known = self._decoded.get(self.mesh_file(shape.category, shape.name))
        return known is not None and mesh_file.exists() and known[0] == _stamp(mesh_file)

    def remember(self, shape: Shape, content: bytes, mesh_file: Path | None) -> None:
        """Spares decoding what was just written, and keeps the identity by which others cache it."""
        self._decoded[self.label_file(shape.category, shape.name)] = content, shape
        if mesh_file:
            self._decoded[self.mesh_file(shape.category, shape.name)] = _stamp(mesh_file), shape

    def _labelled(self, category: str, file: Path, content: bytes) -> Shape:
        record = decode_edited(content, LabelFile)
        name = record.name or file.stem
        require(file_stem(name) == file.stem, f"an exemplar with the name {name!r} must be in {file_stem(name)}.json")
        return labelled(self._unlabelled(category, name, record.version), record)

    def _unlabelled(self, category: str, name: str, version: str | None) -> Shape:
        def decode() -> Shape:
            with _reading(file):
                check_arrays(shape := decode_shape(category, name, file.read_bytes()))
                return shape

        file = self.mesh_file(category, name, version)
        if self._beneath and not (version or file.exists()):
            return self._beneath._unlabelled(category, name, None)
        return self._once(self.mesh_file(category, name), _stamp(file), decode)

    def _once(self, slot: Path, source: object, decode: Callable[[], T]) -> T:
        if not (known := self._decoded.get(slot)) or known[0] != source:
            known = self._decoded[slot] = source, decode()
        return known[1]


def _stamp(file: Path) -> tuple[str, int, int]:
    status = file.stat()
    return file.name, status.st_size, status.st_mtime_ns

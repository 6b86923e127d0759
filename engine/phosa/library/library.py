"""The built-in categories, overlaid by the user's own and by their changes."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Final, TypeVar

import numpy as np

from phosa.library.atomic import write_atomically, writing
from phosa.library.checks import check_arrays, check_category
from phosa.library.comparing import mesh_version, same_labels
from phosa.library.folder import Folder
from phosa.library.names import check_name, file_stem, folded
from phosa.library.records import encode_category, encode_label_file
from phosa.library.resources import home_folder, resources_folder
from phosa.library.shape_files import encode_arrays, mesh_hash
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.shape import Shape

_LOCK_TIMEOUT_S: Final = 20

Named = TypeVar("Named", Category, Shape)


class Library:
    """Sees what other processes change. A value stays the same object for as long as its files do not change.

    A damaged file of the user's is passed over, and listed by `problems`.
    """

    def __init__(self, folder: Path | None = None) -> None:
        """`folder` is the user's. With `resources_folder()` it holds the built-ins alone, and cannot be changed."""
        self.folder = folder or home_folder() / "library"
        self._built_in = Folder(resources_folder())
        self._own = Folder(self.folder, beneath=self._built_in)
        self._built_in_exemplars: dict[str, dict[str, Shape]] = {}

    @property
    def categories(self) -> Mapping[str, Category]:
        """By name, `person` included."""
        own = _by_name(self._own.read_category, self._own.category_files())
        return dict(sorted((self._built_in_categories | own).items()))

    @property
    def body(self) -> Shape:
        return self.exemplars(PERSON)[0]

    def category(self, name: str) -> Category:
        """However its name is typed. If its file is damaged, the error says how."""
        if (file := self._own.category_file(name)).exists():
            return self._own.read_category(file)
        if folded(name) not in self._built_in_categories:
            raise PhosaError(f"The library has no category {name!r}. It has {', '.join(self.categories)}.")
        return self._built_in_categories[folded(name)]

    def exemplars(self, category: str) -> tuple[Shape, ...]:
        """The built-in ones first."""
        category = folded(category)
        own = _by_name(partial(self._own.read_shape, category), self._own.label_files(category))
        return tuple((self._originals(category) | own).values())

    def exemplar(self, category: str, name: str) -> Shape:
        return {shape.name: shape for shape in self.exemplars(category)}[name]

    def has(self, category: str, exemplar: str | None = None) -> bool:
        """Even if its file is damaged."""
        return self.is_built_in(category, exemplar) or self.has_own_file(category, exemplar)

    def has_own_file(self, category: str, exemplar: str | None = None) -> bool:
        """Whether the user's folder holds the category's settings, or else the exemplar."""
        return _file(self._own, category, exemplar).exists()

    def is_built_in(self, category: str, exemplar: str | None = None) -> bool:
        """Changed or not. A mesh of the user's stays theirs, though a release brings a built-in of its name."""
        return _file(self._built_in, category, exemplar).exists() and not (
            exemplar and self._has_own_mesh(folded(category), exemplar)
        )

    def is_changed(self, category: str, exemplar: str | None = None) -> bool:
        """Whether it is a built-in that `reset` would change."""
        built_in_exemplars = () if exemplar else self._built_in.label_files(category)
        return self.is_built_in(category, exemplar) and (
            self.has_own_file(category, exemplar)
            or any(self.is_changed(category, file.stem) for file in built_in_exemplars)
        )

    def problems(self) -> list[str]:
        """One line for each file of the user's that cannot be used. It reads all their meshes."""
        found: list[str] = []
        _by_name(self._own.read_category, self._own.category_files(), found)
        for category in self.categories:
            _by_name(partial(self._own.read_shape, category), self._own.label_files(category), found)
        return found

    def fingerprint(self) -> str:
        """Of everything of the user's that can change a fit. Empty if there is nothing."""
        found = []
        for name, category in self.categories.items():
            if (plain := replace(category, part_colours={})) != self._built_in_categories.get(name):
                found.append(encode_category(plain))
            for file in self._own.label_files(name):
                with suppress(OSError):
                    found += [f"{name}/{file.name}".encode(errors="replace"), file.read_bytes()]
        return hashlib.sha256(b"\0".join(found)).hexdigest()[:16] if found else ""

    def save(self, shape: Shape) -> None:
        """Adds an exemplar, or replaces the one of its name. A new category starts with the usual settings."""
        self._store(None, [shape])

    def save_category(self, category: Category, shapes: Sequence[Shape] = ()) -> None:
        """With any exemplars of it. Nothing is written unless all are sound."""
        self._store(category, shapes)

    def remove(self, category: str, exemplar: str | None = None) -> None:
        """Deletes one of the user's own categories or exemplars. A built-in that it stood in for comes back."""
        self._require(category, exemplar)
        if self.is_built_in(category, exemplar):
            raise PhosaError(f"{_title(category, exemplar)} is built in, so it cannot be removed. It can be reset.")
        with self._changing():
            if exemplar:
                self._own.label_file(category, exemplar).unlink(missing_ok=True)
                self._sweep(category, exemplar)
            else:
                self._clear(category)

    def reset(self, category: str, exemplar: str | None = None) -> None:
        """Undoes the user's changes to a built-in. Exemplars that they added to a category stay."""
        self._require(category, exemplar)
        if not self.is_built_in(category, exemplar):
            raise PhosaError(f"{_title(category, exemplar)} is your own, so it cannot be reset. It can be removed.")
        with self._changing():
            if not exemplar:
                self._own.category_file(category).unlink(missing_ok=True)
            for name in [exemplar] if exemplar else self._originals(folded(category)):
                if self.is_built_in(category, name):
                    self._own.label_file(category, name).unlink(missing_ok=True)
                    self._sweep(category, name)

    @cached_property
    def _built_in_categories(self) -> dict[str, Category]:
        return {each.name: each for each in map(self._built_in.read_category, self._built_in.category_files())}

    def _originals(self, category: str) -> dict[str, Shape]:
        if category not in self._built_in_exemplars:
            files = self._built_in.label_files(category)
            shapes = {file.stem: self._built_in.read_shape(category, file) for file in files}
            self._built_in_exemplars.setdefault(category, shapes)
        return self._built_in_exemplars[category]

    def _has_own_mesh(self, category: str, exemplar: str) -> bool:
        """Rather than the built-in one made finer for painting, which keeps its proxy."""
        if category == PERSON or not (
            self.has_own_file(category, exemplar) and self._own.mesh_files(category, exemplar)
        ):
            return False
        try:
            shape = self._own.read_shape(category, self._own.label_file(category, exemplar))
        except PhosaError:
            return True  # it may yet be mended
        return mesh_hash(shape.proxy) != mesh_hash(self._originals(category)[exemplar].proxy)

    def _require(self, category: str, exemplar: str | None) -> None:
        if not self.has(category):
            self.category(category)
        if not self.has(category, exemplar):
            names = ", ".join(shape.name for shape in self.exemplars(category)) or "none"
            raise PhosaError(f"{category!r} has no exemplar {exemplar!r}. It has {names}.")

    def _store(self, category: Category | None, shapes: Sequence[Shape]) -> None:
        """Meshes go first and the category last, since each is unseen until the next names it."""
        name = check_name(category.name if category else shapes[0].category)
        shapes = [shape if shape.category == name else replace(shape, category=name) for shape in shapes]
        with _checking(name):
            prepared = [(shape, *self._prepared(shape)) for shape in shapes]
            if category:
                check_category(category := replace(category, name=name))
        with self._changing():
            if not (category or self.has(name)):  # asked only now, since another process may make or remove it
                length_m = float(np.ptp(shapes[0].display.vertices_m, axis=0).max())
                with _checking(name):
                    check_category(category := Category.usual(name, length_m))
            for shape, _, mesh_file in prepared:
                if mesh_file and not self._own.knows(shape, mesh_file):
                    write_atomically(mesh_file, encode_arrays(shape))
            for shape, labels, mesh_file in prepared:
                _put(self._own.label_file(name, shape.name), labels)
                self._sweep(name, shape.name, keep=mesh_file)
                if labels:
                    self._own.remember(shape, labels, mesh_file)
            if category:
                is_built_in = category == self._built_in_categories.get(name)
                _put(self._own.category_file(name), None if is_built_in else encode_category(category))

    def _prepared(self, shape: Shape) -> tuple[bytes | None, Path | None]:
        """What its label file holds, and where its mesh goes. Either is None where the built-in one will do."""
        original = self._originals(shape.category).get(shape.name)
        if shape.category == PERSON and not (original and original.skeleton.names == shape.skeleton.names):
            raise ValueError("people are fitted with the built-in body, and take no other mesh")
        check_arrays(shape)
        version = mesh_version(shape)
        if original and version == mesh_version(original):
            return None if same_labels(shape, original) else encode_label_file(shape), None
        labels = encode_label_file(shape, None if file_stem(shape.name) == shape.name else shape.name, version)
        return labels, self._own.mesh_file(shape.category, shape.name, version)

    def _sweep(self, category: str, exemplar: str, keep: Path | None = None) -> None:
        for file in self._own.mesh_files(category, exemplar):
            if file != keep:
                file.unlink()

    def _clear(self, category: str) -> None:
        """Its settings go last, so that what a kill leaves is still listed, and does not haunt a namesake."""
        for file in self._own.label_files(category):
            file.unlink()
        for folder in self._own.meshes_folder(category), self._own.labels_folder(category):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """One writer at a time, or one could sweep away the mesh that another is about to name."""
        from filelock import FileLock, Timeout  # slow to import, and most runs change nothing

        if self.folder.resolve() == self._built_in.root:
            raise PhosaError("The built-in library is never changed. Choose another folder for your own.")
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                with FileLock(self.folder / ".lock", timeout=_LOCK_TIMEOUT_S):
                    yield
            except Timeout as error:
                raise PhosaError(f"Another program is changing {self.folder}. Try again when it is done.") from error


@contextmanager
def _checking(category: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise PhosaError(f"Cannot save {category!r}: {error}.") from error


def _by_name(
    read: Callable[[Path], Named], files: Iterable[Path], problems: list[str] | None = None
) -> dict[str, Named]:
    found = {}
    for file in files:
        try:
            value = read(file)
            found[value.name] = value
        except PhosaError as error:
            if problems is not None:
                problems.append(str(error))
    return found


def _file(folder: Folder, category: str, exemplar: str | None) -> Path:
    return folder.category_file(category) if exemplar is None else folder.label_file(category, exemplar)


def _title(category: str, exemplar: str | None) -> str:
    return repr(category) if exemplar is None else f"{exemplar!r} of {category!r}"


def _put(file: Path, content: bytes | None) -> None:
    if content:
        write_atomically(file, content)
    else:
        file.unlink(missing_ok=True)

"""A category with all its exemplars as one file, for another user to import. Opening one runs no code from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Final

import msgspec

from phosa.formats.archive import opened, write_zip
from phosa.formats.project_schema import CategoryRecord, Header, recast
from phosa.library.atomic import replacing
from phosa.library.checks import check_arrays, check_category, require
from phosa.library.comparing import same_shape
from phosa.library.edited_json import decode_edited
from phosa.library.library import Library
from phosa.library.names import folded
from phosa.library.records import encode_label_file, labelled
from phosa.library.shape_files import LabelFile, decode_shape, encode_arrays
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.shape import Shape

CATEGORY_SUFFIX: Final = ".phosa-category"
MAX_UNPACKED_BYTES: Final = 10**9
MAX_EXEMPLARS: Final = 200
_FORMAT_VERSION: Final = 2  # a reader of format 1 would mix up its ways of use
_MANIFEST_ENTRY: Final = "category.json"


class WouldReplaceError(PhosaError):
    """Importing would overwrite the user's own work. Ask them, and call again with `replace`."""


class _Exemplar(msgspec.Struct):
    name: str
    arrays: str  # the entries that hold a library's two files
    labels: str


class _Manifest(Header):
    category: CategoryRecord
    exemplars: Annotated[list[_Exemplar], msgspec.Meta(max_length=MAX_EXEMPLARS)]


def export_category(library: Library, name: str, path: Path) -> None:
    category, entries, exemplars = library.category(name), {}, []
    if len(shapes := library.exemplars(name)) > MAX_EXEMPLARS:
        raise PhosaError(f"A file holds at most {MAX_EXEMPLARS} exemplars. Remove some from {category.name!r}.")
    for number, shape in enumerate(shapes):
        exemplars.append(record := _Exemplar(shape.name, f"shapes/{number}.npz", f"shapes/{number}.json"))
        entries[record.arrays], entries[record.labels] = encode_arrays(shape), encode_label_file(shape)
    manifest = msgspec.json.encode(_Manifest(_FORMAT_VERSION, recast(category, CategoryRecord), exemplars))
    with replacing(path) as file:
        write_zip({_MANIFEST_ENTRY: manifest} | entries, file)


def import_category(library: Library, path: Path, replace: bool = False) -> Category:
    """The user's exemplars of other names stay. Raises `WouldReplaceError` if any of their work would not."""
    category, shapes = _read(path)
    if not replace and (lost := _own_work_in_the_way(library, category, shapes)):
        raise WouldReplaceError(f"{path.name} would replace your own {' and '.join(lost)} of {category.name!r}.")
    library.save_category(category, shapes)
    return category


def _read(path: Path) -> tuple[Category, list[Shape]]:
    with opened(path, MAX_UNPACKED_BYTES, "PHOSA category", "Have it exported again.") as entries:
        manifest = entries.manifest(_MANIFEST_ENTRY, _Manifest, _FORMAT_VERSION)
        manifest.category.name = folded(manifest.category.name)
        check_category(category := recast(manifest.category, Category))
        require(len({each.name for each in manifest.exemplars}) == len(manifest.exemplars), "two share a name")
        shapes = []
        for each in manifest.exemplars:
            check_arrays(shape := decode_shape(category.name, each.name, entries.read(each.arrays)))
            shapes.append(labelled(shape, decode_edited(entries.read(each.labels), LabelFile)))
        return category, shapes


def _own_work_in_the_way(library: Library, category: Category, shapes: Sequence[Shape]) -> list[str]:
    """A damaged file counts, since it may yet be mended."""
    name, now = category.name, {shape.name: shape for shape in library.exemplars(category.name)}
    exemplars = [
        repr(shape.name)
        for shape in shapes
        if library.has_own_file(name, shape.name) and not (shape.name in now and same_shape(shape, now[shape.name]))
    ]
    settings = library.has_own_file(name) and library.categories.get(name) != category
    return ["settings"] * settings + ([", ".join(exemplars)] if exemplars else [])

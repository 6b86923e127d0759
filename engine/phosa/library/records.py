"""The JSON files of a library. Decoding checks them, and raises a `ValueError` that names the field."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec

from phosa.library.checks import check_category, checked_labels, require
from phosa.library.edited_json import decode_edited
from phosa.library.names import folded
from phosa.library.shape_files import LabelFile, encode_labels, mesh_hash
from phosa.model.category import Category
from phosa.model.shape import Shape


def encode_label_file(shape: Shape, name: str | None = None, version: str | None = None) -> bytes:
    parts = checked_labels(shape.parts, len(shape.display.vertices_m))
    return encode_labels(replace(shape, parts=parts), name, version)


def labelled(shape: Shape, file: LabelFile) -> Shape:
    require(file.mesh_sha256 in (None, mesh_hash(shape.display)), "mesh_sha256 is that of another mesh")
    return replace(shape, parts=checked_labels(file.labels, len(shape.display.vertices_m)))


def encode_category(category: Category) -> bytes:
    check_category(category)
    text = msgspec.json.encode(category, enc_hook=lambda from_numpy: from_numpy.tolist())
    return msgspec.json.format(text, indent=2) + b"\n"


def decode_category(content: bytes) -> Category:
    category = decode_edited(content, Category)
    for field in _unknown_fields(decode_edited(content, dict), msgspec.to_builtins(category)):
        raise ValueError(f"there is no field {field!r}, unless a newer PHOSA Studio has it")
    check_category(category := replace(category, name=folded(category.name)))
    return category


def _unknown_fields(given: Any, understood: Any) -> Iterator[str]:
    """A misspelt field would otherwise be ignored in silence."""
    if isinstance(given, dict):
        for key, value in given.items():
            yield from _unknown_fields(value, understood[key]) if key in understood else [key]
    elif isinstance(given, list):
        for pair in zip(given, understood, strict=True):
            yield from _unknown_fields(*pair)

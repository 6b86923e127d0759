"""Whether two shapes are stored alike. Asked after every stroke, so a mesh is encoded for it only once."""

import hashlib
from dataclasses import fields
from typing import Final
from weakref import WeakKeyDictionary

import numpy as np

from phosa.library.shape_files import encode_arrays
from phosa.model.shape import Mesh, Shape

_OTHER_ARRAYS: Final = tuple(f.name for f in fields(Shape) if f.name not in ("category", "name", "parts", "display"))
_versions: Final = WeakKeyDictionary[Mesh, tuple[list[object], str]]()


def mesh_version(shape: Shape) -> str:
    """A digest of all but its names and labels."""
    others = [getattr(shape, name) for name in _OTHER_ARRAYS]
    known = _versions.get(shape.display)
    if not known or any(old is not new for old, new in zip(known[0], others, strict=True)):
        known = others, hashlib.sha256(encode_arrays(shape)).hexdigest()[:16]
        if all(other is not shape.display for other in others):  # or the entry would keep its own key alive
            _versions[shape.display] = known
    return known[1]


def same_labels(one: Shape, other: Shape) -> bool:
    return one.parts.keys() == other.parts.keys() and all(
        np.array_equal(np.unique(vertices), np.unique(other.parts[part])) for part, vertices in one.parts.items()
    )


def same_shape(one: Shape, other: Shape) -> bool:
    return same_labels(one, other) and mesh_version(one) == mesh_version(other)

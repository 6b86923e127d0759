"""`SIZES.json`: the usual length and spread of some categories, as `phosa learn-sizes` writes it or a user edits it."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final

import msgspec

from phosa.formats.json_text import indented
from phosa.formats.limited import read_limited
from phosa.library.atomic import write_atomically
from phosa.library.checks import check_category
from phosa.library.edited_json import decode_edited
from phosa.library.names import folded
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.paths import AnyPath, as_path
from phosa.model.settings import Size

FORMAT_VERSION: Final = 1
_MOST_BYTES: Final = 10**6


class SizeRecord(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    length_m: float
    spread: float
    learned: dict[str, float] = {}  # for people to read: how the two came about


class _Header(msgspec.Struct):
    format_version: int = FORMAT_VERSION


class _SizesFile(_Header, forbid_unknown_fields=True, kw_only=True):
    sizes: dict[str, Any]  # each a `SizeRecord`, checked one by one so that a message can name its category


def read_sizes(path: AnyPath) -> tuple[Size, ...]:
    try:
        content = read_limited(as_path(path), _MOST_BYTES, "Give a file that phosa learn-sizes wrote.")
        if decode_edited(content, _Header, strict=False).format_version > FORMAT_VERSION:
            raise PhosaError(f"A newer PHOSA Studio wrote {path}. Upgrade to read it.")
        return _decoded(content)
    except (ValueError, RecursionError) as error:
        raise PhosaError(f"{path} is no usable sizes file: {error}. Correct it, or learn the sizes again.") from None


def _decoded(content: bytes) -> tuple[Size, ...]:
    entries = decode_edited(content, _SizesFile, strict=False).sizes
    json.loads(content, object_pairs_hook=_distinct)  # only Python's own parser can tell of a name given twice
    sizes = []
    for name, entry in entries.items():
        try:
            record = msgspec.convert(entry, SizeRecord, strict=False)
            check_category(Category(folded(name), record.length_m, record.spread))
        except ValueError as error:
            raise ValueError(f"for {name!r}, {error}") from None
        sizes.append(Size(folded(name), record.length_m, record.spread))
    return tuple(sorted(sizes))


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(folded(name) for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{name!r} is given twice")
    return dict(pairs)


def write_sizes(records: Mapping[str, SizeRecord], path: Path) -> None:
    write_atomically(path, indented(msgspec.json.encode(_SizesFile(sizes=dict(records)))))

"""Paths, as a user's own Python gives them."""

import os
from pathlib import Path
from typing import TypeAlias

from phosa.model.errors import PhosaError, shown

AnyPath: TypeAlias = str | os.PathLike[str]


def as_path(given: AnyPath) -> Path:
    try:
        return Path(given)
    except TypeError:
        raise PhosaError(f"A file or folder is given by its path, and {shown(given)} is none.") from None


def optional_path(given: AnyPath | None) -> Path | None:
    return None if given is None else as_path(given)

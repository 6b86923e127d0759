"""Paths, as a user's own Python gives them."""

import os
from pathlib import Path
from typing import TypeAlias

from phosa.model.errors import PhosaError, shown

AnyPath: TypeAlias = str | os.PathLike[str]


def as_path(given: AnyPath) -> Path:
    """With `~` for the home folder, as a shell would have it, so that no folder of that name is made."""
    try:
        return Path(os.path.expanduser(given))  # noqa: PTH111 - `Path`'s own raises for a file such as ~draft.jpg
    except TypeError:
        raise PhosaError(f"A file or folder is given by its path, and {shown(given)} is none.") from None


def optional_path(given: AnyPath | None) -> Path | None:
    return None if given is None else as_path(given)

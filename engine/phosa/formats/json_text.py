"""JSON as we write it."""

import json
from typing import Any

import msgspec
import numpy as np


def strict_json(document: dict[str, Any]) -> bytes:
    """Takes NumPy's arrays and scalars too. Raises on NaN and infinity, which JSON does not have."""

    def plain(value: np.ndarray | np.generic) -> Any:
        return value.tolist()

    return json.dumps(document, default=plain, allow_nan=False).encode()


def indented(text: bytes) -> bytes:
    """For a file that people read too."""
    return msgspec.json.format(text, indent=2) + b"\n"

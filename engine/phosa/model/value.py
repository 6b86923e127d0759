"""The base of every frozen value that holds arrays."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True, eq=False)
class Value:
    """Compared and hashed by identity, so it can key a cache. Its arrays are made read-only."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(array := getattr(self, field.name), np.ndarray):
                array.flags.writeable = False

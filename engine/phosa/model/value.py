"""The base of every frozen value that holds arrays."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Value:
    """Compared and hashed by identity, so it can key a cache. Its arrays are made read-only."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(array := getattr(self, field.name), np.ndarray):
                array.flags.writeable = False


def kept_with_value(function: Callable[..., Result]) -> Callable[..., Result]:
    """A cache that lives in the first argument. One of its own would keep the meshes of closed projects in memory."""
    name = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def cached(value: object, *others: Any) -> Result:
        results = vars(value).setdefault(name, {})
        if others not in results:
            results[others] = function(value, *others)
        return results[others]

    return cached

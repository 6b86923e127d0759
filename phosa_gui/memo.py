"""Caches of the latest few results, which last only while one photo is open.

`kept_with_value` would not do for these: the history keeps every step's instances, and with them all their results.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Final, TypeVar

Result = TypeVar("Result")

_clearers: Final[list[Callable[[], None]]] = []


def memo(function: Callable[..., Result]) -> Callable[..., Result]:
    cached = lru_cache(maxsize=128)(function)
    _clearers.append(cached.cache_clear)
    return cached


def forget_all() -> None:
    for clear in _clearers:
        clear()

"""Caches that last only while one photo is open, or they would keep the meshes of closed projects in memory."""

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

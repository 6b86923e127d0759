"""Numba's `njit`, with a cache that is neither stale after an upgrade nor needed where nothing can be written."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

from numba import njit

_SOURCES: Final = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        # Numba names the cache after this. It watches the function's own file, but not those of what it calls.
        function.__qualname__ += f"_{_SOURCES.hexdigest()[:8]}"
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError):  # neither the package nor the user's cache can be written: compile at each start
            dispatcher.enable_caching()
        return dispatcher

    return decorate

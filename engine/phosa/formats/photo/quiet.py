"""`catch_warnings` for several threads. Two in it at once would leave warnings off for good, so they share one."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Final

_changing: Final = threading.Lock()
_shared: Final = ExitStack()
_users = 0


@contextmanager
def without_warnings() -> Iterator[None]:
    """Threads do not take turns, since one photo that never decodes would then hold up all the rest."""
    global _users
    with _changing:
        if not _users:
            _shared.enter_context(warnings.catch_warnings(action="ignore"))
        _users += 1
    try:
        yield
    finally:
        with _changing:
            _users -= 1
            if not _users:
                _shared.close()

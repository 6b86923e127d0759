"""The child that decodes photos and draws their files: native code, which an odd file or a lack of memory can kill."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from phosa.batches.messages import Begun, Job
from phosa.formats.photo import decode_photo
from phosa.model.photo import Photo
from phosa.model.project import Project


class Role:
    def __init__(self, reply: Callable[[object], None]) -> None:
        self._reply = reply

    def answer(self, request: Job | Project) -> Photo | dict[str, bytes]:
        if isinstance(request, Job):
            self._reply(Begun())
            photo = decode_photo(request.content, request.path)
            _warm_up()
            return photo
        _warm_up().join()
        from phosa.results.folder import result_files

        self._reply(Begun())
        return result_files(request)


@cache
def _warm_up() -> threading.Thread:
    """Loads what draws the pictures while the engine starts."""

    def load() -> None:
        import phosa.results.folder  # noqa: F401
        from phosa.pictures.views import warm_up

        with suppress(OSError):  # Numba's cache, on a full disk: what it has compiled still works
            warm_up()

    (thread := threading.Thread(target=load)).start()
    return thread

"""The engine's end of its pipes to the window or the batch that started it."""

import os
import threading
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO

from phosa.model.messages import Reply, Request
from phosa.model.wire import Identities, Writer, read_messages


def connect() -> tuple[SimpleQueue[Request], Callable[[Reply], None]]:
    """Take standard input and output for messages alone, and end this process when the other lets go of them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a library or a child process prints now goes to standard error.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: SimpleQueue[Request] = SimpleQueue()
    identities = Identities()
    threading.Thread(target=_listen, args=(incoming, identities, requests), daemon=True).start()
    return requests, Writer(outgoing, identities).send


def _listen(incoming: IO[bytes], identities: Identities, requests: SimpleQueue[Request]) -> None:
    try:
        for request in read_messages(incoming, identities):
            requests.put(request)
    except Exception:  # as for lack of memory: an engine that no longer listens would never end
        traceback.print_exc()
        os._exit(1)
    os._exit(0)  # the main thread may be deep in a network or a compile, with nobody left to want the result

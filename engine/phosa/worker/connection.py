"""The engine's end of its pipes to the window."""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO

from phosa.model.messages import Reply, Request
from phosa.model.wire import Writer, read_messages


def connect() -> tuple[SimpleQueue[Request], Callable[[Reply], None]]:
    """Take standard input and output for messages alone, and end this process when the window lets go of them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a library or a child process prints now goes to standard error.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    return requests, Writer(outgoing).send


def _listen(incoming: IO[bytes], requests: SimpleQueue[Request]) -> None:
    for request in read_messages(incoming):
        requests.put(request)
    os._exit(0)  # the main thread may be deep in a network or a compile, with nobody left to want the result

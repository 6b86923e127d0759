"""`python -m phosa.batches ROLE`: a batch's child. It answers one request at a time, and writes no result itself."""

import signal
import sys
import traceback
from importlib import import_module
from typing import Any


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the batch, which then ends this process
    # Only now, so that a Ctrl-C during these imports prints no traceback.
    from phosa.batches.messages import BugError
    from phosa.library.atomic import explained
    from phosa.model.errors import PhosaError
    from phosa.worker.connection import connect

    pipes: tuple[Any, Any] = connect()
    (requests, reply), role = pipes, import_module(f"phosa.batches.{sys.argv[1]}").Role(pipes[1])
    while True:
        if not (request := requests.get()):  # which also lets go of the last photo
            continue
        try:
            reply(role.answer(request))
        except PhosaError as error:
            reply(error)
        except OSError as error:
            reply(PhosaError(str(explained(error))))
        except Exception:
            reply(BugError(traceback.format_exc()))


if __name__ == "__main__":
    main()

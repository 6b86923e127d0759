"""`python -m phosa.worker`: the engine, speaking `phosa.model.messages` on its standard input and output."""

import gc
from importlib import import_module
from typing import Final

from phosa.model.messages import Ready
from phosa.worker.connection import connect

# Importing these is most of the time that the networks take to load, and it downloads nothing.
_NETWORK_MODULES: Final = ("hub", "detr", "sam", "blazepose")


def main() -> None:
    requests, reply = connect()
    # Imported only now: loading torch takes seconds, and may print.
    from phosa.fitting.pipeline import Engine
    from phosa.worker.server import Server

    engine = Engine(reply)
    engine.warm_up(networks=False)  # the networks may need a download, which waits until a photo needs them
    for module in _NETWORK_MODULES:
        if requests.empty():  # the user is still choosing a photo
            import_module(f"phosa.perception.{module}")
    gc.freeze()  # or each full collection would hold up a step to walk all of torch
    reply(Ready())
    Server(engine, reply).serve(requests)


if __name__ == "__main__":
    main()

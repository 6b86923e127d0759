"""`python -m phosa.worker`: the engine, speaking `phosa.model.messages` on its standard input and output."""

import gc
from contextlib import suppress

from phosa.model.messages import Ready
from phosa.worker.connection import connect


def main() -> None:
    requests, reply = connect()
    # Imported only now: loading the engine takes seconds, and may print.
    from phosa.fitting.pipeline import Engine
    from phosa.worker.server import Server

    engine = Engine(reply)
    with suppress(OSError):  # Numba's cache, on a full disk: the first fit tells the user
        engine.warm_up(networks=False)
    gc.freeze()  # or each full collection would hold up a step to walk every module
    server = Server(engine, reply)
    if requests.empty():  # the user is still choosing a photo
        server.load_networks()
    reply(Ready())
    server.serve(requests)


if __name__ == "__main__":
    main()

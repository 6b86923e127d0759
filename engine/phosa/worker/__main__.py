"""`python -m phosa.worker`: the engine, speaking `phosa.model.messages` on its standard input and output."""

from phosa.model.messages import Ready
from phosa.worker.connection import connect


def main() -> None:
    requests, reply = connect()
    # Imported only now: loading torch takes seconds, and may print.
    from phosa.fitting.pipeline import Engine
    from phosa.worker.server import Server

    engine = Engine(reply)
    engine.warm_up(networks=False)  # the networks may need a download, which waits until a photo needs them
    reply(Ready())
    Server(engine.reconstruct, reply).serve(requests)


if __name__ == "__main__":
    main()

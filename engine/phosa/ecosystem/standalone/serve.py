"""`python serve.py ADAPTER.py` calls that file's functions for another process. Only arrays cross, never a pickle."""

from __future__ import annotations

import importlib
import io
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

_LENGTH_BYTES = 8


def send(pipe: IO[bytes], values: Mapping[str, Any]) -> None:
    np.savez(content := io.BytesIO(), **values)
    pipe.write(content.tell().to_bytes(_LENGTH_BYTES, "little"))
    pipe.write(content.getbuffer())
    pipe.flush()


def receive(pipe: IO[bytes]) -> dict[str, Any]:
    """Numbers and text come back as they were sent. Raises EOFError once the other side has gone."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES), "little")
    if not length or len(content := pipe.read(length)) < length:
        raise EOFError
    return {name: array if array.ndim else array.item() for name, array in np.load(io.BytesIO(content)).items()}


def _serve(adapter: Path) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    sys.path.append(str(adapter.parent))
    module = importlib.import_module(adapter.stem)
    while True:
        arguments = receive(sys.stdin.buffer)
        send(replies, getattr(module, arguments.pop("function"))(**arguments))


if __name__ == "__main__":
    try:
        _serve(Path(sys.argv[1]))
    except Exception as error:
        # The caller shows the last line to the user.
        sys.exit(" ".join(f"{type(error).__name__}: {error}".split()))

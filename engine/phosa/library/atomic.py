"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from phosa.model.errors import PhosaError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Reports the system's refusal to write as a problem with `path`."""
    try:
        yield
    except OSError as error:
        raise PhosaError(
            f"Cannot write {path}: {error.strerror or error}. Put that right, or choose another place."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """After a crash or a power cut, `path` holds either what it held before or all that was written to this file."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Not `tempfile`, whose files only their owner may read.
        partial = path.parent / f".{secrets.token_hex(8)}.partial"
        try:
            with _durable(partial) as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def write_durably(path: Path, content: bytes) -> None:
    with _durable(path) as file:
        file.write(content)


@contextmanager
def _durable(path: Path) -> Iterator[BinaryIO]:
    """Creates `path`, and ends once its content is on the disk."""
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())

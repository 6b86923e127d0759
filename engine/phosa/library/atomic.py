"""Writing a file whole or not at all, and saying what to do when the system refuses."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Final

from phosa.library.resources import home_folder
from phosa.model.errors import PhosaError

_PARTIAL: Final = ".phosa-{}.partial"
_ABANDONED_AFTER_S: Final = 3600  # a younger one may be another program's, on any machine that shares the folder


class DiskFullError(PhosaError):
    """Whatever is written next would fail too."""


def explained(error: OSError, written: Path | None = None) -> PhosaError:
    """Without `written`, it is of a file that some library uses, such as a cache."""
    cause, other = error.strerror or str(error), ""
    if written:
        cause, is_ours = f"Cannot write {written}: {cause}", written.is_relative_to(home_folder())
        other = ", or set PHOSA_HOME to another folder" if is_ours else ", or choose another place"
    elif error.filename:
        cause = f"Cannot use {error.filename}: {cause}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskFullError(f"{cause}. Free some space{other}.")
    if isinstance(error, PermissionError):  # which is also how Windows tells of a file that is open elsewhere
        return PhosaError(f"{cause}. Check its permissions and that no other program holds it{other}.")
    return PhosaError(f"{cause}. Put that right{other}.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Reports the system's refusal to write as a problem with `path`."""
    try:
        yield
    except OSError as error:
        raise explained(error, path) from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """After a crash or a power cut, `path` holds either what it held before or all that was written to this file.

    Another program may fill the file instead, by its `name`.
    """
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
            raise PermissionError(errno.EACCES, "It is read-only")
        _delete_abandoned(path.parent)
        # Not `tempfile`, whose files only their owner may read.
        partial = path.with_name(_PARTIAL.format(secrets.token_hex(8)))
        try:
            with _durable(partial) as file:
                with suppress(OSError):  # it is new, or its disk keeps no permissions
                    shutil.copymode(path, partial)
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


def _delete_abandoned(folder: Path) -> None:
    """What writers that were killed have left."""
    for partial in folder.glob(_PARTIAL.format("*")):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER_S:
                partial.unlink()

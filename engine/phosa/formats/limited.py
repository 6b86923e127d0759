"""Reading a user's file whole, unless it is too large to be what they meant."""

import stat
from pathlib import Path

from phosa.model.errors import PhosaError


def read_limited(path: Path, most_bytes: int, if_larger: str) -> bytes:
    """`if_larger` says what to do about that."""
    try:
        status = path.stat()
        if stat.S_ISFIFO(status.st_mode) or stat.S_ISCHR(status.st_mode):  # reading one may never end
            raise PhosaError(f"{path} is a pipe or a device. Save its content as a file.")
        if status.st_size > most_bytes:
            raise PhosaError(f"{path} is larger than the limit of {most_bytes // 10**6:,} MB. {if_larger}")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise PhosaError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None

"""Putting a result's files in place, whole or not at all.

The files are written beside the folder and moved into place by one rename. An earlier result first steps aside into
`_SET_ASIDE`, where it stays until the user's own files have left it. Wherever a run is killed, the next carries on.
There is no lock, so that runs on several machines may fill one folder of results with different photos.
"""

import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from phosa.formats.result_folder import EXTRAS, MESHES, read_result
from phosa.formats.verdicts import VERDICT_FILE
from phosa.library.atomic import write_durably, writing
from phosa.model.errors import PhosaError

_SET_ASIDE: Final = ".phosa-replaced"


def prepare_out(out: Path) -> None:
    """Readies the folder of results for a run, before any time is spent on a fit."""
    with writing(out):
        if out.exists() and not out.is_dir():
            raise PhosaError(f"{out} is a file. Give --out a folder.")
        out.mkdir(parents=True, exist_ok=True)
        recover(out)


def recover(out: Path) -> None:
    """Finishes each replacement in `out` whose new result is in place, and undoes the others."""
    for earlier in list((out / _SET_ASIDE).glob("*/")):
        _recover(out / earlier.name)
    with suppress(OSError):
        (out / _SET_ASIDE).rmdir()


def place(contents: Mapping[str, bytes], folder: Path, check: Callable[[Path], object]) -> None:
    """`check` raises to keep what is there. It runs last, since a user may have been at work while the fit ran."""
    with writing(folder):
        folder = folder.resolve()
        _recover(folder)
        try:
            with workspace(folder) as staged:
                (staged / MESHES).mkdir(parents=True)
                for name, content in contents.items():
                    write_durably(staged / name, content)
                check(folder)
                if taken := sorted(contents.keys() & set(_users_files(folder))):
                    raise PhosaError(f"{folder / taken[0]} is not ours to replace. Rename it, or use another --out.")
                if folder.exists():
                    (folder.parent / _SET_ASIDE).mkdir(exist_ok=True)
                    # Once more, now that nobody can change it.
                    check(folder.rename(folder.parent / _SET_ASIDE / folder.name))
                staged.rename(folder)
        finally:
            _recover(folder)


@contextmanager
def workspace(target: Path) -> Iterator[Path]:
    """A path at which to make `target`, on its disk so that a rename is atomic. What is left there is deleted."""
    (bench := _bench(target)).mkdir(parents=True, exist_ok=True)
    try:
        yield bench / secrets.token_hex(4)
    finally:
        tidy(target)


def tidy(target: Path) -> None:
    """Deletes whatever was being made for `target`, as by a run that was killed."""
    with suppress(OSError):
        for entry in list(_bench(target).iterdir()):
            # Renamed first, so that a writer that is still alive fails, and never puts half a result in place.
            doomed = entry.rename(entry.with_name(secrets.token_hex(4)))
            shutil.rmtree(doomed) if doomed.is_dir() else doomed.unlink()
        _bench(target).rmdir()


def _bench(target: Path) -> Path:
    return target.parent / f".phosa-partial-{zlib.crc32(ascii(target.name).encode()):08x}"


def _recover(folder: Path) -> None:
    if not (earlier := folder.parent / _SET_ASIDE / folder.name).exists():
        return
    if not folder.exists():
        earlier.rename(folder)
    elif not read_result(folder):
        raise PhosaError(f"A stopped run left a result in {earlier}. Move {folder}, which is in its way.")
    else:
        for name in list(_users_files(earlier)):
            if not (folder / name).exists():
                (earlier / name).rename(folder / name)
            elif name != VERDICT_FILE:  # of two verdicts, the later stands
                raise PhosaError(f"A stopped run left your file in {earlier / name}. Move it somewhere safe.")
        with workspace(folder) as doomed:
            earlier.rename(doomed)
    with suppress(OSError):
        earlier.parent.rmdir()


def _users_files(folder: Path) -> Iterator[str]:
    """The files and whole folders in a result that the run did not write."""
    ours = result.files | EXTRAS if (result := read_result(folder)) else frozenset()
    for entry in folder.glob("*"):
        holds_meshes = entry.name == MESHES and entry.is_dir() and not entry.is_symlink()
        names = [f"{entry.name}/{mesh.name}" for mesh in entry.iterdir()] if holds_meshes else [entry.name]
        yield from (name for name in names if name not in ours)

"""From the paths on a command line to a list of photos."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from phosa.formats.photo import PHOTO_SUFFIXES
from phosa.formats.result_folder import read_result


def find_photos(paths: Sequence[Path], out: Path) -> tuple[list[Path], list[str]]:
    """Each photo once, and a message for each folder that gave none or could not be read."""
    photos: dict[Path, Path] = {}
    problems: list[str] = []
    for path in paths:
        known_problems = len(problems)
        found = list(_photos_under(path, out, problems)) if _is_folder(path) else [path]
        if not found and len(problems) == known_problems:
            problems.append(f"{path} holds no photos. We look for {', '.join(sorted(PHOTO_SUFFIXES))}.")
        for photo in found:
            photos.setdefault(photo.parent.resolve() / photo.name, photo)
    return list(photos.values()), problems


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - `Path.is_dir` raises where access is denied


def _photos_under(top: Path, out: Path, problems: list[str]) -> Iterator[Path]:
    """At any depth, in order of name. Hidden files are left out, and so are results, whose pictures are no photos."""

    def holds_inputs(folder: Path) -> bool:
        return not (folder.name.startswith(".") or folder.resolve() == out.resolve() or read_result(folder))

    def unreadable(error: OSError) -> None:
        problems.append(f"Cannot read {error.filename}: {error.strerror}.")

    for parent, folders, files in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if holds_inputs(Path(parent, name)))
        visible = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (file for file in visible if file.suffix.lower() in PHOTO_SUFFIXES)

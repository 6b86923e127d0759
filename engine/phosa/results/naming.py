"""Which folder each photo's result goes to: its stem, or else the first free one of stem-2, stem-3 and so on."""

import hashlib
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

from phosa.formats.photo import read_photo_file
from phosa.formats.project_packing import recorded_name
from phosa.formats.result_folder import photo_stem, read_result
from phosa.formats.writers.gallery import GALLERY
from phosa.model.errors import PhosaError

# Files beside the results, of a batch and of a dataset. No result's folder takes their names.
SUMMARY: Final = "summary.csv"
INDEX: Final = "index.csv"
COCO: Final = "annotations.json"


def _folded(name: str) -> str:
    """Names that fold alike are one folder on macOS and Windows. They are kept apart everywhere, so results travel."""
    return unicodedata.normalize("NFD", name).casefold()


def _sha256(photo: Path) -> str | None:
    try:
        return hashlib.sha256(read_photo_file(photo)).hexdigest()
    except PhosaError:  # reported when the photo's turn comes
        return None


def _candidates(stem: str, reserved: set[str]) -> Iterator[str]:
    yield stem
    yield from (name for number in itertools.count(2) if _folded(name := f"{stem}-{number}") not in reserved)


def assign_folders(photos: Sequence[Path], out: Path) -> dict[Path, Path]:
    """A different folder for each photo, and the same one as before for any that `out` has seen."""
    present = sorted(out.glob("*"))
    made = {folder: result.provenance for folder in present if (result := read_result(folder))}
    by_photo, occupants = defaultdict(list), defaultdict(list)
    for folder in present:
        occupants[_folded(folder.name)].append(folder)
    for folder, provenance in made.items():
        # A copy that the user has put by under another name is not this photo's folder.
        if re.fullmatch(rf"{re.escape(photo_stem(provenance.photo_name))}(-\d+)?", recorded_name(folder.name)):
            by_photo[provenance.photo_name, provenance.photo_sha256].append(folder)

    assigned: dict[Path, Path] = {}
    claimed = {GALLERY, SUMMARY, INDEX, COCO}

    def claim(photo: Path, folders: Iterator[Path]) -> None:
        if folder := next((each for each in folders if _folded(each.name) not in claimed), None):
            assigned[photo] = folder
            claimed.add(_folded(folder.name))

    def belongs_elsewhere(name: str, photo: Path) -> bool:
        others = (made[folder].photo_name for folder in occupants[_folded(name)] if folder in made)
        return any(other != recorded_name(photo.name) for other in others)

    known_names = {name for name, _ in by_photo}
    for photo in photos:
        if (name := recorded_name(photo.name)) in known_names:
            claim(photo, iter(by_photo[name, _sha256(photo) or ""]))
    stems = {_folded(photo_stem(photo.name)) for photo in photos}
    untried: dict[str, Iterator[str]] = {}  # kept, since a dataset may call thousands of photos image.jpg
    for photo in photos:
        if photo not in assigned:
            names = untried.setdefault(photo.name, _candidates(photo_stem(photo.name), stems))
            claim(photo, (out / name for name in names if not belongs_elsewhere(name, photo)))
    return {photo: assigned[photo] for photo in photos}

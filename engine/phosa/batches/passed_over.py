"""What the networks saw in the photos that a filter left out, so that no later run has to look again."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Final

import msgspec

from phosa.ecosystem.back_ends import recorded
from phosa.library.atomic import writing
from phosa.model.settings import Settings
from phosa.results.provenance import OUR_PACKAGE, versions

_FILE: Final = ".phosa-passed-over.jsonl"


class PassedOverLog:
    def __init__(self, out: Path, settings: Settings, other_out: Path | None = None) -> None:
        """It also knows what a batch into `other_out` passed over."""
        self._path, self._looker = out / _FILE, f"{versions()[OUR_PACKAGE]} {recorded(settings)}"
        self._seen: dict[str, frozenset[str]] = {}
        files = (folder / _FILE for folder in (other_out, out) if folder)
        for line in (line for file in files if file.is_file() for line in file.read_bytes().splitlines()):
            with suppress(ValueError):  # cut short by a kill
                key, self._seen[key] = msgspec.json.decode(line, type=tuple[str, frozenset[str]])

    def lacks(self, photo_sha256: str, categories: frozenset[str]) -> bool:
        return (seen := self._seen.get(self._key(photo_sha256))) is not None and not seen & categories

    def add(self, photo_sha256: str, seen: frozenset[str]) -> None:
        with writing(self._path), self._path.open("ab") as file:
            file.write(b"\n" + msgspec.json.encode((self._key(photo_sha256), sorted(seen))))

    def _key(self, photo_sha256: str) -> str:
        return hashlib.sha256(f"{self._looker} {photo_sha256}".encode()).hexdigest()[:32]

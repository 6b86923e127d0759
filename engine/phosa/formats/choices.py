"""The pairs of results that a person is to choose between, and the file of their choices."""

import errno
import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Final, NamedTuple, TypeAlias

import msgspec

from phosa.formats.result_folder import SCENE_JSON, Result, list_results
from phosa.library.atomic import writing
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import PERSON

CHOICES_FILE: Final = "choices.jsonl"

Key: TypeAlias = tuple[str, str]  # the hashes of two `scene.json`, so no choice outlives a new run or a correction


class Outcome(StrEnum):
    """Of the first run's result, against the other's."""

    BETTER = "better"
    EQUAL = "equal"
    WORSE = "worse"


@dataclass(frozen=True)
class Trial:
    photo: str
    against: Path  # the other run
    projects: tuple[Path, Path]  # the first run's, and the other's
    key: Key
    categories: frozenset[str]  # of the objects that overlap a person in the photo


class Choice(msgspec.Struct, frozen=True):
    photo: str
    scenes: Key
    outcome: Outcome
    first_on_left: bool


class Study(NamedTuple):
    trials: list[Trial]
    file: Path  # of the choices


class _Boxed(msgspec.Struct):
    category: str
    bbox: Box


class _SceneFile(msgspec.Struct):
    instances: list[_Boxed]


class _Entry(NamedTuple):
    result: Result
    digest: str
    categories: frozenset[str]


def trials_of(first: Path, others: Sequence[Path], categories: Collection[str] = ()) -> list[Trial]:
    """One for each photo that another run shares with the first, unless neither reconstructed anything in it."""
    ours, trials = _entries(first), []
    for other in others:
        theirs = _entries(other)
        if not (shared := [photo for photo in ours if photo in theirs]):
            raise PhosaError(f"{first} and {other} have no photo in common. Give two runs' --out folders.")
        trials += [
            Trial(name, other, (a.result.project, b.result.project), (a.digest, b.digest), a.categories | b.categories)
            for name, a, b in ((photo[0], ours[photo], theirs[photo]) for photo in shared)
            if a.result.instances or b.result.instances
        ]
    chosen = frozenset(categories)
    if unknown := chosen.difference(*(each.categories for each in trials)):
        raise PhosaError(f"No photo has a person beside a {min(unknown)!r}. Leave out that --category.")
    return list(_narrowed(trials, chosen)) if chosen else trials


def _narrowed(trials: Sequence[Trial], chosen: frozenset[str]) -> Iterator[Trial]:
    return (replace(each, categories=each.categories & chosen) for each in trials if each.categories & chosen)


def _entries(run: Path) -> dict[tuple[str, str], _Entry]:
    """By the photo's name and hash."""
    entries = {}
    for result in list_results(run):
        try:
            text = (result.folder / SCENE_JSON).read_bytes()
            instances = msgspec.json.decode(text, type=_SceneFile).instances
        except (OSError, ValueError) as error:
            raise PhosaError(f"Cannot read {result.folder / SCENE_JSON}. Reconstruct that photo again.") from error
        people = [each.bbox for each in instances if each.category == PERSON]
        near = {each.category for each in instances if any(each.bbox.iou(person) for person in people)}
        photo = result.provenance.photo_name, result.provenance.photo_sha256
        entries[photo] = _Entry(result, hashlib.sha256(text).hexdigest(), frozenset(near - {PERSON}))
    return entries


def read_choices(path: Path) -> dict[Key, Choice]:
    """In the order that they were first made. A later line replaces an earlier one."""
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise PhosaError(f"Cannot read {path}: {error.strerror}. Give --choices a file.") from error
    choices = {}
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                choice = msgspec.json.decode(line, type=Choice)
                choices[choice.scenes] = choice
        except (ValueError, RecursionError) as error:
            remedy = "Remove that line, or give --choices another file."
            raise PhosaError(f"Line {number} of {path} is not a choice. {remedy}") from error
    return choices


def add_choice(path: Path, choice: Choice) -> None:
    """It is on the disk when this returns."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab", buffering=0) as file:
            length, line = file.tell(), msgspec.json.encode(choice) + b"\n"
            if file.write(line) < len(line):  # half a line would make the whole file unreadable
                file.truncate(length)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.fsync(file.fileno())

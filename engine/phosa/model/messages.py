"""What the window and the engine's process say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.model.snapshot import Download, Notice, Snapshot


@dataclass(frozen=True)
class Run:
    """Drop any fit in hand and start this one. Every reply about it carries its revision."""

    revision: int
    photo: Photo
    settings: Settings
    annotations: tuple[Annotation, ...] | None = None


@dataclass(frozen=True)
class Stop:
    """Drop any fit in hand."""


@dataclass(frozen=True)
class Advance:
    """Take this many steps of the fit in hand and then wait: 0 pauses, and None runs to the end."""

    steps: int | None


@dataclass(frozen=True)
class Write:
    """Write what only the engine can draw."""

    what: Literal["result", "overlay"]
    project: Project
    path: Path


@dataclass(frozen=True)
class Ready:
    """The engine has warmed up."""


@dataclass(frozen=True)
class Stepped:
    revision: int
    snapshot: Snapshot


@dataclass(frozen=True)
class Finished:
    """The fit's last snapshot, with what a project records of its making."""

    revision: int
    snapshot: Snapshot
    versions: Mapping[str, str]
    annotations_sha256: str | None


@dataclass(frozen=True)
class Failed:
    revision: int
    reason: str


@dataclass(frozen=True)
class Written:
    path: Path
    failure: str | None = None


Request: TypeAlias = Run | Stop | Advance | Write
Reply: TypeAlias = Ready | Stepped | Finished | Failed | Written | Download | Notice

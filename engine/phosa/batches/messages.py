"""What a batch and its child processes say to each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from phosa.model.errors import PhosaError
from phosa.model.observation import Annotation, Observation
from phosa.model.settings import Settings
from phosa.model.snapshot import Download, Notice, Snapshot, Stage


@dataclass(frozen=True)
class Job:
    """All that one photo's fit needs, so that it can go to a machine that shares no disk with this one."""

    path: Path  # only names the photo
    content: bytes  # of its file
    settings: Settings
    annotations: tuple[Annotation, ...] | None
    observations: tuple[Observation, ...] | None  # from an earlier run, in place of the networks'
    categories: frozenset[str]  # if there are any, a photo that shows none of them is not fitted
    library_fingerprint: str
    models_folder: Path | None
    time_limit_s: float


class Begun:
    """The child has loaded what a request needs. The time limit runs from here."""


@dataclass(frozen=True)
class Step:
    """How far one photo's fit has come."""

    photo_name: str
    stage: Stage | None  # None while the engine starts
    progress: float = 0.0


@dataclass(frozen=True)
class Fitted:
    snapshot: Snapshot
    models_used: Mapping[str, str]


@dataclass(frozen=True)
class PassedOver:
    categories: frozenset[str]  # those that the photo does show


class CannotStartError(PhosaError):
    """It is no fault of the photo's, so every other would fail too."""


class BugError(Exception):
    """Holds the traceback of an exception in a child."""


Event: TypeAlias = Step | Download | Notice
Listener: TypeAlias = Callable[[Event], None]

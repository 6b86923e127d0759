"""How a running fit reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from phosa.model.scene import Scene


class Stage(StrEnum):
    """In the order that they run."""

    DETECT = "detect"
    SEGMENT = "segment"
    LANDMARKS = "landmarks"
    PEOPLE = "people"
    OBJECTS = "objects"
    ARRANGE = "arrange"
    DONE = "done"


@dataclass(frozen=True)
class Snapshot:
    """The state of a fit. A stage's first snapshot comes as it starts; the last of all is `Stage.DONE`."""

    stage: Stage
    progress: float  # through this stage, from 0 to 1
    scene: Scene
    losses: Mapping[str, float] = field(default_factory=dict)  # weighted, by term; empty if not solving
    seconds: Mapping[str, float] = field(default_factory=dict)  # spent so far, by stage


@dataclass(frozen=True)
class Download:
    """A model on its way to this machine."""

    name: str
    done_bytes: int
    total_bytes: int


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, though the work goes on."""

    text: str


Report: TypeAlias = Callable[[Download | Notice], None]

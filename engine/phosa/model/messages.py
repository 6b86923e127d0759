"""What the window and the engine's process say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from phosa.model.mask import Box
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.model.shape import Shape
from phosa.model.snapshot import Download, Notice, Snapshot


@dataclass(frozen=True)
class Run:
    """Drop any fit in hand and start this one. Every reply about it carries its revision."""

    revision: int
    photo: Photo
    settings: Settings
    annotations: tuple[Annotation, ...] | None = None
    scene: Scene | None = None  # to go on from, in place of the photo alone
    steps: int | None = None  # as in `Advance`


@dataclass(frozen=True)
class Stop:
    """Drop any fit in hand."""


@dataclass(frozen=True)
class Advance:
    """Take this many steps of the fit in hand and then wait: 0 pauses, and None runs to the end."""

    steps: int | None


@dataclass(frozen=True)
class Alternatives:
    """Answered with `list[list[Alternative]]`: each exemplar's poses, best first."""

    scene: Scene
    id: str


@dataclass(frozen=True)
class Outline:
    """Answered with the `Mask` of what is boxed or clicked, or None."""

    photo: Photo
    box: Box | None
    include_px: tuple[tuple[float, float], ...] = ()
    exclude_px: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Prepare:
    """Answered with None, once an `Outline` of the photo will be quick."""

    photo: Photo


@dataclass(frozen=True)
class Compose:
    """Answered with a `Scene` of the same masks and keypoints, each fitted alone."""

    photo: Photo
    scene: Scene
    settings: Settings


Question: TypeAlias = Alternatives | Outline | Prepare | Compose


@dataclass(frozen=True)
class Ask:
    """The fit goes on meanwhile."""

    ticket: int
    question: Question


@dataclass(frozen=True)
class Forget:
    """Drop every question asked so far."""


@dataclass(frozen=True)
class Write:
    """Export what only the engine can draw."""

    project: Project
    path: Path
    only: tuple[str, ...] | None = None  # instance ids
    whole_result: bool = False  # the folder that `phosa reconstruct` writes, in place of one file


@dataclass(frozen=True)
class Rewrite:
    """Finish a corrected project's fit, and replace all the files of its result. Nothing calls this off."""

    project: Project
    folder: Path
    versions: Mapping[str, str]  # of the result as it was, since an unfinished project records none


@dataclass(frozen=True)
class StopWriting:
    """Drop every export in hand."""


@dataclass(frozen=True)
class Make:
    """A shape from a user's mesh. No library is changed."""

    ticket: int
    mesh: Any  # a placed `RawMesh`, which belongs to a later layer
    category: str
    name: str
    labels: Mapping[str, np.ndarray]
    keep_holes: bool


@dataclass(frozen=True)
class StopMaking:
    """Drop every shape in hand."""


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
class Answered:
    ticket: int
    answer: object
    failure: str | None = None


@dataclass(frozen=True)
class Writing:
    path: Path
    share: float


@dataclass(frozen=True)
class Written:
    path: Path
    failure: str | None = None


@dataclass(frozen=True)
class Rewritten:
    folder: Path
    failure: str | None = None


@dataclass(frozen=True)
class Making:
    ticket: int
    share: float


@dataclass(frozen=True)
class Made:
    ticket: int
    shape: Shape | None
    failure: str | None = None


Request: TypeAlias = Run | Stop | Advance | Ask | Forget | Write | Rewrite | StopWriting | Make | StopMaking
Reply: TypeAlias = (
    Ready | Stepped | Finished | Failed | Answered | Writing | Written | Rewritten | Making | Made | Download | Notice
)

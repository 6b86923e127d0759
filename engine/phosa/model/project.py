"""A photo with its scene, and how that came about: what a `.phosa` file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.model.settings import Settings


@dataclass(frozen=True)
class Project:
    photo: Photo
    scene: Scene
    settings: Settings
    losses: Mapping[str, float] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)  # of the packages that made it
    annotations_sha256: str | None = None  # of the annotations that it was given, if any
    corrected: bool = False  # by a user, so no run may replace it
    # In a script alone: which corrections by hand it started from, or "" for none. It may replace no others.
    handwork: str | None = None

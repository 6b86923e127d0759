"""What was seen of one person or thing, before any 3D fit."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.model.mask import Box, Mask
from phosa.model.smpl import Estimate
from phosa.model.value import Value

PERSON: Final = "person"
_SEEN_ABOVE: Final = 0.5  # a landmark's confidence; an annotated but hidden one has just this
_KEYPOINT_MARGIN: Final = 0.15  # how far a body reaches past its keypoints, as a share of their extent
MAX_INSTANCES: Final = 200  # that a user may give for one photo


def _both_sides(*names: str) -> tuple[str, ...]:
    return tuple(f"{side}_{name}" for name in names for side in ("left", "right"))


COCO_KEYPOINTS: Final = (
    "nose",
    *_both_sides("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle"),
)
# "index" and "pinky" are those fingers' first knuckles.
LANDMARKS: Final = (*COCO_KEYPOINTS, *_both_sides("heel", "toe", "index", "pinky"))


def left_and_right(name: str) -> list[int]:
    """The indices in `LANDMARKS` of a pair, such as "hip"."""
    return [LANDMARKS.index(each) for each in _both_sides(name)]


@dataclass(frozen=True, eq=False)
class Landmarks(Value):
    """A person's `LANDMARKS`, in that order."""

    points_px: Float[np.ndarray, "landmarks 2"]
    confidence: Float[np.ndarray, "landmarks"]  # 1 plainly seen, 0 unknown
    # A network's guess in 3D, about the hips' middle: x right, y down, z along the line of sight to the person.
    points_m: Float[np.ndarray, "landmarks 3"] | None = None
    placed: frozenset[str] = frozenset()  # by the user, and so beyond doubt

    @property
    def seen(self) -> tuple[str, ...]:
        """Those that the photo shows. The rest are guessed."""
        return tuple(name for name, each in zip(LANDMARKS, self.confidence, strict=True) if each > _SEEN_ABOVE)

    @property
    def box(self) -> Box:
        """Of the body that has those which are known."""
        box = Box.around(self.points_px[self.confidence > 0])
        return box.grown(max(_KEYPOINT_MARGIN * box.longer_side, 1))


@dataclass(frozen=True, eq=False)
class Keypoints(Value):
    """Where an object's keypoints lie in the photo, hidden or not. They meet a `Wireframe`'s by name."""

    names: tuple[str, ...]
    points_px: Float[np.ndarray, "keypoints 2"]
    visibility: Float[np.ndarray, "keypoints"]  # the chance that the photo shows each
    spread_px: Float[np.ndarray, "keypoints"]  # the error to expect of each, along either axis
    placed: frozenset[str] = frozenset()  # by the user, and so beyond doubt

    @property
    def seen(self) -> tuple[str, ...]:
        return tuple(name for name, each in zip(self.names, self.visibility, strict=True) if each > _SEEN_ABOVE)


def new_id(category: str, taken: Collection[str]) -> str:
    plain = unicodedata.normalize("NFKD", category).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall(r"[a-z0-9]+", plain[:40])) or "object"
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)


@dataclass(frozen=True, eq=False)
class Observation(Value):
    id: str  # such as "tennis-racket-2": unique in its photo, and safe as a file name
    category: str  # COCO's name, where COCO has one
    mask: Mask
    score: float = 1.0
    crowd: bool = False  # one mask over many instances
    landmarks: Landmarks | None = None
    # From its annotation. The first fit takes them and holds them, as it would a user's.
    exemplar: str | None = None
    size_m: float | None = None
    keypoints: Keypoints | None = None  # an object's


@dataclass(frozen=True, eq=False)
class Annotation(Value):
    """What a user or the detector says of one instance. Perception works out whatever is missing."""

    category: str
    box: Box
    mask: Mask | None = None
    landmarks: Landmarks | None = None
    score: float = 1.0
    crowd: bool = False
    exemplar: str | None = None
    size_m: float | None = None  # an object's longest side, or a person's stature
    estimate: Estimate | None = None  # a person's body parameters. With these, the box may be empty.

"""What a user has said of a scene. Every later fit respects it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Holds:
    """What the fit may not change of one instance."""

    locked: bool = False  # anything at all
    place: bool = False  # its rotation, translation and scale
    size: bool = False
    exemplar: bool = False
    heading: bool = False  # the fit may refine its rotation, but not choose a quite different one
    joints: frozenset[str] = frozenset()  # their angles
    # By landmark: how much farther from the camera it is than the hips, for a body of the usual size.
    depths_m: Mapping[str, float] = field(default_factory=dict)
    stretch: bool = False  # an object's coefficients

    @property
    def fixes_size(self) -> bool:
        return self.locked or self.place or self.size


@dataclass(frozen=True)
class Pin:
    """Two points that touch, each in its shape's rest frame."""

    person: str  # instance id
    body_point_m: Point
    object: str  # instance id
    object_point_m: Point


class Refusal(NamedTuple):
    """A contact that the fit must not assume."""

    person: str
    body_part: str
    object: str

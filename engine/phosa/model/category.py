"""What is known of a kind of object. No category's name appears in the fitting logic."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Final, Literal, Self

WHOLE_SURFACE: Final = "surface"  # the part that every shape has
ANY_WAY: Final = "using"  # the way of use of a pair that names none; it counts in each of the category's others


@dataclass(frozen=True)
class PartPair:
    """An object's part, and the body's part that meets it when the object is in use."""

    part: str
    body_part: str
    worth: float = 1.0  # how much seeing the two together says that they meet: more for a saddle than for a handlebar
    # The axis that the object and its user then share, within about `spread_deg`: left for a seat, which faces its
    # sitter's way; up for a deck, under its rider's feet or against the side of the hand that carries it; and grip for
    # a handle, whose forward crosses the palm.
    aligns: Literal["left", "up", "grip"] | None = None
    spread_deg: float = 30.0
    astride: bool = False  # whoever meets this part has their hips in the object's middle plane, and a leg on each side
    only_with: str | None = None  # another body part, which must meet the object too
    # Such as "riding" or "pushing". Each person uses an object in one way, and meets it with that way's pairs alone.
    way: str = ANY_WAY

    @property
    def seats(self) -> bool:
        """Whether the user sits here, facing the object's way."""
        return self.body_part == "seat" and self.aligns == "left"

    @property
    def bears(self) -> bool:
        """Whether the user's weight rests here."""
        return self.body_part.endswith(("foot", "seat"))

    @property
    def flanks(self) -> bool:
        """Whether this hand holds the object on edge, with its top against the user's side."""
        return self.body_part.endswith("palm") and self.aligns == "up"

    @property
    def aligned_axis(self) -> int:
        """The object's."""
        return ("left", "up", "grip").index(self.aligns or "left")


@dataclass(frozen=True)
class Reach:
    """When the paper counts a person and an object, or their parts, as interacting (its Table 3)."""

    coarse: float = 0.0  # how much the instances' boxes grow, as a share of their size, before they must overlap
    fine: float = 0.0  # likewise for the parts' boxes
    depth_m: float = 5.0  # the largest difference in depth


@dataclass(frozen=True)
class Category:
    name: str
    length_m: float  # the usual longest side
    spread: float  # standard deviation of the logarithm of an instance's size
    upright: bool = False  # is used with its +Y up
    grounded: bool = False  # stands on the same ground as its users
    pairs: tuple[PartPair, ...] = ()
    reach: Reach = Reach()
    # Each exemplar is stored at the true size of its own kind, a scooter smaller than a cruiser. The fit expects it at
    # this many times that.
    scale: float = 1.0
    # In sRGB, for the parts whose colour the user has chosen. The fit ignores them.
    part_colours: Mapping[str, tuple[int, int, int]] = field(default_factory=dict, hash=False)

    @classmethod
    def usual(cls, name: str, length_m: float) -> Self:
        """For a kind of thing of which only its length is known."""
        return cls(name, length_m, spread=0.15, reach=Reach(coarse=0.3, fine=1.0))

    @property
    def ways(self) -> dict[str, tuple[PartPair, ...]]:
        """The pairs of each way of use. Two parts may be paired in several."""
        return {pair.way: tuple(each for each in self.pairs if each.way == pair.way) for pair in self.pairs}

    def resized(self, length_m: float) -> Self:
        return replace(self, length_m=length_m, scale=self.scale * length_m / self.length_m)

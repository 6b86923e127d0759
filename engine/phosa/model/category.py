"""What is known of a kind of object. No category's name appears in the fitting logic."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PartPair:
    """An object's part, and the body's part that meets it when the object is in use."""

    part: str
    body_part: str
    facing_spread_deg: float | None = None  # if set, whoever meets this part faces the object's way, within about this


@dataclass(frozen=True)
class Reach:
    """When the paper counts a person and an object, or their parts, as interacting (its Table 3)."""

    coarse: float = 0.0  # how much the instances' boxes grow, as a share of their size, before they must overlap
    fine: float = 0.0  # likewise for the parts' boxes
    depth_m: float = 5.0  # the largest difference in depth


@dataclass(frozen=True)
class Category:
    name: str
    length_m: float  # the usual longest side; each exemplar is stored at the true size of its own kind
    spread: float  # standard deviation of the logarithm of an instance's size
    upright: bool = False  # is used with its +Y up
    grounded: bool = False  # stands on the same ground as its users
    pairs: tuple[PartPair, ...] = ()
    reach: Reach = Reach()

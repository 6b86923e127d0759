"""Everything that a term may look at."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Final, NamedTuple, Self

import numpy as np
from jaxtyping import Float

from phosa.kernels.probes import Hits
from phosa.losses.evidence import Evidence
from phosa.losses.posed import Posed
from phosa.model.category import Category, PartPair
from phosa.model.corrections import Pin, Refusal
from phosa.model.recipe import Recipe

# Photos are held level from side to side, and tend to look a little down.
_USUAL_PITCH_RAD: Final = np.radians(6.0)
USUAL_UP: Final = np.array([0.0, -np.cos(_USUAL_PITCH_RAD), -np.sin(_USUAL_PITCH_RAD)])


class Freedom(IntEnum):
    """What the solver may change of an instance. Each includes those before it."""

    SIZE = 1  # along the camera's rays, so its picture stays as it is
    PLACE = 2
    POSE = 3
    BUILD = 4


class Link(NamedTuple):
    """A person's part that is taken to meet an object's."""

    person: str
    object: str
    pair: PartPair
    pin: Pin | None = None  # if the user said so


@dataclass(frozen=True)
class Layout:
    evidence: Evidence
    categories: Mapping[str, Category]
    recipe: Recipe
    posed: Mapping[str, Posed] = field(default_factory=dict)
    freedom: Mapping[str, Freedom] = field(default_factory=dict)  # the rest stay where they are
    links: tuple[Link, ...] = ()
    refusals: frozenset[Refusal] = frozenset()
    up: Float[np.ndarray, "3"] = field(default_factory=USUAL_UP.copy)  # against gravity, in the camera's frame

    camera_height_m: float | None = None  # above the ground, once that is known
    ground_moves: bool = False  # whether the solver may change those two
    focus: str | None = None  # if an instance's id, only the overlaps that it has a part in count
    # The renderer of the silhouette and depth terms: where the camera's ray through each pixel first meets a proxy.
    seen_at: Callable[[Posed, Float[np.ndarray, "n 2"]], Hits] = Posed.seen_at

    @property
    def object_freedom(self) -> Freedom:
        """Objects stretch and hinge only while a term holds them near their usual form."""
        return Freedom.BUILD if "flexing" in self.recipe.weights else Freedom.PLACE

    def with_posed(self, changed: Iterable[Posed]) -> Self:
        return replace(self, posed={**self.posed, **{each.id: each for each in changed}})

    def unlinked(self, object_id: str) -> Self:
        """Without the links to an object that the fit assumed."""
        return replace(self, links=tuple(link for link in self.links if link.pin or link.object != object_id))

    def things(self) -> list[Posed]:
        return [posed for posed in self.posed.values() if not posed.instance.is_person]

    def free_links(self) -> Iterator[Link]:
        return (link for link in self.links if link.person in self.freedom or link.object in self.freedom)

    def category(self, posed: Posed) -> Category:
        return self.categories[posed.instance.category]

    def free(self, at_least: Freedom = Freedom.SIZE) -> Iterator[Posed]:
        return (self.posed[name] for name, freedom in self.freedom.items() if freedom >= at_least)

    def overlapping(self) -> Iterator[tuple[Posed, Posed]]:
        """Both orders of each pair that overlaps in the photo and of which at least one may move."""
        for first in self.free():
            left, top, width, height = first.box
            for second in self.posed.values():
                x, y, across, down = second.box
                meet = x < left + width and left < x + across and y < top + height and top < y + down
                if meet and second is not first and self.focus in (None, first.id, second.id):
                    yield first, second
                    if second.id not in self.freedom:
                        yield second, first

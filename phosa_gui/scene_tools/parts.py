"""Part colours: a body's part and the objects' parts that it meets share one (the paper's Figure 5)."""

from collections.abc import Mapping
from itertools import cycle
from typing import Final, NamedTuple

from phosa.model.appearance import Colour
from phosa.model.category import Category
from phosa.model.scene import Scene

_PALETTE: Final = ((40, 130, 245), (235, 60, 70), (250, 170, 20), (30, 185, 105), (190, 90, 230), (20, 195, 215))

PartColours = tuple[tuple[str, Colour], ...]  # a later part is painted over an earlier one


class Pairing(NamedTuple):
    by_id: Mapping[str, PartColours]
    legend: tuple[tuple[str, Colour], ...]


def pairing(scene: Scene, categories: Mapping[str, Category]) -> Pairing:
    """A part that several body parts may meet takes the colour of the one that does."""
    kinds = sorted({_kind(pair.body_part) for category in categories.values() for pair in category.pairs})
    palette = dict(zip(kinds, cycle(_PALETTE)))
    by_id, met = {}, dict[str, dict[str, None]]()
    for thing in (each for each in scene.instances if not each.is_person):
        pairs = categories[thing.category].pairs if thing.category in categories else ()
        kind_of = {pair.part: _kind(pair.body_part) for pair in reversed(pairs) if pair.part in thing.shape.parts}
        kind_of |= {
            each.part: _kind(each.body_part)
            for each in scene.contacts
            if each.object == thing.id and any((each.part, each.body_part) == (p.part, p.body_part) for p in pairs)
        }
        by_id[thing.id] = tuple((part, palette[kind]) for part, kind in kind_of.items())
        for part, kind in kind_of.items():
            met.setdefault(kind, {})[part] = None
    for person in (each for each in scene.instances if each.is_person):
        by_id[person.id] = tuple((part, palette[_kind(part)]) for part in person.shape.parts if _kind(part) in met)
    return Pairing(by_id, tuple((f"{kind} on {', '.join(met[kind])}", palette[kind]) for kind in sorted(met)))


def _kind(body_part: str) -> str:
    return body_part.removeprefix("left_").removeprefix("right_")

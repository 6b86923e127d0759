"""One category with its exemplars, as a frozen value, and the changes that the Library makes to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Final, Self

from phosa.library.names import check_name
from phosa.model.appearance import Colour
from phosa.model.category import ANY_WAY, WHOLE_SURFACE, Category, PartPair
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.shape import Shape
from phosa_gui.wording import spoken

FIRST_PART: Final = "grip"  # so that a new mesh can be painted at once
_BODY_PARTS: Final = ("left_palm", "right_palm", "left_foot", "right_foot", "seat", "back")  # which the fit names
_COLOURS: Final = (
    *((240, 117, 43), (47, 155, 224), (67, 185, 95), (213, 83, 180)),
    *((227, 189, 37), (138, 107, 232), (37, 184, 176), (224, 74, 85)),
)


@dataclass(frozen=True)
class Entry:
    category: Category
    shapes: tuple[Shape, ...]

    @property
    def name(self) -> str:
        return self.category.name

    @property
    def colours(self) -> dict[str, Colour]:
        """Of every part. One that is neither painted nor paired yet is known only by its colour."""
        colours = dict(self.category.part_colours)
        named = (*(pair.part for pair in self.category.pairs), *(part for shape in self.shapes for part in shape.parts))
        for part in named or (() if colours else (FIRST_PART,)):
            colours.setdefault(part, _least_used(colours))
        return colours

    def shape(self, name: str) -> Shape | None:
        return next((each for each in self.shapes if each.name == name), None)

    def body_parts(self, part: str, way: str | None = None) -> list[str]:
        """Those that it meets in one way of use, or in any."""
        pairs = (pair for pair in self.category.pairs if pair.part == part and way in (None, pair.way))
        return list(dict.fromkeys(pair.body_part for pair in pairs))

    def with_shape(self, shape: Shape) -> Self:
        """In place of the one with its name, if there is one."""
        if not all(map(len, shape.parts.values())):
            shape = replace(shape, parts={part: vertices for part, vertices in shape.parts.items() if len(vertices)})
        shapes = {each.name: each for each in (*self.shapes, shape)}
        return self._keeping_parts(replace(self, shapes=tuple(shapes.values())))

    def with_part(self, part: str, colour: Colour | None = None) -> Self:
        return self._coloured({**self.colours, part: colour or _least_used(self.colours)})

    def with_pair(self, part: str, body_part: str, on: bool, way: str = ANY_WAY) -> Self:
        pairs = [
            each for each in self.category.pairs if (each.way, each.part, each.body_part) != (way, part, body_part)
        ]
        # What is known of a part, such as that a seat faces its sitter's way, holds for its other side too.
        kin = (each for each in pairs if (each.way, each.part) == (way, part))
        twins = (each for each in kin if _sideless(each.body_part) == _sideless(body_part))
        pair = replace(next(twins, PartPair(part, body_part, way=way)), body_part=body_part)
        return self._paired((*pairs, *(pair,) * on))

    def with_way_renamed(self, way: str, name: str | None) -> Self:
        """None removes it, with its pairs."""
        named = ((pair, name if pair.way == way else pair.way) for pair in self.category.pairs)
        return self._paired(tuple(replace(pair, way=new) for pair, new in named if new))

    def with_part_renamed(self, part: str, name: str | None) -> Self:
        """In every exemplar and pair. None deletes it."""
        if self.name == PERSON and part in _BODY_PARTS:
            raise PhosaError(f"The fit knows the body's {spoken(part)} by that name. It can only be repainted.")
        if part == WHOLE_SURFACE:
            raise PhosaError(f"“{WHOLE_SURFACE}” is the whole of a mesh. Clear its pairs to do without it.")
        names = {each: name if each == part else each for each in self.colours}
        shapes = tuple(
            replace(shape, parts={new: shape.parts[old] for old, new in names.items() if new and old in shape.parts})
            if part in shape.parts
            else shape
            for shape in self.shapes
        )
        pairs = tuple(replace(pair, part=new) for pair in self.category.pairs if (new := names[pair.part]))
        colours = {new: self.colours[old] for old, new in names.items() if new}
        return replace(self, category=replace(self.category, pairs=pairs), shapes=shapes)._coloured(colours)

    def free_part_name(self, typed: str) -> str:
        name = check_name(typed)
        if name == WHOLE_SURFACE:
            raise PhosaError(f"“{WHOLE_SURFACE}” means the whole of a mesh. Choose another name for a part.")
        if name in map(spoken, self.colours):
            raise PhosaError(f"There is a part named “{name}” already. Choose another name.")
        return name

    def _paired(self, pairs: tuple[PartPair, ...]) -> Self:
        return self._keeping_parts(replace(self, category=replace(self.category, pairs=pairs)))

    def _keeping_parts(self, changed: Self) -> Self:
        """Erasing or unpairing a part neither drops it from the list nor moves it."""
        before, after = list(self.colours.items()), list(changed.colours.items())
        return changed if before == after[: len(before)] or not self.shapes else changed._coloured(self.colours)

    def _coloured(self, colours: Mapping[str, Colour]) -> Self:
        return replace(self, category=replace(self.category, part_colours=colours))


def with_body_part_renamed(category: Category, body_part: str, name: str | None) -> Category:
    """None drops its pairs."""
    pairs = (replace(pair, only_with=name) if pair.only_with == body_part else pair for pair in category.pairs)
    renamed = ((pair, name if pair.body_part == body_part else pair.body_part) for pair in pairs)
    return replace(category, pairs=tuple(replace(pair, body_part=new) for pair, new in renamed if new))


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, or else the name with the first free number."""
    taken = {spoken(each) for each in taken}
    numbered = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(each for each in numbered if spoken(each) not in taken)


def _least_used(colours: Mapping[str, Colour]) -> Colour:
    return min(_COLOURS, key=list(colours.values()).count)


def _sideless(body_part: str) -> str:
    return spoken(body_part).removeprefix("left ").removeprefix("right ")

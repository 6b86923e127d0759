"""`phosa library add`. Whatever can be refused is refused before the slow part, and the library changes last."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from phosa.cli.console import note, say
from phosa.cli.progress import fraction_bar
from phosa.formats.labels import read_labels
from phosa.formats.mesh_file import Axis, Placement, RawMesh, guess_placement, placed, read_mesh
from phosa.library.checks import LENGTH_RANGE_M
from phosa.library.library import Library
from phosa.library.names import MAX_NAME_LENGTH, check_name, folded
from phosa.model.category import WHOLE_SURFACE, Category, PartPair
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.shape import Shape

# Times the category's length: less than an inch's 39. Such an exemplar would fit any mask of its kind, from far away.
_MOST_UNUSUAL: Final = 20


@dataclass(frozen=True)
class Addition:
    mesh_file: Path
    category: str
    length_m: float
    labels_file: Path | None
    pairs: Sequence[str]
    name: str | None
    up: Axis | None
    forward: Axis | None
    keep_holes: bool
    replace: bool

    def add_to(self, library: Library) -> None:
        category = self._category(library)
        name = self._name(library, category.name)
        with fraction_bar(f"Preparing {self.mesh_file.name}") as show:
            raw = read_mesh(self.mesh_file)
            labels = read_labels(self.labels_file, len(raw.vertices)) if self.labels_file else {}
            category = self._paired(library, category, labels)
            placement = self._placement(raw, category)
            from phosa.shapes.importing import make_shape  # loads Numba

            shape = make_shape(placed(raw, placement), category.name, name, labels, self.keep_holes, show)
        library.save_category(category, [shape])
        sides = " x ".join(f"{side_m:.3g}" for side_m in category.scale * np.ptp(shape.display.vertices_m, axis=0))
        say(f"Added {name} to {category.name}: {sides} m (wide, high, long).")
        say(f"The file's {placement.up} is taken as up, and {placement.forward} as forward.")
        if raw.missing:
            note(f"Its colours are incomplete, since these could not be read: {', '.join(raw.missing)}.")
        _say_what_touches(category, shape)

    def _category(self, library: Library) -> Category:
        low_m, high_m = LENGTH_RANGE_M
        if not low_m <= self.length_m <= high_m:
            raise PhosaError(f"--length is in metres, from {low_m:g} to {high_m:g}, so it cannot be {self.length_m:g}.")
        if (name := check_name(self.category)) == PERSON:
            raise PhosaError("People are fitted with the built-in body. Choose another --category.")
        category = library.category(name) if library.has(name) else Category.usual(name, self.length_m)
        if not 1 / _MOST_UNUSUAL < self.length_m / category.length_m < _MOST_UNUSUAL:
            raise PhosaError(
                f"--length is in metres, and the library's {name} is {category.length_m:g} m, not {self.length_m:g}. "
                "Correct whichever is wrong, or choose another --category."
            )
        return category

    def _name(self, library: Library, category: str) -> str:
        name = check_name(self.mesh_file.stem[:MAX_NAME_LENGTH] if self.name is None else self.name)
        name = next((each.name for each in library.exemplars(category) if folded(each.name) == name), name)
        if library.has(category, name) and not self.replace:
            raise PhosaError(f"{category!r} already has an exemplar {name!r}. Give another --name, or add --replace.")
        return name

    def _placement(self, raw: RawMesh, category: Category) -> Placement:
        guess = guess_placement(raw)
        up, forward = self.up or guess.up, self.forward or guess.forward
        if up[1] == forward[1] and not self.forward:  # what was given overrules a guess along the same axis
            forward = "-y" if up[1] == "z" else "+z"
        if up[1] == forward[1] and not self.up:
            up = "+z" if forward[1] == "y" else "+y"
        if up[1] == forward[1]:
            raise PhosaError(f"--up {up} and --forward {forward} lie along one axis. Change one of them.")
        # The fit expects a resized category's exemplars at `scale` times their stored size.
        return Placement(up, forward, self.length_m / category.scale)

    def _paired(self, library: Library, category: Category, labelled: Collection[str]) -> Category:
        parts = {WHOLE_SURFACE, *labelled}.union(*(shape.parts for shape in library.exemplars(category.name)))
        wanted = [_parsed_pair(text, parts, library.body.parts) for text in self.pairs]
        if not (wanted or category.pairs):
            wanted = [(part, body_part) for part in labelled for body_part in _usually_met_by(library, part)]
        known = {(pair.part, pair.body_part) for pair in category.pairs}
        new = (PartPair(*pair) for pair in dict.fromkeys(wanted) if pair not in known)
        return replace(category, pairs=(*category.pairs, *new))


def _parsed_pair(text: str, parts: Collection[str], body_parts: Collection[str]) -> tuple[str, str]:
    part, _, body_part = text.rpartition(":")
    if not part:
        raise PhosaError(f"--pair {text} is not PART:BODY_PART, such as handle:right_palm.")
    for name, known, whose in (part, parts, "mesh"), (body_part, body_parts, "body"):
        if name not in known:
            raise PhosaError(f"--pair {text}: the {whose} has no part {name!r}. It has {', '.join(sorted(known))}.")
    return part, body_part


def _usually_met_by(library: Library, part: str) -> list[str]:
    """The body parts that a part of this name meets in every category that pairs it."""
    each = [{pair.body_part for pair in known.pairs if pair.part == part} for known in library.categories.values()]
    pairing = [body_parts for body_parts in each if body_parts]
    return sorted(set.intersection(*pairing)) if pairing else []


def _say_what_touches(category: Category, shape: Shape) -> None:
    met = {part: [pair.body_part for pair in category.pairs if pair.part == part] for part in shape.parts}
    for part, body_parts in met.items():
        if body_parts:
            say(f"Its {part} meets {', '.join(body_parts)}.")
        else:
            again = f"run this again with --replace --pair {shlex.quote(f'{part}:right_palm')}"
            note(f"Its {part} meets nothing yet. Pair it in the studio, or {again} or another body part.")
    if not met:
        say("It has no labels, so it touches with its whole surface. Paint its parts in the studio for a better fit.")

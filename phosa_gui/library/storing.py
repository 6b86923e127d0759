"""An undo step of the Library on disk. None of this runs on the GUI thread."""

from typing import NamedTuple

from phosa.library.comparing import same_shape
from phosa.library.library import Library
from phosa.library.records import encode_category
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.shape import Shape
from phosa_gui.library.entry import Entry


class State(NamedTuple):
    """One side of an undo step."""

    name: str
    entry: Entry | None  # None where there is no such category
    exemplar: str = ""  # to show
    others: tuple[Category, ...] = ()  # that changed with it


class OvertakenError(PhosaError):
    """Writing would undo another program's change."""


def read_entry(library: Library, name: str) -> Entry | None:
    category = library.categories.get(name)
    return Entry(category, library.exemplars(name)) if category else None


def changed_shapes(start: State, end: State) -> tuple[Shape, ...]:
    before = start.entry.shapes if start.entry else ()
    return tuple(each for each in end.entry.shapes if each not in before) if end.entry else ()


def write_step(library: Library, start: State, end: State) -> None:
    if not _is_between(library, start, end):
        raise OvertakenError(f"Another program has changed “{end.name}”. It is shown as it is now, so try that again.")
    if end.entry is None:
        library.remove(end.name)
        return
    library.save_category(end.entry.category, changed_shapes(start, end))
    for shape in start.entry.shapes if start.entry else ():
        if end.entry.shape(shape.name) is None:
            library.remove(end.name, shape.name)
    for category in end.others:
        library.save_category(category)


def _is_between(library: Library, start: State, end: State) -> bool:
    """Whether each file is as one of them has it. A write that failed may have got part of the way."""
    if (found := read_entry(library, end.name)) is None:
        return start.entry is None or end.entry is None
    entries = [each.entry for each in (start, end) if each.entry]
    known = {encode_category(each) for each in (*(entry.category for entry in entries), *start.others, *end.others)}
    others = (library.categories.get(each.name) for each in end.others)
    return all(each and encode_category(each) in known for each in (found.category, *others)) and all(
        any(same_shape(shape, own) for entry in entries if (own := entry.shape(shape.name))) for shape in found.shapes
    )

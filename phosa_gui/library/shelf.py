"""What is open in the Library. Each change is one undo step, is saved as it is made, and then reaches the scene."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Final, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from phosa.library.library import Library
from phosa.library.names import folded
from phosa.model.category import Category
from phosa.model.edits import UseLibrary
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.shape import Shape
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.library.entry import Entry, spoken, with_body_part_renamed

_MOST_UNDOS: Final = 200


class State(NamedTuple):
    """One side of an undo step."""

    name: str
    entry: Entry | None  # None where there is no such category
    exemplar: str = ""  # to show
    others: tuple[Category, ...] = ()  # that changed with it


class _Step(QUndoCommand):
    def __init__(self, label: str, before: State, after: State, go: Callable[[State, State, bool], None], saved: bool):
        super().__init__(label)
        self._before, self._after, self._go, self._saved = before, after, go, saved

    def undo(self) -> None:
        self._go(self._after, self._before, False)

    def redo(self) -> None:
        saved, self._saved = self._saved, False
        self._go(self._before, self._after, saved)


class Shelf(QObject):
    changed = Signal()
    listed = Signal()  # categories may have come, gone or been changed on disk
    reported = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.library = document.library
        self.history = QUndoStack(self, undoLimit=_MOST_UNDOS)
        self.entry: Entry | None = None
        self.body_parts: tuple[str, ...] = ()
        self._exemplar = ""
        # Reads queue behind writes, so they never find the folder out of date.
        self.files = Background(self)
        self.files.failed.connect(self.failed)
        self._turn = 0  # a read that was asked for on an earlier one is stale

    @property
    def shape(self) -> Shape | None:
        return (self.entry.shape(self._exemplar) or next(iter(self.entry.shapes), None)) if self.entry else None

    def close(self) -> None:
        self.history.blockSignals(True)  # it reports being emptied as it is destroyed
        self.files.close(finish=True)

    def open(self, category: str | None = None, exemplar: str = "") -> None:
        """Any object's, if the library has no such category."""

        def read() -> tuple[Entry | None, tuple[str, ...]]:
            names = self.library.categories
            name = category if category and category in names else min(names, key=lambda each: (each == PERSON, each))
            return _read(self.library, name), tuple(self.library.body.parts)

        def show(found: tuple[Entry | None, tuple[str, ...]]) -> None:
            if turn == self._turn:
                (self.entry, self.body_parts), self._exemplar = found, exemplar
                self.listed.emit()
                self.changed.emit()

        turn = self._turn = self._turn + 1
        self.files.run(read, show)

    def reopen(self) -> None:
        """Another program may have changed the library."""
        self.open(self.entry.name if self.entry else None, self._exemplar)
        self.files.run(self.library.problems, lambda found: self.failed.emit(found[0]) if found else None)

    def choose(self, exemplar: str) -> None:
        self._exemplar = exemplar
        self.changed.emit()

    def change(self, label: str, entry: Entry | None) -> None:
        """Of the open category. None removes it."""
        if self.entry and entry != self.entry:
            before = State(self.entry.name, self.entry, self._exemplar)
            self.history.push(_Step(label, before, before._replace(entry=entry), self._go, saved=False))

    def change_categories(self, label: str, categories: Sequence[Category]) -> None:
        """The settings of several, as one step. It shows the first."""

        def read() -> tuple[Entry | None, tuple[Category, ...]]:
            return _read(self.library, first.name), tuple(self.library.category(each.name) for each in others)

        def record(found: tuple[Entry | None, tuple[Category, ...]]) -> None:
            if entry := found[0]:
                before = State(first.name, entry, others=found[1])
                after = State(first.name, replace(entry, category=first), others=tuple(others))
                self.history.push(_Step(label, before, after, self._go, saved=False))

        if categories:
            first, *others = categories
            self.files.run(read, record)

    def rename_part(self, part: str, typed: str | None) -> str | None:
        """Returns the name that it then has. None deletes it."""
        assert self.entry is not None
        try:
            name = None if typed is None else self.entry.free_part_name(typed)
            entry = self.entry.with_part_renamed(part, name)
        except PhosaError as error:
            self.failed.emit(str(error))
            return part
        known = self.library.categories.values() if entry.name == PERSON else ()
        others = {each: new for each in known if (new := with_body_part_renamed(each, part, name)) != each}
        before = State(entry.name, self.entry, self._exemplar, tuple(others))
        after = State(entry.name, entry, self._exemplar, tuple(others.values()))
        self.history.push(_Step(f"{'Rename' if name else 'Delete'} {spoken(part)}", before, after, self._go, False))
        return name

    def add(self, shape: Shape, then: Callable[[], object]) -> None:
        """A category that only the scene knows comes along."""

        def write() -> str:
            if scene and shape.category in scene.categories and not self.library.has(shape.category):
                self.library.save_category(scene.categories[shape.category], [shape])
            else:
                self.library.save(shape)
            return name

        scene, name = self._document.scene, folded(shape.category)
        self.rewrite(f"Add {spoken(shape.name)}", [name], write, shape.name, then)

    def reset(self, exemplar: str | None = None) -> None:
        self._take_back("Reset", self.library.reset, exemplar)

    def remove(self, exemplar: str) -> None:
        """Read back, since a built-in of its name may take its place."""
        self._take_back("Remove", self.library.remove, exemplar)

    def _take_back(self, verb: str, change: Callable[[str, str | None], None], exemplar: str | None) -> None:
        def write() -> str:
            change(name, exemplar)
            return name

        assert self.entry is not None
        name = self.entry.name
        self.rewrite(f"{verb} {spoken(exemplar or name)}", [name], write, self._exemplar)

    def rewrite(
        self,
        label: str,
        among: Iterable[str],
        write: Callable[[], str | None],
        exemplar: str = "",
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """A change that the library makes itself, which is read back to make the undo step.

        `write` returns the category that it changed, if any: one of `among`, or a new one.
        """

        def work() -> tuple[State, State] | None:
            before = {name: _read(self.library, name) for name in among}
            if (name := write()) is None:
                return None
            return State(name, before.get(name), exemplar), State(name, _read(self.library, name), exemplar)

        def record(states: tuple[State, State] | None) -> None:
            if states:
                self.history.push(_Step(label, *states, self._go, saved=True))
                then()

        self.files.run(work, record)

    def _go(self, start: State, end: State, saved: bool) -> None:
        self._turn += 1
        if saved:
            self._on_saved(start, end)
        else:
            self.files.run(partial(_write, self.library, start, end), partial(self._on_written, start, end))
        self.entry, self._exemplar = end.entry, end.exemplar
        if end.entry is None:
            self.open()
        elif end.name == PERSON:
            self.body_parts = tuple(end.entry.colours)
        self.changed.emit()

    def _on_written(self, start: State, end: State, failure: str | None) -> None:
        if failure:  # what is on show, and every step behind it, would no longer be what the library holds
            self.history.clear()
            self.open(end.name, end.exemplar)
            self.reported.emit("")
            self.failed.emit(failure)
        else:
            self._on_saved(start, end)

    def _on_saved(self, start: State, end: State) -> None:
        """Only now, since the engine reads the other exemplars from the folder."""
        self.listed.emit()
        self._document.library_changed.emit()
        self.reported.emit("Saved in your library")
        edits = [UseLibrary(each) for each in end.others]
        shapes = _changed_shapes(start, end)
        if end.entry and (shapes or not start.entry or _for_the_fit(start.entry) != _for_the_fit(end.entry)):
            edits.append(UseLibrary(end.entry.category, shapes))
        if (scene := self._document.scene) and self._document.editable:
            in_scene = {*scene.categories, *(each.category for each in scene.observations)}
            if edits := [each for each in edits if each.category.name in in_scene]:
                self._document.edit(*edits, label=f"Take {end.name} from the library", gesture=(self, end.name))


def _read(library: Library, name: str) -> Entry | None:
    if name not in library.categories:
        return None
    return Entry(library.categories[name], library.exemplars(name))


def _for_the_fit(entry: Entry) -> Category:
    return replace(entry.category, part_colours={})


def _changed_shapes(start: State, end: State) -> tuple[Shape, ...]:
    before = start.entry.shapes if start.entry else ()
    return tuple(each for each in end.entry.shapes if each not in before) if end.entry else ()


def _write(library: Library, start: State, end: State) -> str | None:
    """Returns why it failed, if it did."""
    try:
        if end.entry is None:
            library.remove(end.name)
            return None
        library.save_category(end.entry.category, _changed_shapes(start, end))
        for shape in start.entry.shapes if start.entry else ():
            if end.entry.shape(shape.name) is None:
                library.remove(end.name, shape.name)
        for category in end.others:
            library.save_category(category)
    except PhosaError as error:
        return str(error)
    return None

"""What is open in the Library. Each change is one undo step, is saved as it is made, and then reaches the scene."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Final

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from phosa.library.names import folded
from phosa.model.category import Category
from phosa.model.edits import UseLibrary
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.shape import Shape
from phosa_gui.background import Background, Result
from phosa_gui.document import Document
from phosa_gui.library.entry import Entry, with_body_part_renamed
from phosa_gui.library.storing import OvertakenError, State, changed_shapes, read_entry, write_step
from phosa_gui.wording import spoken

_MOST_UNDOS: Final = 200


class _Step(QUndoCommand):
    def __init__(
        self, label: str, before: State, after: State, go: Callable[["_Step", bool], None], saved: bool = False
    ) -> None:
        super().__init__(label)
        self.before, self.after, self._go = before, after, go
        self.saved = saved  # already, as it is pushed

    def undo(self) -> None:
        self._go(self, False)

    def redo(self) -> None:
        self._go(self, True)
        self.saved = False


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
        self._followed: tuple[str, str] | None = None  # the category and exemplar that the scene last led to
        # Reads queue behind writes, so they never find the folder out of date.
        self.files = Background(self)
        self.files.failed.connect(self.failed)
        self._turn = 0  # a read that was asked for on an earlier one is stale
        self._broken = threading.Event()  # by a write that failed, so that those behind it are not made
        self._going_back = False
        self.pending = 0  # steps that are still being read or written, and that any other must wait for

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
            return read_entry(self.library, name), tuple(self.library.body.parts)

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

    def follow_scene(self) -> None:
        """To the selected object, if it is a new choice. On a first visit the photo's largest will do."""
        scene, selection = self._document.scene, self._document.selection
        things = [each for each in (scene.instances if scene else ()) if not each.is_person]
        wanted = [each for each in things if each.id == selection] or ([] if self.entry else things)
        thing = max(wanted, key=lambda each: each.observation.mask.area_px, default=None)
        place = (thing.category, thing.shape.name) if thing else None
        if place and place != self._followed and self.library.has(place[0]):
            self.open(*place)
        self._followed = place

    def choose(self, exemplar: str) -> None:
        self._exemplar = exemplar
        self.changed.emit()

    def change(self, label: str, entry: Entry | None) -> None:
        """Of the open category. None removes it."""
        if self.entry and entry != self.entry:
            before = State(self.entry.name, self.entry, self._exemplar)
            self._push(label, before, before._replace(entry=entry))

    def change_categories(self, label: str, categories: Sequence[Category]) -> None:
        """The settings of several, as one step. It shows the first."""

        def read() -> tuple[Entry | None, tuple[Category, ...]]:
            return read_entry(self.library, first.name), tuple(self.library.category(each.name) for each in others)

        def record(found: tuple[Entry | None, tuple[Category, ...]]) -> None:
            if entry := found[0]:
                before = State(first.name, entry, others=found[1])
                after = State(first.name, replace(entry, category=first), others=tuple(others))
                self.history.push(_Step(label, before, after, self._go))

        if categories:
            first, *others = categories
            self._run_alone(read, record)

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
        return name if self._push(f"{'Rename' if name else 'Delete'} {spoken(part)}", before, after) else part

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
            before = {name: read_entry(self.library, name) for name in among}
            if (name := write()) is None:
                return None
            return State(name, before.get(name), exemplar), State(name, read_entry(self.library, name), exemplar)

        def record(states: tuple[State, State] | None) -> None:
            if states:
                self.history.push(_Step(label, *states, self._go, saved=True))
                then()

        self._run_alone(work, record)

    def _run_alone(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """For a step that is known only once the disk has answered. One made meanwhile would start from the past."""

        def done(_: None) -> None:
            self.pending -= 1
            self.changed.emit()

        self.pending += 1
        self.files.run(work, then)
        self.files.run(lambda: None, done)  # even if it fails

    def _push(self, label: str, before: State, after: State) -> bool:
        if self.pending:
            self.changed.emit()  # so that the panels show what the library holds
            self.failed.emit("The library is still busy with the last change. Try that again.")
        else:
            self.history.push(_Step(label, before, after, self._go))
        return not self.pending

    def _go(self, step: _Step, forwards: bool) -> None:
        def write() -> PhosaError | None:
            try:
                if not broken.is_set():
                    write_step(self.library, start, end)
            except PhosaError as error:
                broken.set()
                return error
            return None

        def written(error: PhosaError | None) -> None:
            if error:
                self._go_back(step, forwards, error)
            elif broken is self._broken:
                self._on_saved(start, end)

        if self._going_back:
            return
        (start, end), broken = (step.before, step.after)[:: 1 if forwards else -1], self._broken
        self._turn += 1
        if step.saved:
            self._on_saved(start, end)
        else:
            self.files.run(write, written)
        self.entry, self._exemplar = end.entry, end.exemplar
        if end.entry is None:
            self.open()
        elif end.name == PERSON:
            self.body_parts = tuple(end.entry.colours)
        self.changed.emit()

    def _go_back(self, step: _Step, forwards: bool, error: PhosaError) -> None:
        """To what the library holds. The step that failed, and any since, stay in the history to be tried again."""
        self._broken, advice = threading.Event(), ""
        steps = [self.history.command(index) for index in range(self.history.count())]
        if step in steps and not isinstance(error, OvertakenError):
            self._going_back = True
            self.history.setIndex(steps.index(step) + (not forwards))
            self._going_back = False
            advice = " Your change is kept, and Redo tries it again." * forwards
        else:
            self.history.clear()
        self.open(step.after.name, step.after.exemplar)
        self.failed.emit(f"{error}{advice}")

    def _on_saved(self, start: State, end: State) -> None:
        """Only now, since the engine reads the other exemplars from the folder."""
        self.listed.emit()
        self._document.library_changed.emit()
        self.reported.emit("Saved in your library")
        edits = [UseLibrary(each) for each in end.others]
        shapes = changed_shapes(start, end)
        if end.entry and (shapes or not start.entry or _for_the_fit(start.entry) != _for_the_fit(end.entry)):
            edits.append(UseLibrary(end.entry.category, shapes))
        if (scene := self._document.scene) and self._document.editable:
            in_scene = {*scene.categories, *(each.category for each in scene.observations)}
            if edits := [each for each in edits if each.category.name in in_scene]:
                self._document.edit(*edits, label=f"Take {end.name} from the library", gesture=(self, end.name))


def _for_the_fit(entry: Entry) -> Category:
    return replace(entry.category, part_colours={})

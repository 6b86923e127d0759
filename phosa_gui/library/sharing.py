"""The commands on a whole category or exemplar: its files, and labels from elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from phosa.formats.category_file import CATEGORY_SUFFIX, WouldReplaceError, export_category, import_category
from phosa.formats.labels import with_labels_from, write_labels
from phosa.formats.sizes_file import read_sizes
from phosa.model.category import Category
from phosa.model.labelling import labelled_proxy
from phosa.model.settings import Size
from phosa.model.shape import Shape
from phosa.model.subdividing import for_painting
from phosa_gui import dialogs
from phosa_gui.library.shelf import Shelf
from phosa_gui.preferences import Preferences
from phosa_gui.wording import as_file_name, literal, spoken

LABEL_FILES: Final = "PHOSA labels (*.json)"
_HEAD_BYTES: Final = 1024


class Sharing(QObject):
    imported = Signal()  # a category, or sizes
    noticed = Signal(str)

    _in_the_way = Signal(object, str)  # a file, and what it would replace

    def __init__(self, window: QWidget, shelf: Shelf, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._shelf, self._preferences = window, shelf, preferences
        self._in_the_way.connect(self._ask_to_replace)

    @property
    def label_sources(self) -> list[Shape]:
        entry, shape = self._shelf.entry, self._shelf.shape
        return [each for each in entry.shapes if each.parts and each is not shape] if entry else []

    def choose_category_file(self) -> None:
        files = f"PHOSA category (*{CATEGORY_SUFFIX})"
        dialogs.ask_file_to_open(
            self._window, "Import a category", self._preferences.folder, files, self.import_category
        )

    def import_category(self, path: Path, replace: bool = False) -> None:
        def write() -> str | None:
            try:
                return import_category(self._shelf.library, path, replace).name
            except WouldReplaceError as error:
                self._in_the_way.emit(path, str(error))
                return None

        self._shelf.rewrite(f"Import {path.stem}", self._shelf.library.categories, write, then=self.imported.emit)

    def import_labels_or_sizes(self, path: Path) -> None:
        def holds_sizes() -> bool:
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            return b'"sizes"' in head and b'"labels"' not in head

        self._shelf.files.run(holds_sizes, lambda sizes: (self.import_sizes if sizes else self.import_labels)(path))

    def choose_sizes(self) -> None:
        dialogs.ask_file_to_open(
            self._window, "Import learned sizes", self._preferences.folder, "Sizes (*.json)", self.import_sizes
        )

    def import_sizes(self, path: Path) -> None:
        def read() -> tuple[tuple[Size, ...], Mapping[str, Category]]:
            return read_sizes(path), self._shelf.library.categories

        def take(found: tuple[tuple[Size, ...], Mapping[str, Category]]) -> None:
            sizes, known = found
            changed = [each.applied_to(known[each.category]) for each in sizes if each.category in known]
            self._shelf.change_categories(f"Import {path.name}", changed)
            lengths = ", ".join(f"{each.name} {each.length_m:.2f} m" for each in changed) or "nothing"
            unknown = ", ".join(each.category for each in sizes if each.category not in known)
            self.imported.emit()
            self.noticed.emit(f"Took from {path.name}: {lengths}." + f" Your library has no {unknown}." * bool(unknown))

        self._shelf.files.run(read, take)

    def export_category(self) -> None:
        if entry := self._shelf.entry:
            library, name = self._shelf.library, entry.name
            self._export(name, CATEGORY_SUFFIX, "PHOSA category", lambda path: export_category(library, name, path))

    def export_labels(self) -> None:
        def export(name: str, labelled: Callable[[], Shape]) -> None:
            self._export(name, ".json", "PHOSA labels, with an OBJ", lambda path: write_labels(labelled(), path))

        if shape := self._shelf.shape:
            self._offer(
                ("On the mesh that you see…", partial(export, shape.name, lambda: shape)),
                (
                    "On its proxy, as PHOSA fits it…",
                    partial(export, f"{shape.name}_proxy", lambda: labelled_proxy(shape)),
                ),
            )

    def choose_labels(self) -> None:
        dialogs.ask_file_to_open(
            self._window, "Import labels", self._preferences.folder, LABEL_FILES, self.import_labels
        )

    def import_labels(self, path: Path) -> None:
        self._relabel("Import labels", partial(with_labels_from, path))

    def offer_label_sources(self) -> None:
        if len(sources := self.label_sources) == 1:
            self.carry_labels(sources[0])
        else:
            self._offer(*((f"From {spoken(each.name)}", partial(self.carry_labels, each)) for each in sources))

    def carry_labels(self, source: Shape) -> None:
        def carry(shape: Shape) -> Shape:
            from phosa_gui.painter.transfer import carry_labels  # which loads SciPy

            fine = for_painting(shape)
            return replace(fine, parts={**fine.parts, **carry_labels(source, fine)})

        self._relabel(f"Carry labels from {spoken(source.name)}", carry)

    def remove_category(self) -> None:
        if entry := self._shelf.entry:
            question = f"Remove “{entry.name}” and its meshes from your library? Undo brings it back until you quit."
            dialogs.ask_to_confirm(
                self._window, "Remove a category", question, lambda: self._shelf.change(f"Remove {entry.name}", None)
            )

    def remove_exemplar(self) -> None:
        entry, shape = self._shelf.entry, self._shelf.shape
        if not (entry and shape) or (len(entry.shapes) == 1 and not self._shelf.library.is_built_in(entry.name)):
            self.remove_category()
            return
        question = f"Remove “{spoken(shape.name)}” from your library? Undo brings it back until you quit."
        dialogs.ask_to_confirm(self._window, "Remove an exemplar", question, lambda: self._shelf.remove(shape.name))

    def _offer(self, *choices: tuple[str, Callable[[], None]]) -> None:
        menu = QMenu(self._window)
        menu.aboutToHide.connect(menu.deleteLater)
        for title, choose in choices:
            menu.addAction(literal(title), choose)
        menu.popup(QCursor.pos())

    def _ask_to_replace(self, path: Path, loss: str) -> None:
        question = f"{loss} Import it all the same?"
        dialogs.ask_to_confirm(self._window, "Import a category", question, lambda: self.import_category(path, True))

    def _relabel(self, label: str, relabel: Callable[[Shape], Shape]) -> None:
        def take(changed: Shape) -> None:
            if (entry := self._shelf.entry) and shape in entry.shapes:
                self._shelf.change(label, entry.with_shape(changed))
            else:
                self._shelf.failed.emit("The labels were not taken, since the exemplar changed meanwhile. Try again.")

        if shape := self._shelf.shape:
            self._shelf.files.run(lambda: relabel(shape), take)

    def _export(self, name: str, suffix: str, kind: str, write: Callable[[Path], object]) -> None:
        def start(path: Path) -> None:
            self._shelf.files.run(lambda: write(path), lambda _: self._shelf.reported.emit(f"Exported {path}"))

        suggested = self._preferences.folder / (as_file_name(name) + suffix)
        dialogs.ask_file_to_write(self._window, f"Export {spoken(name)}", suggested, {suffix: kind}, start)

"""The open category's ways of use, and the body parts that the chosen part meets in the chosen way."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QSizePolicy, QWidget

from phosa.library.names import check_name
from phosa.model.category import ANY_WAY
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa_gui.inspecting.fields import Field
from phosa_gui.library.entry import Entry, unused
from phosa_gui.library.parts import PartList
from phosa_gui.library.shelf import Shelf
from phosa_gui.panels.widgets import ElidedLabel, fill, label, row, tool_button
from phosa_gui.wording import literal, spoken


class Pairs(QWidget):
    """A way of use is saved as its pairs, so one with none lasts only while it is chosen."""

    def __init__(self, shelf: Shelf, parts: PartList, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._shelf, self._parts = shelf, parts
        self.way, self._category = ANY_WAY, ""
        self._saved: set[str] = set()  # the ways with pairs, when last shown
        self.ways, self.name = QComboBox(), Field("The name of the way of use")
        self.ways.setAccessibleName("Way of use")
        self.ways.setToolTip(
            "Each person uses an object in one way, and meets it with that way's pairs alone.\n"
            f"Those under “{ANY_WAY}” count in every way."
        )
        self.ways.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.ways.currentIndexChanged.connect(self._on_chosen)
        self.name.setMaxLength(60)
        self.name.committed.connect(self._rename)
        self.name.left.connect(partial(self._show_name, False))
        for part in (self.ways, self.name):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._show_name(False)
        self.title, self.others = ElidedLabel("heading"), label(role="muted", wrap=True)
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout(choices := QWidget())
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        buttons = (tool_button(actions[name]) for name in ("new_way", "rename_way", "remove_way"))
        heading = label("Way of use ", "heading")
        heading.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        header = row(heading, self.ways, self.name, *buttons, margins=(0, 0), spacing=2)
        fill(self, header, self.title, choices, self.others, spacing=6)
        parts.changed.connect(self._refresh)

    def add_way(self) -> None:
        if entry := self._shelf.entry:
            self.way = unused("new way", entry.category.ways)
            self._refresh()
            self.ask_name()

    def ask_name(self) -> None:
        self._show_name(True)
        self.name.setFocus()
        self.name.selectAll()

    def remove_way(self) -> None:
        if entry := self._shelf.entry:
            way, self.way = self.way, next((each for each in entry.category.ways if each != self.way), ANY_WAY)
            self._shelf.change(f"Remove {spoken(way)}", entry.with_way_renamed(way, None))
            self._refresh()

    def _show_name(self, typing: bool) -> None:
        self.ways.setVisible(not typing)
        self.name.setVisible(typing)

    def _on_chosen(self) -> None:
        self.way = self.ways.currentData()
        self._refresh()

    def _rename(self, typed: str) -> None:
        if not (entry := self._shelf.entry) or not typed.strip():
            return
        try:
            name = check_name(typed)
            if name in (spoken(each) for each in entry.category.ways if each != self.way):
                raise PhosaError(f"There is a way of use named “{name}” already. Choose another name.")
        except PhosaError as error:
            self._shelf.failed.emit(str(error))
            return
        way, self.way = self.way, name
        self._shelf.change(f"Rename {spoken(way)}", entry.with_way_renamed(way, name))
        self._refresh()

    def _refresh(self) -> None:
        entry, part = self._shelf.entry, self._parts.part
        self.setVisible(bool(entry and part and entry.name != PERSON))
        if entry and part:
            self._show_ways(entry)
            self._show_pairs(entry, part)

    def _show_ways(self, entry: Entry) -> None:
        ways = entry.category.ways
        if entry.name != self._category:
            self.name.finish(commit=False)
            self.way = next(iter(ways), ANY_WAY)
        elif self.way not in ways:  # an undo may have given it back its old name
            self.way = next((each for each in ways if each not in self._saved), self.way)
        self._category, self._saved = entry.name, set(ways)
        with QSignalBlocker(self.ways):
            self.ways.clear()
            for way in sorted({*ways, self.way}):
                self.ways.addItem(spoken(way), way)
            self.ways.setCurrentIndex(self.ways.findData(self.way))
        self.name.show_text(spoken(self.way))
        pairs = ways.get(self.way, ())
        others = dict.fromkeys(spoken(pair.part) for pair in pairs if pair.part != self._parts.part)
        self.others.setText(f"Also paired: {', '.join(others)}" if pairs else "Tick a pair to keep this way of use.")
        self.others.setVisible(bool(others or not pairs))

    def _show_pairs(self, entry: Entry, part: str) -> None:
        self.title.setText(f"“{spoken(part)}” then meets the body's")
        named = {*self._shelf.body_parts, *entry.body_parts(part)}
        names = sorted(named, key=lambda name: ("palm" not in name, "foot" not in name, name.split("_")[::-1]))
        if names != list(self.boxes):
            for box in self.boxes.values():
                box.hide()
                box.deleteLater()
            self.boxes = {name: QCheckBox(literal(spoken(name))) for name in names}
            for index, (name, box) in enumerate(self.boxes.items()):
                box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                box.clicked.connect(partial(self._pair, name))
                self._grid.addWidget(box, *divmod(index, 2))
        for name, box in self.boxes.items():
            box.setChecked(name in entry.body_parts(part, self.way))

    def _pair(self, body_part: str, _checked: bool = False) -> None:
        if (entry := self._shelf.entry) and (part := self._parts.part):
            on = body_part not in entry.body_parts(part, self.way)
            label = f"{'Pair' if on else 'Unpair'} {spoken(part)} and {spoken(body_part)}"
            self._shelf.change(label, entry.with_pair(part, body_part, on, self.way))

"""The open category's size, spread, stance and interaction thresholds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Final, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from phosa.model.category import Category
from phosa.model.editing import SIZES_M
from phosa.model.observation import PERSON
from phosa_gui.inspecting.fields import NumberField
from phosa_gui.inspecting.quantities import LENGTH, PERCENT, Quantity
from phosa_gui.library.shelf import Shelf
from phosa_gui.panels.form import Form, caption
from phosa_gui.panels.widgets import fill, label, row


class _Number(NamedTuple):
    title: str
    quantity: Quantity
    limits: tuple[float, float]
    tip: str
    read: Callable[[Category], float]
    change: Callable[[Category, float], Category]


_NUMBERS: Final = {
    "length": _Number(
        *("Length", LENGTH, SIZES_M, "The usual longest side. Every exemplar grows or shrinks with it"),
        lambda category: category.length_m,
        Category.resized,
    ),
    "spread": _Number(
        *("Spread", PERCENT, (1, 100), "How far one usually strays from that size: one standard deviation"),
        lambda category: 100 * category.spread,
        lambda category, percent: replace(category, spread=percent / 100),
    ),
    "coarse": _Number(
        *("Boxes", PERCENT, (0, 1000), "How much a person's and an object's boxes grow before they must overlap"),
        lambda category: 100 * category.reach.coarse,
        lambda category, percent: replace(category, reach=replace(category.reach, coarse=percent / 100)),
    ),
    "fine": _Number(
        *("Parts", PERCENT, (0, 1000), "How much the boxes of two paired parts grow before they must overlap"),
        lambda category: 100 * category.reach.fine,
        lambda category, percent: replace(category, reach=replace(category.reach, fine=percent / 100)),
    ),
    "depth": _Number(
        *("Depth", LENGTH, (0.01, 1000), "The most by which a person and an object that interact may differ in depth"),
        lambda category: category.reach.depth_m,
        lambda category, depth_m: replace(category, reach=replace(category.reach, depth_m=depth_m)),
    ),
}


class Traits(QWidget):
    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf, self._shown = shelf, ""
        self.fields = {name: NumberField(each.title, each.quantity, each.tip) for name, each in _NUMBERS.items()}
        for name, field in self.fields.items():
            field.entered.connect(partial(self._enter, _NUMBERS[name]))
            field.refused.connect(shelf.failed)
        self.boxes = {"upright": QCheckBox("Upright"), "grounded": QCheckBox("On the ground")}
        self.boxes["upright"].setToolTip("It is used with its up side up, as a bench is and a racket is not")
        self.boxes["grounded"].setToolTip("It stands on the same ground as those who use it")
        for name, box in self.boxes.items():
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(partial(self._switch, name))
        length, spread, *reach = self.fields.values()
        size, self._use = Form(), Form()
        size.add("", caption("Length"), caption("Spread"), spans=(1, 1))
        size.add("Size", length, spread, spans=(1, 1))
        self._use.add("Stands", row(*self.boxes.values(), None, margins=(0, 2), spacing=10))
        self._use.add("", *(caption(field.accessibleName()) for field in reach))
        self._use.add("Reach", *reach).setToolTip("When a person and such an object count as interacting")
        self._title = label(role="heading", wrap=True)
        fill(self, self._title, size, self._use, spacing=4)
        shelf.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if (entry := self._shelf.entry) is None:
            return
        for name, field in self.fields.items():
            if entry.name != self._shown:  # what was half typed is of another category
                field.finish(commit=False)
            field.show_value(_NUMBERS[name].read(entry.category))
        self._shown = entry.name
        self._title.setText(f"Every {entry.name}")
        self._use.setVisible(entry.name != PERSON)
        for name, box in self.boxes.items():
            box.setChecked(getattr(entry.category, name))

    def _enter(self, number: _Number, value: float) -> None:
        least, most = number.limits
        if not least <= value <= most:
            self._shelf.failed.emit(f"{number.title} must be from {least:g} to {most:g}{number.quantity.unit}.")
        elif entry := self._shelf.entry:
            changed = replace(entry, category=number.change(entry.category, value))
            self._shelf.change(f"Set the {number.title.lower()} of {entry.name}", changed)

    def _switch(self, name: str, _checked: bool = False) -> None:
        if entry := self._shelf.entry:
            switched: dict[str, Any] = {name: not getattr(entry.category, name)}
            category = replace(entry.category, **switched)
            self._shelf.change(f"Set how {entry.name} stands", replace(entry, category=category))

"""The terms of the objective: a switch, a weight, a value and an explanation for each."""

import math
from dataclasses import replace
from itertools import cycle
from typing import Final

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QEnterEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from phosa.model.edits import Refit
from phosa.model.recipe import RECIPES
from phosa.model.scene import Redo
from phosa.model.settings import WEIGHT_RANGE
from phosa.model.terms import TERMS, Term
from phosa_gui.document import Document
from phosa_gui.pacer import LIVE_PERIOD_S, Pacer
from phosa_gui.panels.widgets import ElidedLabel, Slider, fill, label, row, swatch

_PALETTE: Final = (
    *("#3f83e0", "#e5534b", "#35ad5f", "#9a6ae0", "#f08c28", "#26b3c4"),
    *("#e566b0", "#a3784f", "#c2b320", "#8891a0", "#7fcfa8", "#5a58c8", "#e8a090"),
)
COLOURS: Final = {term.name: QColor(colour) for term, colour in zip(TERMS, cycle(_PALETTE))}
_NOTCHES_PER_DECADE: Final = 10
_DRAG_PERIOD_MS: Final = 250  # each new weight starts the solver anew, so it needs time to take a step
_INVITATION: Final = "Switch a term or drag its weight, and the fit follows. Point at one to see what it does."


class TermList(QWidget):
    pointed = Signal(object)  # the name of the term under the pointer, or None

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.rows = {term.name: TermRow(term, document) for term in TERMS}
        self.explanation = ElidedLabel("muted")
        self.explanation.setText(_INVITATION)
        grid, depth = QGridLayout(self), math.ceil(len(TERMS) / 2)
        grid.setContentsMargins(8, 0, 8, 4)
        grid.setHorizontalSpacing(18)
        grid.setVerticalSpacing(0)
        widest = max(each.switch.sizeHint().width() for each in self.rows.values())
        pacer = Pacer(self, self._refresh, 2 * LIVE_PERIOD_S)
        for place, each in enumerate(self.rows.values()):
            each.switch.setFixedWidth(widest)
            each.pointed.connect(self._explain)
            grid.addWidget(each, place % depth, place // depth)
        grid.setRowMinimumHeight(depth, self.fontMetrics().height() + 4)
        grid.addWidget(self.explanation, depth, 0, 1, 2)
        document.changed.connect(pacer.request)
        document.version_changed.connect(self._refresh)

    def _refresh(self) -> None:
        for each in self.rows.values():
            each.refresh()

    def _explain(self, name: str | None) -> None:
        self.explanation.setText(self.rows[name].toolTip() if name else _INVITATION)
        self.pointed.emit(name)


class TermRow(QWidget):
    pointed = Signal(object)

    def __init__(self, term: Term, document: Document) -> None:
        super().__init__()
        self._term, self._document = term, document
        self.switch = _Switch(term.label)
        self.switch.setIcon(swatch(COLOURS[term.name]))
        self.switch.setAccessibleDescription(term.explanation)
        self.switch.clicked.connect(self._on_switched)
        self.weight = _Weight(f"Weight of {term.label.lower()}. A double click puts it back to 1.")
        self.weight.chosen.connect(self._on_weighed)
        self.weight.valueChanged.connect(self._show_factor)
        self.factor, self.value = label(), label(role="muted")
        self.factor.setFixedWidth(self.fontMetrics().horizontalAdvance("x0.000") + 2)
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance("0000.0") + 2)
        self.value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.value.setToolTip("Its weighted loss at the step on show")
        fill(self, row(self.switch, self.weight, self.factor, self.value, margins=(0, 0)))
        for control in (self.switch, self.weight):  # a click leaves Space and the other keys to the window
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.refresh()

    def enterEvent(self, _: QEnterEvent) -> None:
        self.pointed.emit(self._term.name)

    def leaveEvent(self, _: QEvent) -> None:
        self.pointed.emit(None)

    def refresh(self) -> None:
        name, settings, frame = self._term.name, self._document.settings, self._document.frame
        offered = name in RECIPES[settings.recipe].weights
        on = offered and name not in settings.without
        self.setToolTip(self._term.explanation + ("" if offered else f" Not in the {settings.recipe} recipe."))
        self.switch.setEnabled(offered and self._document.editable)
        self.switch.setChecked(on)
        for part in (self.weight, self.factor):
            part.setEnabled(on and self._document.editable)
        self.weight.show_factor(dict(settings.weights).get(name, 1.0))
        self._show_factor()
        loss = frame.snapshot.losses.get(name) if frame else None
        self.value.setText("off" if not on else "" if loss is None else _figure(loss))

    def _show_factor(self) -> None:
        self.factor.setText(f"\N{MULTIPLICATION SIGN}{self.weight.factor:g}")

    def _on_switched(self, on: bool) -> None:
        name, settings = self._term.name, self._document.settings
        without = set(settings.without) - {name} if on else {*settings.without, name}
        self._document.edit(
            Refit(Redo.RELINK if on and name == "interaction" else Redo.SETTLE),  # without it, nothing was linked
            label=f"Switch {self._term.label.lower()} {'on' if on else 'off'}",
            settings=replace(settings, without=tuple(without)),
        )

    def _on_weighed(self, factor: float, gesture: object) -> None:
        before = self._document.settings
        settings = replace(before, weights=(*before.weights, (self._term.name, factor)))
        if settings != before:
            label = f"Set the weight of {self._term.label.lower()}"
            self._document.edit(Refit(), label=label, settings=settings, gesture=gesture)


class _Switch(QCheckBox):
    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.text() == " ":
            event.accept()  # with the keyboard here, Space is for the switch
            return True
        return super().event(event)


class _Weight(Slider):
    """Logarithmic, with 1 in the middle."""

    chosen = Signal(float, object)  # the factor, and a token that the choices of one drag share

    def __init__(self, tip: str) -> None:
        super().__init__(tip)
        self.setObjectName("weight")
        self.setMinimumWidth(30)
        self.setRange(*map(_notch, WEIGHT_RANGE))
        self.factor = 1.0
        self._gesture = object()
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._choose)
        self.valueChanged.connect(self._on_moved)
        self.sliderReleased.connect(self._choose)

    def show_factor(self, factor: float) -> None:
        if not (self.isSliderDown() or self._due.isActive()):
            self.factor = factor
            with QSignalBlocker(self):
                self.setValue(_notch(factor))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object()
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, _: QMouseEvent) -> None:
        self.setValue(0)

    def _on_moved(self, notch: int) -> None:
        self.factor = float(f"{10 ** (notch / _NOTCHES_PER_DECADE):.2g}")
        if not self._due.isActive():
            self._due.start(_DRAG_PERIOD_MS if self.isSliderDown() else 0)

    def _choose(self) -> None:
        self._due.stop()
        self.chosen.emit(self.factor, self._gesture)


def _notch(factor: float) -> int:
    return round(_NOTCHES_PER_DECADE * math.log10(factor))


def _figure(loss: float) -> str:
    return f"{loss:.3f}" if loss < 10 else f"{loss:.1f}" if loss < 1e4 else f"{loss:.0e}"

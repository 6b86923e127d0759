"""A slider for each mode of an object's shape model. A drag is previewed, and is one undo step."""

from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QLabel

from phosa.model.edits import SetMode, apply
from phosa.model.flexing import MOST_MODE, modes
from phosa.model.scene import Instance, Scene
from phosa_gui.document import Document
from phosa_gui.inspecting.forms import InstanceForm
from phosa_gui.panels.widgets import ElidedLabel, Slider

_STEPS_PER_SPREAD: Final = 10


class _ModeSlider(Slider):
    def __init__(self, mode: int) -> None:
        super().__init__(f"Shape mode {mode + 1}, in standard deviations from its category's mean shape")
        most = round(MOST_MODE * _STEPS_PER_SPREAD)
        self.setRange(-most, most)
        self.setObjectName("weight")  # which has no filled side
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)  # first, so that its jump to the pointer is part of the drag
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            super().mouseReleaseEvent(event)
            self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the inspector


class ModesForm(InstanceForm):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sliders: list[Slider] = []
        self._rows: list[tuple[QLabel, Slider, QLabel]] = []
        self._before: Scene | None = None  # the drag in hand
        self._dragged: SetMode | None = None
        for dropped in (document.selection_changed, document.version_changed, document.opened):
            dropped.connect(self._drop)
        document.held.connect(lambda held: None if held else self._drop())  # by Escape

    def show_instance(self, thing: Instance) -> None:
        self._id, spreads = thing.id, modes(thing)
        for mode in range(len(self._rows), len(spreads)):
            self._add_row(mode)
        for mode, parts in enumerate(self._rows):
            for part in parts:
                part.setVisible(mode < len(spreads))
        for (_, slider, number), value in zip(self._rows, spreads, strict=False):
            number.setText(f" {round(value, 1) + 0.0:+.1f}")
            slider.setEnabled(not thing.holds.locked)
            if not slider.isSliderDown():
                slider.blockSignals(True)
                slider.setValue(round(value * _STEPS_PER_SPREAD))
                slider.blockSignals(False)
        self.setVisible(bool(len(spreads)))

    def _drop(self) -> None:
        before, self._before, self._dragged = self._before, None, None
        if before:
            self._document.preview(None)

    def _add_row(self, mode: int) -> None:
        slider, number = _ModeSlider(mode), ElidedLabel()
        slider.sliderPressed.connect(self._begin)
        slider.valueChanged.connect(partial(self._slide, mode))
        slider.sliderReleased.connect(self._end)
        self.sliders.append(slider)
        self._rows.append((self.add(f"Shape {mode + 1}", slider, number, spans=(2, 1)), slider, number))

    def _begin(self) -> None:
        self._before = now[1] if (now := self._now()) and not now[0].holds.locked else None
        self._document.preview(self._before)

    def _slide(self, mode: int, steps: int) -> None:
        edit = SetMode(self._id, mode, steps / _STEPS_PER_SPREAD)
        if self._before:
            self._dragged = edit
            self._document.preview(apply(self._before, edit))
        elif not self.sliders[mode].isSliderDown():  # by a key
            self._document.edit(edit, label=f"Reshape {self._id}", gesture=(self, self._id, mode))

    def _end(self) -> None:
        if edit := self._dragged:
            self._before = self._dragged = None
            self._document.edit(edit, label=f"Reshape {edit.id}")
        self._drop()

"""The inspector's offer for something with no mesh: a box, a cylinder or a ball of a typed size."""

from functools import partial
from typing import Final

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSizePolicy, QToolButton

from phosa.model.editing import SIZES_M
from phosa.model.edits import UseShape
from phosa.model.observation import Observation
from phosa.model.primitives import Kind, stand_in
from phosa.model.scene import Scene
from phosa_gui.document import Document
from phosa_gui.inspecting.fields import NumberField
from phosa_gui.inspecting.quantities import LENGTH
from phosa_gui.panels.form import Form, caption

# The sizes that are asked for, and which of them gives the width, the height and the depth.
_KINDS: Final[dict[Kind, tuple[tuple[str, ...], list[int]]]] = {
    "box": (("Width", "Height", "Depth"), [0, 1, 2]),
    "cylinder": (("Diameter", "Height"), [0, 1, 0]),
    "ball": (("Diameter",), [0, 0, 0]),
}
_LONE_DEPTH_M: Final = 3.0  # where there is nothing else to go by


class StandIns(Form):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._seen: Observation | None = None
        self._kind: Kind = "box"
        self._sizes_m = np.ones(3)
        self.kinds = {kind: QToolButton() for kind in _KINDS}
        self.fields = [NumberField(name, LENGTH, "Its real size, such as 40 cm") for name in _KINDS["box"][0]]
        self._captions = [caption("") for _ in self.fields]
        self.use = QPushButton()
        group = QButtonGroup(self)
        for kind, button in self.kinds.items():
            group.addButton(button)
            button.setText(kind.capitalize())
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._choose, kind))
        for index, field in enumerate(self.fields):
            field.entered.connect(partial(self._enter, index))
        self.use.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.use.clicked.connect(self._use)
        self.add("Stand-in", *self.kinds.values())
        self.add("", *self._captions)
        self.add("Size", *self.fields)
        self.add("", self.use)
        self.kinds["box"].click()

    def offer_for(self, seen: Observation, scene: Scene) -> None:
        """The sizes start as the mask's, at the distance of whatever is nearest to it in the photo."""
        if seen is not self._seen:
            self._seen, box = seen, seen.mask.box
            apart_px = {each: np.hypot(*each.observation.mask.box.centre - box.centre) for each in scene.instances}
            depth_m = min(apart_px, key=apart_px.__getitem__).translation_m[2] if apart_px else _LONE_DEPTH_M
            sides_px = np.array([box.width, box.height, min(box.width, box.height)])
            self._sizes_m = (sides_px * depth_m / scene.camera.fx).round(2).clip(*SIZES_M)
            self._choose(self._kind)

    def _choose(self, kind: Kind, _checked: bool = False) -> None:
        self._kind, names = kind, _KINDS[kind][0]
        self.use.setText(f"Use a {kind}")
        for index, (field, title) in enumerate(zip(self.fields, self._captions, strict=True)):
            field.setVisible(index < len(names))
            field.show_value(self._sizes_m[index])
            title.setText(f" {names[index]}" if index < len(names) else "")

    def _enter(self, index: int, size_m: float) -> None:
        if SIZES_M[0] <= size_m <= SIZES_M[1]:
            self._sizes_m[index] = size_m
            self.fields[index].show_value(size_m)
        else:
            self.fields[index].refused.emit(f"A size must be from {SIZES_M[0]:g} to {SIZES_M[1]:g} m.")

    def _use(self) -> None:
        for field in self.fields:  # the button takes no focus, so a number may still be half entered
            field.finish()
        if seen := self._seen:
            shape = stand_in(self._kind, seen.category, self._sizes_m[_KINDS[self._kind][1]])
            self._document.edit(UseShape(seen.id, shape, hold_size=True), label=f"Use a {self._kind} for {seen.id}")

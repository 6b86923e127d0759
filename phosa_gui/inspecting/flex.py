"""An object's stretch and hinges. Whatever is typed is held."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel

from phosa.model.edits import SetStretch, TurnJoint
from phosa.model.flexing import hinge_angles_deg, hinges, stretch
from phosa.model.scene import Instance
from phosa.model.stretching import SIDES, most_stretch
from phosa_gui.document import Document
from phosa_gui.inspecting.fields import NumberField
from phosa_gui.inspecting.forms import InstanceForm
from phosa_gui.inspecting.quantities import ANGLE, PERCENT
from phosa_gui.panels.form import caption
from phosa_gui.wording import spoken


class FlexForm(InstanceForm):
    refused = Signal(str)  # what was typed for a hinge

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sides = [NumberField(side.capitalize(), PERCENT) for side in SIDES]
        for side, field in enumerate(self.sides):
            field.entered.connect(partial(self._stretch, side))
        captions = [caption(field.accessibleName()) for field in self.sides]
        self._stretch_rows = (self.add("", *captions), *captions, self.add("Stretch", *self.sides), *self.sides)
        self.hinges: dict[str, tuple[QLabel, NumberField]] = {}

    def show_instance(self, thing: Instance) -> None:
        self._id, most, angles_deg = thing.id, most_stretch(thing.shape), hinge_angles_deg(thing)
        for part in self._stretch_rows:
            part.setVisible(bool(most.any()))
        for field, factor, share in zip(self.sides, stretch(thing), most, strict=True):
            field.show_value(100 * factor)
            field.setToolTip(f"From {1 - share:.0%} to {1 + share:.0%} of its exemplar's")
            field.setEnabled(bool(share) and not thing.holds.locked)
        for name in angles_deg.keys() - self.hinges.keys():
            field = NumberField(name, ANGLE, "The angle of its hinge")
            field.entered.connect(partial(self._turn, name))
            field.refused.connect(self.refused)
            field.textEdited.connect(lambda: self.refused.emit(""))
            self.hinges[name] = self.add(spoken(name).capitalize(), field, spans=(1,)), field
        for name, (title, field) in self.hinges.items():
            for part in (title, field):
                part.setVisible(name in angles_deg)
            field.show_value(angles_deg.get(name, 0.0))
            field.setEnabled(not thing.holds.locked)
        self.setVisible(bool(most.any() or angles_deg))

    def _stretch(self, side: int, percent: float) -> None:
        if self._now():
            self._document.edit(SetStretch(self._id, side, percent / 100), label=f"Stretch {self._id}")

    def _turn(self, name: str, angle_deg: float) -> None:
        now = self._now()
        for hinge in (each for each in (hinges(now[0].shape) if now else ()) if each.name == name):
            least_deg, most_deg = np.degrees([hinge.lower_rad, hinge.upper_rad]).round()
            if least_deg <= angle_deg <= most_deg:
                edit = TurnJoint(self._id, name, np.radians([angle_deg, 0.0, 0.0]))
                self._document.edit(edit, label=f"Turn the {name} of {self._id}")
            else:
                self.refused.emit(f"The {name} of {self._id} turns from {least_deg:g}° to {most_deg:g}°.")

"""Places a person's joints anew, a click each, as one undo step."""

from dataclasses import replace
from typing import Final

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from phosa.model import landmark_edits
from phosa.model.edits import SetLandmarks
from phosa.model.mask import Pixel
from phosa.model.observation import LANDMARKS, Landmarks, Observation
from phosa_gui.document import Document
from phosa_gui.panels.widgets import fill, label, row, text_button
from phosa_gui.wording import spoken

IN_TURN: Final = (
    "nose",
    *(f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")),
    *(f"{side}_{joint}" for side in ("left", "right") for joint in ("hip", "knee", "ankle")),
)
_ENOUGH_PLACED: Final = 4  # with fewer, the fit needs the faint figure to lean on


class PersonTurns(QWidget):
    changed = Signal()
    hint = "Left and right are the person's own. Right click skips a joint that is hidden. Escape gives up."

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.id: str | None = None  # of the person, while their joints are being placed
        self._steps: list[Landmarks] = []  # the faint figure, and then as it is after each turn
        self.status = label()
        self.status.setMinimumWidth(self.fontMetrics().horizontalAdvance("00/00  Click their right shoulder  "))
        runs = (("Back", self._back), ("Not seen", self.take), ("Done", self._finish))
        self.buttons = {text: text_button(text, run) for text, run in runs}
        for button in self.buttons.values():
            button.clicked.connect(self.changed)
        fill(self, row(self.status, *self.buttons.values(), margins=(0, 0)))

    @property
    def name(self) -> str:
        return IN_TURN[len(self._steps) - 1]

    @property
    def landmarks(self) -> Landmarks:
        return self._steps[-1]

    def start(self, person: Observation) -> None:
        self.id = person.id
        self._go_on([landmark_edits.standing_in(person.mask.box, self._document.library.body)])

    def take(self, point_px: Pixel | None = None) -> None:
        """With no point, the joint is not seen."""
        after = landmark_edits.moved(self.landmarks, self.name, np.array(point_px)) if point_px else self.landmarks
        self._go_on([*self._steps, after])

    def stop(self) -> None:
        self.id = None

    def _back(self) -> None:
        self._go_on(self._steps[:-1])

    def _go_on(self, steps: list[Landmarks]) -> None:
        self._steps = steps
        if len(steps) > len(IN_TURN):
            self._finish()
        else:
            self.status.setText(f"{len(steps)}/{len(IN_TURN)}  Click their {spoken(self.name)}")
            self.buttons["Back"].setEnabled(len(steps) > 1)

    def _finish(self) -> None:
        figure, name = self.landmarks, self.id
        self.stop()
        if len(figure.placed) >= _ENOUGH_PLACED:
            figure = replace(figure, confidence=np.isin(LANDMARKS, list(figure.placed)).astype(float))
        if name and figure.placed:
            self._document.edit(SetLandmarks(name, figure), label="Place keypoints")

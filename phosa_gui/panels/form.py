"""Rows of a name and up to three cells, which line up from one form to the next."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from phosa_gui.panels.widgets import ElidedLabel, label


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Confidence") + 4)
        for place in (1, 2, 3):
            self._grid.setColumnStretch(place, 1)

    def add(self, name: str, *cells: QWidget, spans: Sequence[int] = ()) -> QLabel:
        line, place, title = self._grid.rowCount(), 1, label(name, "muted")
        self._grid.addWidget(title, line, 0)
        if isinstance(cells[0], QLabel) and cells[0].wordWrap():
            title.setAlignment(Qt.AlignmentFlag.AlignTop)
        for cell, span in zip(cells, spans or [3 // len(cells)] * len(cells), strict=True):
            self._grid.addWidget(cell, line, place, 1, span)
            place += span
        return title


def caption(text: str) -> QLabel:
    made = ElidedLabel("muted")
    made.setText(f" {text}")
    font = made.font()
    font.setPointSizeF(0.85 * font.pointSizeF())
    made.setFont(font)
    return made

"""A few words beside an icon."""

from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from phosa_gui.panels.widgets import label

WARNING_INK: Final = QColor(222, 142, 20)  # in either theme


class Note(QWidget):
    """Takes no room while it has no text."""

    def __init__(self, picture: QIcon) -> None:
        super().__init__()
        self._words = label(wrap=True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(QLabel(pixmap=picture.pixmap(16)), alignment=Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self._words, stretch=1)
        self.hide()

    def text(self) -> str:
        return self._words.text()

    def setText(self, text: str) -> None:
        self._words.setText(text)
        self.setVisible(bool(text))

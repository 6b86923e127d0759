"""Notices and errors, floating over the window until they are dismissed. They never block it or move it about."""

from typing import Final

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QToolButton, QVBoxLayout, QWidget

from phosa_gui.panels.widgets import label
from phosa_gui.theme import icon

_MOST_MESSAGES: Final = 3
_WIDTH: Final = 640
_MARGIN: Final = 40  # clear of the views' captions


class Banner(QWidget):
    def __init__(self, over: QWidget, view: QWidget) -> None:
        """Centred `over` one widget, near the foot of a `view` in it, where there are no buttons to cover."""
        super().__init__(over)
        self._over, self._view = over, view
        self._messages: dict[str, QFrame] = {}
        self._refusal = ""
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        for widget in (over, view):
            widget.installEventFilter(self)
        self.hide()

    @property
    def texts(self) -> list[str]:
        return list(self._messages)

    def notice(self, text: str) -> None:
        self._add(text, error=False)

    def error(self, text: str) -> None:
        self._add(text, error=True)

    def refusal(self, text: str) -> None:
        """Why an edit was not made. It lasts only until the next one."""
        self.drop_refusal()
        self._refusal = text
        self.error(text)

    def drop_refusal(self) -> None:
        if self._refusal in self._messages:
            self._dismiss(self._refusal)

    def clear(self) -> None:
        for text in self.texts:
            self._dismiss(text)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self._place()
        return False

    def _add(self, text: str, error: bool) -> None:
        if text in self._messages:
            return
        if len(self._messages) == _MOST_MESSAGES:
            self._dismiss(self.texts[0])
        message = self._messages[text] = QFrame()
        message.setObjectName("message")
        message.setProperty("error", error)
        sign = QLabel(pixmap=icon("alert-circle-outline" if error else "information-outline").pixmap(20))
        words = label(text, wrap=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = QToolButton()
        close.setIcon(icon("close"))
        close.setToolTip("Dismiss")
        close.clicked.connect(lambda: self._dismiss(text))
        layout = QHBoxLayout(message)
        for part in (sign, words, close):
            layout.addWidget(part, stretch=part is words)
        self._layout.addWidget(message)
        message.show()
        self._place()

    def _dismiss(self, text: str) -> None:
        message = self._messages.pop(text)
        message.hide()
        message.deleteLater()
        self._place()

    def _place(self) -> None:
        width = min(_WIDTH, self._over.width())
        height, foot = self.heightForWidth(width), (self._view if self._view.isVisible() else self._over).height()
        self.setGeometry((self._over.width() - width) // 2, max(foot - _MARGIN - height, 0), width, height)
        self.setVisible(bool(self._messages))
        self.raise_()

"""Text fields that follow a running fit, except while the user types in them."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu

from phosa.model.errors import PhosaError
from phosa_gui.inspecting.quantities import Quantity
from phosa_gui.theme import icon
from phosa_gui.wording import literal


class Field(QLineEdit):
    """Enter or leaving it commits a change, and Escape drops it. Both keys hand the keyboard back to the shortcuts."""

    committed = Signal(str)
    left = Signal()  # with a change or without

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(tip or name)
        self.setMinimumWidth(40)
        self._latest = self._on_entry = ""

    def show_text(self, text: str) -> None:
        self._latest = text
        if self.text() != self._on_entry or text == self.text():
            return
        if not self.hasFocus():
            self._revert()
        elif self.selectedText() == self.text():  # just entered, so the next key replaces it anyway
            self._revert()
            self.selectAll()

    def finish(self, commit: bool = True) -> None:
        typed, before = self.text(), self._on_entry
        self._revert()
        self.clearFocus()
        self.left.emit()
        if commit and typed.strip() != before:
            self.committed.emit(typed)

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() == Qt.Key.Key_Escape
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.finish(commit=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.show_text(self._latest)  # which leaving the field before may have changed
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self._select_if_untouched)  # after the click has placed the cursor

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # Someone who looks a number up in another window, or pastes it from the menu, has not finished.
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self.finish()

    def _select_if_untouched(self) -> None:
        if self.hasFocus() and self.text() == self._on_entry:
            self.selectAll()

    def _revert(self) -> None:
        self._on_entry = self._latest
        self.setText(self._latest)
        self.setCursorPosition(0)


class NumberField(Field):
    entered = Signal(float)
    refused = Signal(str)  # with the reason

    def __init__(self, name: str, quantity: Quantity, tip: str = "") -> None:
        super().__init__(name, tip)
        self.quantity = quantity
        self.committed.connect(self._read)

    def show_value(self, value: float) -> None:
        self.show_text(self.quantity.text(value))

    def _read(self, text: str) -> None:
        try:
            value = self.quantity.read(text)
        except PhosaError as error:
            self.refused.emit(str(error))
        else:
            self.entered.emit(value)


class NameField(Field):
    """With a menu of the usual names."""

    def __init__(self, name: str, tip: str, usual: Callable[[], Iterable[str]]) -> None:
        super().__init__(name, tip)
        self.setMaxLength(60)
        self._usual = usual
        self.menu = QMenu(self)
        self.addAction(icon("menu-down"), QLineEdit.ActionPosition.TrailingPosition).triggered.connect(self.offer)

    def offer(self) -> None:
        self.menu.clear()
        for name in self._usual():
            self.menu.addAction(literal(name), partial(self._choose, name))
        self.menu.addSeparator()
        self.menu.addAction("Type another name…", self._invite)
        self.menu.setMinimumWidth(self.width())
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _choose(self, name: str) -> None:
        self.setText(name)
        self.finish()

    def _invite(self) -> None:
        self.setFocus()
        self.selectAll()

"""Mouse events as gestures, the same in both views."""

from typing import Final, Protocol

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

_ZOOM_PER_NOTCH: Final = 1.2
_NOTCH: Final = 120  # Qt's eighths of a degree


class Handler(Protocol):
    """A tool. Positions are in the widget's pixels."""

    def press(self, position: QPointF, modifiers: Qt.KeyboardModifier, button: Qt.MouseButton, /) -> bool:
        """True takes the whole drag. Otherwise it pans, orbits or selects."""

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier, /) -> None: ...

    def release(self, position: QPointF, modifiers: Qt.KeyboardModifier, /) -> None: ...

    def hover(self, position: QPointF, modifiers: Qt.KeyboardModifier, /) -> None: ...

    def cancel(self) -> bool | None:
        """On Escape, undo and redo, in a drag or not. True if it dropped a gesture of several clicks."""


class Pointer(QObject):
    """Takes every mouse event from its widget, so VTK's own bindings never see one."""

    clicked = Signal(QPointF)
    right_clicked = Signal(QPointF)
    double_clicked = Signal()
    dragged = Signal(QPointF, bool)  # how far, and whether with the left button alone
    zoomed = Signal(float, QPointF)  # by what factor, and about where

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._anchor: QPointF | None = None
        self._dragging = False
        self.handler: Handler | None = None
        self._taken: tuple[Handler, Qt.MouseButton] | None = None
        widget.setMouseTracking(True)
        widget.installEventFilter(self)

    def cancel(self) -> bool:
        """Whether there was a gesture to drop."""
        taken, self._taken = self._taken, None
        handler = taken[0] if taken else self.handler
        return bool(handler and handler.cancel()) or taken is not None

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            if event.type() == QEvent.Type.MouseButtonPress and (typing := QApplication.focusWidget()):
                typing.clearFocus()  # which ends an entry, and gives the single keys back to the tools
            if event.type() == QEvent.Type.MouseMove and not event.buttons():
                self._forget_press()
            if not self._offer(event):
                self._on_mouse(event)
        elif isinstance(event, QWheelEvent):
            self.zoomed.emit(_ZOOM_PER_NOTCH ** (event.angleDelta().y() / _NOTCH), event.position())
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoomed.emit(1 + event.value(), event.position())
        else:
            return False
        return True

    def _forget_press(self) -> None:
        """Its release went elsewhere, as it does when a dialog or a menu opens in mid-drag."""
        self._anchor = None
        if self._taken:
            self.cancel()

    def _offer(self, event: QMouseEvent) -> bool:
        """To the tool. True if it is the tool's alone."""
        kind, position, modifiers = event.type(), event.position(), event.modifiers()
        if self._taken:
            handler, button = self._taken
            if kind == QEvent.Type.MouseMove:
                handler.move(position, modifiers)
            elif kind == QEvent.Type.MouseButtonRelease and event.button() == button:
                self._taken = None
                handler.release(position, modifiers)
            return True
        if (tool := self.handler) and self._anchor is None:
            if kind == QEvent.Type.MouseMove:
                tool.hover(position, modifiers)
            elif kind != QEvent.Type.MouseButtonRelease and tool.press(position, modifiers, event.button()):
                self._taken = tool, event.button()
        return self._taken is not None

    def _on_mouse(self, event: QMouseEvent) -> None:
        position = event.position()
        match event.type():
            case QEvent.Type.MouseButtonPress:
                self._anchor, self._dragging = position, False
            case QEvent.Type.MouseButtonDblClick:
                self.double_clicked.emit()
            case QEvent.Type.MouseMove if self._anchor is not None:
                self._dragging |= (position - self._anchor).manhattanLength() >= QApplication.startDragDistance()
                if self._dragging:
                    plain = event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers()
                    self.dragged.emit(position - self._anchor, plain)
                    self._anchor = position
            case QEvent.Type.MouseButtonRelease:
                still, self._anchor = self._anchor is not None and not self._dragging, None
                if still and event.button() == Qt.MouseButton.LeftButton:
                    self.clicked.emit(position)
                elif still and event.button() == Qt.MouseButton.RightButton:
                    self.right_clicked.emit(position)

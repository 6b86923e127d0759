"""Mouse events as gestures, the same in both views."""

from typing import Final

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

_ZOOM_PER_NOTCH: Final = 1.2
_NOTCH: Final = 120  # Qt's eighths of a degree


class Pointer(QObject):
    """Takes every mouse event from its widget, so VTK's own bindings never see one."""

    clicked = Signal(QPointF)
    double_clicked = Signal()
    dragged = Signal(QPointF, bool)  # how far, and whether with the left button alone
    zoomed = Signal(float, QPointF)  # by what factor, and about where

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._anchor: QPointF | None = None
        self._dragging = False
        widget.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._on_mouse(event)
        elif isinstance(event, QWheelEvent):
            self.zoomed.emit(_ZOOM_PER_NOTCH ** (event.angleDelta().y() / _NOTCH), event.position())
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoomed.emit(1 + event.value(), event.position())
        else:
            return False
        return True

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
                if self._anchor is not None and not self._dragging and event.button() == Qt.MouseButton.LeftButton:
                    self.clicked.emit(position)
                self._anchor = None

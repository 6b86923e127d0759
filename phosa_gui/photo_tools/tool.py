"""What the photo's tools share: which presses are theirs, and the tray that floats over the photo."""

from typing import TYPE_CHECKING, ClassVar, Final

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QPainter
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from phosa.model.mask import Pixel
from phosa.model.observation import Observation
from phosa.model.scene import Scene
from phosa_gui.document import Document
from phosa_gui.panels.widgets import fill

if TYPE_CHECKING:
    from phosa_gui.viewport.photo_view import PhotoView

_FOR_THE_VIEW: Final = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_TRAY_MARGIN: Final = 6
_TRAY_STYLE: Final = "#tray { background: palette(base); border: 1px solid palette(button); border-radius: 6px; }"


class Tool(QObject):
    """A `pointer.Handler`. The middle button, Shift and Ctrl are left to the view, to pan and select with."""

    name: ClassVar[str]
    hint: ClassVar[str]
    mesh_opacity: ClassVar[float] = 0.2  # the user must see the photo to correct it
    cursor: QCursor | Qt.CursorShape = Qt.CursorShape.CrossCursor

    def __init__(self, view: "PhotoView", document: Document) -> None:
        super().__init__(view)
        self.view, self.document = view, document
        self.pointer: QPointF | None = None  # None while it is outside the view
        self.tray = QFrame(view)
        self.tray.setObjectName("tray")
        self.tray.setStyleSheet(_TRAY_STYLE)
        self.tray.hide()
        self.tray.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.tray.setCursor(Qt.CursorShape.ArrowCursor)

    def furnish(self, *rows: QWidget) -> None:
        fill(self.tray, *rows, margins=(2, 2))

    @property
    def active(self) -> bool:
        return self.view.tool is self

    @property
    def scene(self) -> Scene:
        assert self.document.scene is not None
        return self.document.scene

    @property
    def selected(self) -> Observation | None:
        """Unless it is hidden."""
        wanted = {self.document.selection} - self.scene.hidden
        return next((each for each in self.scene.observations if each.id in wanted), None)

    def to_photo(self, position: QPointF) -> Pixel:
        """The nearest point within the photo."""
        point, camera = self.view.to_widget.inverted()[0].map(position), self.scene.camera
        return min(max(point.x(), 0), camera.width - 0.01), min(max(point.y(), 0), camera.height - 0.01)

    def enter(self) -> None:
        self.refresh()

    def refresh(self) -> None:
        """Brings the tray, the cursor and the picture in line with the tool's state."""
        if self.active:
            self.tray.setVisible(self.fill_tray())
            self.place_tray()
            self.view.setCursor(self.cursor)
            self.view.update()

    def place_tray(self) -> None:
        """At the bottom, unless it would cover less of the work at the top."""
        for layout in reversed(self.tray.findChildren(QLayout)):  # or it would keep the size of what it last held
            layout.activate()
        self.tray.resize(self.tray.sizeHint().boundedTo(self.view.size()))
        spare, work = self.view.size() - self.tray.size(), self.view.to_widget.mapRect(self.work_px())
        places = (
            QRectF(QPointF(spare.width() // 2, y), self.tray.size())
            for y in (spare.height() - _TRAY_MARGIN, _TRAY_MARGIN)
        )
        self.tray.move(min(places, key=lambda place: (place & work).height()).topLeft().toPoint())

    def press(self, position: QPointF, modifiers: Qt.KeyboardModifier, button: Qt.MouseButton) -> bool:
        right = button == Qt.MouseButton.RightButton
        if modifiers & _FOR_THE_VIEW or not (right or button == Qt.MouseButton.LeftButton):
            return False
        self.pointer = position
        taken = self.begin(position, negative=right or bool(modifiers & Qt.KeyboardModifier.AltModifier))
        self.refresh()
        return taken

    def hover(self, position: QPointF | None, modifiers: Qt.KeyboardModifier | None = None) -> None:
        self.pointer = position
        self.view.setCursor(self.cursor)
        self.view.update()

    def move(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.hover(position)

    def release(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.move(position, modifiers)
        self.end(position)
        self.refresh()

    def cancel(self) -> bool:
        dropped = self.drop()
        self.refresh()
        return dropped

    # Each tool's own.

    def begin(self, position: QPointF, negative: bool) -> bool:
        """Whether it takes the drag. `negative` is the right button, or Alt."""
        raise NotImplementedError

    def end(self, position: QPointF) -> None:
        raise NotImplementedError

    def drop(self) -> bool:
        """Whether there was a gesture in hand."""
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def fill_tray(self) -> bool:
        """Whether there is anything in it to show."""
        raise NotImplementedError

    def work_px(self) -> QRectF:
        return QRectF(*self.selected.mask.box) if self.selected else QRectF()

    def painted_id(self) -> str | None:
        """Whose mask the tool paints, in place of the view."""
        return None

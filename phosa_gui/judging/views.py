"""The photo, between two sides' overlay, 3D, front and top views. The mouse moves the two sides together."""

from collections import deque
from functools import partial
from typing import TYPE_CHECKING, Final

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from phosa_gui.judging.exhibits import Exhibits
from phosa_gui.pacer import Pacer, Refiner
from phosa_gui.theme import Theme
from phosa_gui.viewport import navigation
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.viewpoint import Viewpoint

if TYPE_CHECKING:
    from phosa_gui.judging.easel import Easel

OVERLAY, FREE = "overlay", "overview"
VIEWS: Final = {OVERLAY: "Overlay", FREE: "3D: drag to turn", "front": "Front", "top": "Top"}
SIDE_WIDTHS: Final = 2  # of the photo between them
_ZOOMS: Final = (0.1, 10.0)


class Panel(QWidget):
    def __init__(self, title: str, theme: Theme, ground: str = "canvas") -> None:
        super().__init__()
        self._title, self._theme, self._ground = title, theme, ground
        self.layers: tuple[QImage, ...] = ()
        self.setAccessibleName(title)

    def show_layers(self, *layers: QImage) -> None:
        self.layers = layers
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        colours = self._theme.colours
        ground = QColor(getattr(colours, self._ground))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), ground)
            for layer in self.layers:
                area = QRect()
                area.setSize(self.layers[0].size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
                area.moveCenter(self.rect().center())
                painter.drawImage(area, layer)
            tag = QRect(0, 0, self.fontMetrics().horizontalAdvance(self._title) + 12, self.fontMetrics().height() + 4)
            painter.fillRect(tag, ground)
            painter.setPen(QColor(colours.muted))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, self._title)


class Views(QWidget):
    """A view is drawn for both sides before either shows it, so that how long one takes tells nothing."""

    drawn = Signal()  # every view of a pair

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme, self._easels = theme, list["Easel"]()
        self.exhibits: Exhibits | None = None
        self.ready = False
        self.enlarged: str | None = None
        self.meshes_shown = True
        self._direction, self._zoom = Viewpoint.preset(FREE), 1.0
        self._stale: deque[str] = deque()
        self._in_turn = Pacer(self, self._draw_next, period_s=0.001, rest_per_work=0.0)
        self._turning = Refiner(self, partial(self._draw, FREE))
        self.panels = {name: (Panel(title, theme), Panel(title, theme)) for name, title in VIEWS.items()}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for side in range(2):
            layout.addLayout(grid := QGridLayout(), stretch=SIDE_WIDTHS)
            grid.setSpacing(2)
            for place, (name, panels) in enumerate(self.panels.items()):
                grid.addWidget(panels[side], *divmod(place, 2))
                pointer = Pointer(panels[side])
                pointer.double_clicked.connect(partial(self.enlarge, name))
                if name != OVERLAY:
                    pointer.zoomed.connect(self._zoom_by)
                if name == FREE:
                    pointer.dragged.connect(self._turn)
        self.photo = Panel("Photo", theme, "window")
        layout.insertWidget(1, self.photo, stretch=1)
        theme.changed.connect(self._redraw)

    def attach(self) -> None:
        """Once VTK has loaded."""
        from phosa_gui.judging.easel import Easel

        self._easels = [Easel(self), Easel(self)]
        self._redraw()

    def detach(self) -> None:
        while self._easels:
            self._easels.pop().close()

    def show_exhibits(self, exhibits: Exhibits | None) -> None:
        self.exhibits, self.ready, self.meshes_shown = exhibits, False, True
        self._direction, self._zoom = Viewpoint.preset(FREE), 1.0
        for panel in self.findChildren(Panel):
            panel.show_layers()
        self._redraw()

    def enlarge(self, name: str) -> None:
        """Or shows all four again, if it is enlarged already."""
        self.enlarged = None if name == self.enlarged else name
        for each, panels in self.panels.items():
            for panel in panels:
                panel.setVisible(self.enlarged in (None, each))
        self._redraw()

    def toggle_meshes(self) -> None:
        self.meshes_shown = not self.meshes_shown
        self._draw(OVERLAY)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._redraw()

    def _turn(self, shift: QPointF) -> None:
        self._direction = navigation.orbited(self._direction, shift)
        self._turning.respond()

    def _zoom_by(self, factor: float) -> None:
        self._zoom = min(max(self._zoom * factor, _ZOOMS[0]), _ZOOMS[1])
        self._stale.extend(name for name in VIEWS if name not in (OVERLAY, *self._stale))
        self._in_turn.request()

    def _redraw(self) -> None:
        self._stale = deque(VIEWS)
        self._in_turn.request()

    def _draw_next(self) -> None:
        if not (self.exhibits and self._easels and self._stale):
            return
        self.photo.show_layers(self.exhibits.pyramid.at_least(self.photo.width() * self.devicePixelRatioF()).copy())
        self._draw(self._stale.popleft())
        if self._stale:
            self._in_turn.request()
        elif not self.ready:
            self.ready = True
            self.drawn.emit()

    def _draw(self, name: str, fine: bool = True) -> None:
        if not (self.exhibits and self._easels and self.enlarged in (None, name)):
            return
        panels, sides = self.panels[name], zip(self._easels, self.exhibits.sides, strict=True)
        size = panels[0].size().expandedTo(QSize(1, 1))
        if name == OVERLAY:
            photo = self.exhibits.pyramid.at_least(size.width() * self.devicePixelRatioF()).copy()
            size = photo.size().scaled(size, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
            layers = [(photo, easel.overlay(side, size) if self.meshes_shown else QImage()) for easel, side in sides]
            for panel, both in zip(panels, layers, strict=True):
                panel.show_layers(*both)
            return
        direction = self._direction if name == FREE else Viewpoint.preset(name)
        viewpoints = self.exhibits.viewpoints(direction, size.width() / size.height(), self._zoom)
        for panel, (easel, side), viewpoint in zip(panels, sides, viewpoints, strict=True):
            panel.show_layers(easel.view(side, viewpoint, size, self._theme.colours, fine))

"""The photo, with masks, meshes, keypoints and the active tool over it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from phosa.model import appearance
from phosa.model.mask import Box
from phosa.model.scene import Scene
from phosa_gui.document import Document
from phosa_gui.pacer import Refiner
from phosa_gui.photo_tools.grid import Grid
from phosa_gui.photo_tools.tool import Tool
from phosa_gui.reading import Opened
from phosa_gui.theme import Theme
from phosa_gui.viewport import figures, marks, mismatch
from phosa_gui.viewport.picking import pick_in_photo
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.pyramid import Pyramid

if TYPE_CHECKING:
    from phosa_gui.viewport.mesh_layer import MeshLayer

_MOST_ZOOM: Final = 32.0  # widget pixels for each of the photo's
_MISMATCH_SIZE: Final = QSize(640, 640)  # at most, which keeps it quick in a large window


@dataclass(frozen=True)
class Layers:
    masks: bool = True
    keypoints: bool = True
    meshes: bool = True
    mismatch: bool = False
    opacity: float = 0.9


class PhotoView(QWidget):
    menu_asked = Signal(QPoint)  # for the selection, at a point of the screen

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self._document, self._theme = document, theme
        self.layers = Layers()
        self._pyramid: Pyramid | None = None
        self.photo_px = QRectF(0, 0, 1, 1)
        self._zoom, self._centre_px = 1.0, QPointF()  # a zoom of 1 fits the whole photo
        self._mesh_layer: MeshLayer | None = None
        self._scene: Scene | None = None  # the one painted, which the meshes' picture is of
        self._meshes: tuple[QRectF, QImage] | None = None
        self._mismatch: tuple[QRectF, QImage] | None = None
        self._refiner = Refiner(self, self._draw)
        self.tool: Tool | None = None

        pointer = self._pointer = Pointer(self)
        pointer.clicked.connect(self._select_at)
        pointer.right_clicked.connect(self._ask_menu)
        pointer.double_clicked.connect(self.fit)
        pointer.dragged.connect(self.pan)
        pointer.zoomed.connect(self.zoom_by)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._refiner.follow)
        document.changed_by_user.connect(self._refiner.respond)
        document.selection_changed.connect(self._refiner.respond)
        theme.changed.connect(self.update)

    def attach(self, mesh_layer: "MeshLayer") -> None:
        """Until VTK has loaded, everything but the meshes is drawn."""
        self._mesh_layer = mesh_layer
        self._refiner.respond()

    def detach(self) -> None:
        if self._mesh_layer:
            self._mesh_layer.close()
        self._mesh_layer = None

    @property
    def to_widget(self) -> QTransform:
        """From the photo's pixels."""
        corner = QRectF(self.rect()).center() - self._centre_px * self._scale
        return QTransform(self._scale, 0, 0, self._scale, corner.x(), corner.y())

    def shows(self, position: QPointF) -> bool:
        """Whether the photo reaches there."""
        return self.to_widget.mapRect(self.photo_px).contains(position)

    def id_at(self, position: QPointF) -> str | None:
        point_px = np.array(self.to_widget.inverted()[0].map(position).toTuple())
        return pick_in_photo(self._scene, point_px, meshes_shown=self._meshes is not None) if self._scene else None

    def use(self, tool: Tool | None) -> None:
        self._pointer.cancel()
        if self.tool:
            self.tool.tray.hide()
        self.tool = self._pointer.handler = tool
        self.unsetCursor()
        self.update()

    def pan(self, shift: QPointF) -> None:
        self._look(self._zoom, self._centre_px - shift / self._scale)

    def set_layers(self, **changes: Any) -> None:
        self.layers = replace(self.layers, **changes)
        self._refiner.respond()

    def fit(self) -> None:
        self._look(1.0, self.photo_px.center())

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        fixed_px = self._centre_px if about is None else self.to_widget.inverted()[0].map(about)
        zoom = max(1.0, self._zoom * min(factor, _MOST_ZOOM / self._scale))
        self._look(zoom, fixed_px + (self._centre_px - fixed_px) * (self._zoom / zoom))

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._look(self._zoom, self._centre_px)
        if self.tool:
            self.tool.place_tray()

    def leaveEvent(self, _: QEvent) -> None:
        if self.tool:
            self.tool.hover(None)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.colours.canvas))
            if self._pyramid and self._scene:
                painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
                area = self.to_widget.mapRect(self.photo_px)
                painter.drawImage(area, self._pyramid.at_least(area.width() * self.devicePixelRatioF()))
                self._paint_layers(painter, self._scene)

    def _paint_layers(self, painter: QPainter, scene: Scene) -> None:
        to_widget, colours = self.to_widget, appearance.colours(scene)
        layers, tool = self.layers, self.tool
        shown = [each for each in scene.observations if each.id not in scene.hidden]
        meshed = {instance.id for instance in scene.instances} if self._meshes else set()
        painter.setOpacity(layers.opacity)
        for each in shown if layers.masks else ():
            fill = 0.2 if tool else 0.1 if each.id in meshed else 0.4
            if not (tool and each.id == tool.painted_id()):
                marks.paint_mask(painter, to_widget, each.mask, colours[each.id], fill)
        for picture, opacity in ((self._meshes, tool.mesh_opacity if tool else 1.0), (self._mismatch, 1.0)):
            if picture:
                painter.setOpacity(layers.opacity * opacity)
                painter.drawImage(to_widget.mapRect(picture[0]), picture[1])
        painter.setOpacity(layers.opacity)
        painter.setClipRect(to_widget.mapRect(self.photo_px))  # where the meshes end too
        for each in shown if layers.keypoints and not tool else ():
            if each.landmarks:
                figure = figures.of_person_within(each.landmarks, each.mask.box)
                marks.paint_keypoints(painter, to_widget, figure, colours[each.id])
        for thing in scene.instances if layers.keypoints and not tool else ():
            if thing.shape.keypoints and thing.id not in scene.hidden:
                marks.paint_keypoints(painter, to_widget, figures.of_object(thing, scene.camera), colours[thing.id])
        painter.setOpacity(1.0)
        painter.setClipping(False)
        for each in shown:
            if each.id == self._document.selection:
                marks.paint_selection(painter, to_widget, each, colours[each.id])
        if self._mismatch:
            key = marks.paint_tag(painter, QPointF(), "Mask not covered", mismatch.UNCOVERED)
            marks.paint_tag(painter, key.bottomRight(), "Silhouette spills", mismatch.SPILT)
        if tool:
            tool.paint(painter)

    @property
    def _scale(self) -> float:
        return self._zoom * min(self.width() / self.photo_px.width(), self.height() / self.photo_px.height())

    def _look(self, zoom: float, centre_px: QPointF) -> None:
        """As near as can be without leaving an edge of the view empty that the photo could fill."""
        self._zoom = zoom
        middle_px = np.array(self.photo_px.center().toTuple())
        slack_px = np.maximum(middle_px - np.array(self.size().toTuple()) / (2 * self._scale), 0)
        self._centre_px = QPointF(*np.clip(np.array(centre_px.toTuple()), middle_px - slack_px, middle_px + slack_px))
        self.update()  # at once, with the last picture of the meshes moved along
        self._refiner.follow()

    def _draw(self, fine: bool) -> None:
        scene = self._scene = self._document.scene
        self._meshes = self._mismatch = None
        shown = self.to_widget.mapRect(self.photo_px).toRect() & self.rect()
        if scene and scene.instances and not shown.isEmpty():
            window = self.to_widget.inverted()[0].mapRect(QRectF(shown))
            box = Box(window.x(), window.y(), window.width(), window.height())
            if self._mesh_layer and self.layers.meshes:
                self._meshes = window, self._mesh_layer.draw(scene, self._document.selection, box, shown.size(), fine)
                if fine and self._mesh_layer.unfinished:
                    self._refiner.refine()
            if self.layers.mismatch:
                size = shown.size().boundedTo(shown.size().scaled(_MISMATCH_SIZE, Qt.AspectRatioMode.KeepAspectRatio))
                self._mismatch = window, mismatch.picture(scene, Grid(box, size.width() or 1, size.height() or 1))
        self.update()

    def _on_opened(self, opened: Opened) -> None:
        photo = opened.project.photo
        self._pyramid, self.photo_px = opened.pyramid, QRectF(0, 0, photo.width, photo.height)
        self._scene, self._meshes, self._mismatch = opened.project.scene, None, None
        self.fit()

    def _ask_menu(self, position: QPointF) -> None:
        self._select_at(position)
        self.menu_asked.emit(self.mapToGlobal(position.toPoint()))

    def _select_at(self, position: QPointF) -> None:
        if self._scene:
            self._document.select(self.id_at(position))

"""The photo, with masks, meshes and keypoints over it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from phosa.model import appearance
from phosa.model.mask import Box
from phosa.model.scene import Scene
from phosa_gui.document import Document
from phosa_gui.pacer import Refiner
from phosa_gui.reading import Opened
from phosa_gui.theme import Theme
from phosa_gui.viewport import marks
from phosa_gui.viewport.picking import pick_in_photo
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.pyramid import Pyramid

if TYPE_CHECKING:
    from phosa_gui.viewport.mesh_layer import MeshLayer

_MOST_ZOOM: Final = 32.0  # widget pixels for each of the photo's


@dataclass(frozen=True)
class Layers:
    masks: bool = True
    keypoints: bool = True
    meshes: bool = True
    opacity: float = 0.9


class PhotoView(QWidget):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self._document, self._theme = document, theme
        self.layers = Layers()
        self._pyramid: Pyramid | None = None
        self._photo = QRectF(0, 0, 1, 1)
        self._zoom, self._centre_px = 1.0, QPointF()  # a zoom of 1 fits the whole photo
        self._mesh_layer: MeshLayer | None = None
        self._scene: Scene | None = None  # the one painted, which the meshes' picture is of
        self._meshes: tuple[QRectF, QImage] | None = None
        self._refiner = Refiner(self, self._draw)

        pointer = Pointer(self)
        pointer.clicked.connect(self._select_at)
        pointer.double_clicked.connect(self.fit)
        pointer.dragged.connect(lambda shift: self._look(self._zoom, self._centre_px - shift / self._scale))
        pointer.zoomed.connect(self.zoom_by)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._refiner.follow)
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

    def set_layers(self, **changes: Any) -> None:
        self.layers = replace(self.layers, **changes)
        self._refiner.respond()

    def fit(self) -> None:
        self._look(1.0, self._photo.center())

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        fixed_px = self._centre_px if about is None else self.to_widget.inverted()[0].map(about)
        zoom = max(1.0, self._zoom * min(factor, _MOST_ZOOM / self._scale))
        self._look(zoom, fixed_px + (self._centre_px - fixed_px) * (self._zoom / zoom))

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._look(self._zoom, self._centre_px)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.colours.canvas))
            if self._pyramid and self._scene:
                painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
                area = self.to_widget.mapRect(self._photo)
                painter.drawImage(area, self._pyramid.at_least(area.width() * self.devicePixelRatioF()))
                self._paint_layers(painter, self._scene)

    def _paint_layers(self, painter: QPainter, scene: Scene) -> None:
        to_widget, colours = self.to_widget, appearance.colours(scene)
        meshed = {instance.id for instance in scene.instances} if self._meshes else set()
        painter.setOpacity(self.layers.opacity)
        for each in scene.observations if self.layers.masks else ():
            marks.paint_mask(painter, to_widget, each.mask, colours[each.id], fill=0.1 if each.id in meshed else 0.4)
        if self._meshes:
            painter.drawImage(to_widget.mapRect(self._meshes[0]), self._meshes[1])
        for each in scene.observations if self.layers.keypoints else ():
            if each.landmarks:
                marks.paint_keypoints(painter, to_widget, each.landmarks, colours[each.id])
        painter.setOpacity(1.0)
        for each in scene.observations:
            if each.id == self._document.selection:
                marks.paint_selection(painter, to_widget, each, colours[each.id])

    @property
    def _scale(self) -> float:
        return self._zoom * min(self.width() / self._photo.width(), self.height() / self._photo.height())

    def _look(self, zoom: float, centre_px: QPointF) -> None:
        """As near as can be without leaving an edge of the view empty that the photo could fill."""
        self._zoom = zoom
        middle_px = np.array(self._photo.center().toTuple())
        slack_px = np.maximum(middle_px - np.array(self.size().toTuple()) / (2 * self._scale), 0)
        self._centre_px = QPointF(*np.clip(np.array(centre_px.toTuple()), middle_px - slack_px, middle_px + slack_px))
        self.update()  # at once, with the last picture of the meshes moved along
        self._refiner.follow()

    def _draw(self, fine: bool) -> None:
        scene = self._scene = self._document.scene
        self._meshes = None
        if scene and scene.instances and self._mesh_layer and self.layers.meshes:
            shown = self.to_widget.mapRect(self._photo).toRect() & self.rect()
            window = self.to_widget.inverted()[0].mapRect(QRectF(shown))
            size = shown.size() * (max(2.0, self.devicePixelRatioF()) if fine else 1.0)
            if not size.isEmpty():
                box = Box(window.x(), window.y(), window.width(), window.height())
                self._meshes = window, self._mesh_layer.draw(scene, self._document.selection, box, size)
        self.update()

    def _on_opened(self, opened: Opened) -> None:
        photo = opened.project.photo
        self._pyramid, self._photo = opened.pyramid, QRectF(0, 0, photo.width, photo.height)
        self._scene, self._meshes = opened.project.scene, None
        self.fit()

    def _select_at(self, position: QPointF) -> None:
        if self._scene:
            point_px = np.array(self.to_widget.inverted()[0].map(position).toTuple())
            self._document.select(pick_in_photo(self._scene, point_px, meshes_shown=self._meshes is not None))

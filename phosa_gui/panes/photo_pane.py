"""The photo view, with its buttons."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.panels.widgets import Slider, fill, label, titled, tool_button
from phosa_gui.theme import Theme
from phosa_gui.viewport.photo_view import PhotoView

if TYPE_CHECKING:
    from phosa_gui.viewport.surfaces import Surfaces


class PhotoPane(QWidget):
    def __init__(self, document: Document, engine: EngineClient, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.view = PhotoView(document, theme)
        self.opacity = Slider("Opacity of everything over the photo")
        self.opacity.setRange(0, 100)
        self.opacity.setValue(round(100 * self.view.layers.opacity))
        self.opacity.setMaximumWidth(90)
        self.opacity.valueChanged.connect(lambda percent: self.view.set_layers(opacity=percent / 100))
        words = Qt.ToolButtonStyle.ToolButtonTextOnly
        layers = [tool_button(actions[name], words) for name in ("masks", "keypoints", "meshes")]
        fill(self, titled("Photo", self.view, *layers, label(" "), self.opacity, tool_button(actions["whole_photo"])))

    def attach(self, surfaces: "Surfaces") -> None:
        """Once VTK has loaded."""
        from phosa_gui.viewport.mesh_layer import MeshLayer

        self.view.attach(MeshLayer(self.view, surfaces))

    def detach(self) -> None:
        self.view.detach()

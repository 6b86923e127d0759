"""The photo view, with its buttons and tools."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from phosa_gui.background import Background
from phosa_gui.document import SELECT, Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.panels.widgets import Slider, beside_tools, fill, label, titled, tool_button
from phosa_gui.photo_tools.adding import Adding
from phosa_gui.photo_tools.brush import Brush
from phosa_gui.photo_tools.clicking import Clicking
from phosa_gui.photo_tools.keypoints import Keypoints
from phosa_gui.photo_tools.outliner import Outliner
from phosa_gui.theme import Theme
from phosa_gui.viewport.photo_view import PhotoView

if TYPE_CHECKING:
    from phosa_gui.viewport.mesh_layer import MeshLayer


class PhotoPane(QWidget):
    def __init__(self, document: Document, engine: EngineClient, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document, self._loader = document, Background(self)
        self.view = PhotoView(document, theme)
        outliner = Outliner(self, document, engine)
        self.adding, self.clicking = Adding(self.view, document, outliner), Clicking(self.view, document, outliner)
        self.brush, self.keypoints = Brush(self.view, document), Keypoints(self.view, document, actions)
        self._tools = {tool.name: tool for tool in (self.adding, self.clicking, self.brush, self.keypoints)}
        document.tool_changed.connect(self._change_tool)
        for changed in (document.selection_changed, document.changed_by_user):
            changed.connect(self._refresh_tool)

        self.opacity = Slider("Opacity of everything over the photo")
        self.opacity.setRange(0, 100)
        self.opacity.setValue(round(100 * self.view.layers.opacity))
        self.opacity.setMinimumWidth(40)
        self.opacity.setMaximumWidth(64)
        self.opacity.valueChanged.connect(lambda percent: self.view.set_layers(opacity=percent / 100))
        words = Qt.ToolButtonStyle.ToolButtonTextOnly
        layers = [tool_button(actions[name], words) for name in ("masks", "keypoints", "meshes", "mismatch")]
        body = beside_tools(self.view, *(tool_button(actions[name]) for name in (SELECT, *self._tools)))
        fill(self, titled("Photo", body, *layers, label(" "), self.opacity, tool_button(actions["whole_photo"])))

    def attach(self, mesh_layer: "MeshLayer") -> None:
        """Once VTK has loaded."""
        self.view.attach(mesh_layer)
        self._loader.run(lambda: import_module("scipy.ndimage"), lambda _: None)  # or the first click would stall

    def detach(self) -> None:
        self._loader.close()
        self.view.detach()

    def _change_tool(self) -> None:
        self.view.use(tool := self._tools.get(self._document.tool))
        if tool:
            self._document.hint(tool.hint)
            tool.enter()

    def _refresh_tool(self) -> None:
        if self.view.tool:
            self.view.tool.refresh()

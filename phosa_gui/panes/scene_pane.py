"""The 3D view, with its buttons."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.panels.widgets import fill, titled, tool_button
from phosa_gui.theme import Theme
from phosa_gui.viewport.scene_view import SceneView

if TYPE_CHECKING:
    from phosa_gui.viewport.surfaces import Surfaces


class ScenePane(QWidget):
    def __init__(self, document: Document, engine: EngineClient, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.view = SceneView(document, theme)
        words = Qt.ToolButtonStyle.ToolButtonTextOnly
        presets = [tool_button(actions[name], words) for name in ("overview", "photo", "front", "side", "top")]
        framing = [tool_button(actions[name]) for name in ("frame", "frame_all")]
        fill(self, titled("3D", self.view, *presets, *framing, note="1 m grid"))

    def attach(self, surfaces: "Surfaces") -> None:
        """Once VTK has loaded."""
        from phosa_gui.viewport.scene_renderer import SceneRenderer

        self.view.attach(SceneRenderer(self.view, surfaces))

    def detach(self) -> None:
        self.view.detach()

"""The scene tree over the inspector."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.panels.inspector import Inspector
from phosa_gui.panels.scene_tree import SceneTree
from phosa_gui.panels.widgets import fill, split, titled
from phosa_gui.theme import Theme


class SidePane(QWidget):
    def __init__(self, document: Document, engine: EngineClient, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.tree, self.inspector = SceneTree(document), Inspector(document)
        parts = titled("Scene", self.tree), titled("Inspector", self.inspector)
        fill(self, split(Qt.Orientation.Vertical, parts, (300, 360), (1, 1)))
        self.setMinimumWidth(220)

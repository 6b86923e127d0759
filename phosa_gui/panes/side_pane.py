"""The scene tree over the inspector."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from phosa_gui.actions.selection import MENUS
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.inspecting.selection import Selection
from phosa_gui.panels.inspector import Inspector
from phosa_gui.panels.scene_tree import SceneTree
from phosa_gui.panels.widgets import fill, split, titled, tool_button
from phosa_gui.theme import Theme


class SidePane(QWidget):
    def __init__(self, document: Document, engine: EngineClient, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.selection = Selection(self, document, engine)
        self.menu = QMenu(self)
        for group in MENUS["&Selection"]:
            self.menu.addSeparator()
            self.menu.addActions([actions[each.name] for each in group])
        self.tree = SceneTree(document, self.selection, actions, self.menu)
        self.inspector = Inspector(document, self.selection, theme, actions)
        tree = titled("Scene", self.tree, tool_button(actions["show_all"], Qt.ToolButtonStyle.ToolButtonTextOnly))
        fill(self, split(Qt.Orientation.Vertical, (tree, self.inspector), (210, 470), (1, 1)))
        self.setMinimumWidth(260)

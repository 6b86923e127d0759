"""The scene tree over the inspector."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from phosa_gui.actions.selection import MENUS
from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.inspecting.notes import WARNING_INK
from phosa_gui.inspecting.selection import Selection
from phosa_gui.panels.inspector import Inspector
from phosa_gui.panels.scene_tree import SceneTree
from phosa_gui.panels.widgets import fill, split, titled, tool_button
from phosa_gui.theme import Theme, icon


class SidePane(QWidget):
    def __init__(self, document: Document, engine: EngineClient, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.selection = Selection(self, document, engine)
        self.menu = QMenu(self)
        for group in MENUS["&Selection"]:
            self.menu.addSeparator()
            self.menu.addActions([actions[each.name] for each in group])
        self.tree: SceneTree = SceneTree(document, self.selection, actions, self.menu)
        self.inspector: Inspector = Inspector(document, self.selection, theme, actions)
        self._next_flagged = actions["next_flagged"]
        self.flagged = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.flagged.setIcon(icon("alert", WARNING_INK))
        self.flagged.setToolTip(self._next_flagged.toolTip())
        self.flagged.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.flagged.clicked.connect(self.tree.select_next_flagged)
        self.tree.refreshed.connect(self._count_flagged)
        show_all = tool_button(actions["show_all"], Qt.ToolButtonStyle.ToolButtonTextOnly)
        tree = titled("Scene", self.tree, self.flagged, show_all)
        fill(self, split(Qt.Orientation.Vertical, (tree, self.inspector), (200, 480), (1, 1)))
        self._count_flagged()

    def offer_menu(self, point: QPoint) -> None:
        if self.isVisible() and self.selection.observation:  # another workspace may have borrowed the 3D view
            self.menu.popup(point)

    def _count_flagged(self) -> None:
        self._next_flagged.setEnabled(bool(self.tree.flagged))
        self.flagged.setText(f"{len(self.tree.flagged)} to check")
        self.flagged.setVisible(bool(self.tree.flagged))

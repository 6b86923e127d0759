"""The window's toolbar, and its menu of recent files."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QWidget

from phosa_gui.files import Files
from phosa_gui.panels.widgets import tool_button
from phosa_gui.preferences import Preferences
from phosa_gui.wording import literal


def toolbar(actions: Mapping[str, QAction]) -> QToolBar:
    bar = QToolBar(movable=False, iconSize=QSize(18, 18))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.addActions([actions[name] for name in ("open", "save", "export")])
    bar.addSeparator()
    for name in ("undo", "redo"):
        bar.addWidget(tool_button(actions[name]))
    bar.addSeparator()
    bar.addActions([actions["scene"], actions["library"]])
    return bar


class RecentMenu(QMenu):
    def __init__(self, parent: QWidget, preferences: Preferences, files: Files) -> None:
        super().__init__("Open recent", parent)
        self._preferences, self._files = preferences, files
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        for file in self._preferences.recent_files:
            self.addAction(literal(file.path), partial(self._files.open_recent, file))
        if self.isEmpty():
            self.addAction("No recent files").setEnabled(False)

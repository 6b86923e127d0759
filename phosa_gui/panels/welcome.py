"""What a start with no file shows: a drop target, the built-in example and recent files."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QPixmap
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from phosa.library.example import example_files
from phosa_gui.panels.widgets import column, label
from phosa_gui.preferences import RecentFile
from phosa_gui.theme import icon
from phosa_gui.wording import literal

_COLUMN_WIDTH: Final = 320


class Welcome(QWidget):
    recent_chosen = Signal(object)  # a RecentFile

    def __init__(self, open_action: QAction, example_action: QAction, recent: Sequence[RecentFile]) -> None:
        super().__init__()
        self.open_button = QPushButton(open_action.text().replace("&", ""))
        self.open_button.setObjectName("primary")
        self.open_button.clicked.connect(open_action.trigger)
        self._target = QFrame()
        self._target.setObjectName("drop")
        self._target.setMinimumHeight(165)
        sign = QToolButton()
        sign.setIcon(icon("image-plus-outline"))
        sign.setIconSize(QSize(44, 44))
        sign.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        sign.clicked.connect(open_action.trigger)
        inside = QVBoxLayout(self._target)
        inside.addStretch()
        for part in (sign, label("Drop a photo, a project or a folder of results here", "large"), self.open_button):
            inside.addWidget(part, alignment=Qt.AlignmentFlag.AlignHCenter)
        inside.addStretch()
        inside.setSpacing(10)

        picture = QPixmap(str(example_files()[0]))
        picture = picture.scaledToWidth(2 * _COLUMN_WIDTH, Qt.TransformationMode.SmoothTransformation)
        self.example_button = QToolButton()
        self.example_button.setIcon(QIcon(picture))
        self.example_button.setIconSize(picture.size() / 2)
        self.example_button.setText("Open the example")
        self.example_button.setToolTip(example_action.toolTip())
        self.example_button.setCursor(Qt.CursorShape.PointingHandCursor)
        self.example_button.clicked.connect(example_action.trigger)
        self.recent_buttons = [self._link(file) for file in recent]
        links: Sequence[QWidget] = self.recent_buttons or (label("Files that you open will be listed here.", "muted"),)

        grid = QGridLayout(self)
        grid.setHorizontalSpacing(32)
        grid.setVerticalSpacing(20)
        strapline = label("One photo becomes a 3D scene of its people and the things they use.", "muted")
        grid.addWidget(column(label("PHOSA Studio", "title"), strapline, spacing=4), 1, 1, 1, 2)
        grid.addWidget(self._target, 2, 1, 1, 2)
        example_heading = label("Or try the example, with no download", "heading")
        grid.addWidget(column(example_heading, self.example_button, None, spacing=6), 3, 1)
        grid.addWidget(column(label("Recent", "heading"), *links, None, spacing=6), 3, 2)
        grid.setColumnMinimumWidth(2, _COLUMN_WIDTH)
        for margin_row, margin_column in ((0, 0), (4, 3)):
            grid.setRowStretch(margin_row, 1)
            grid.setColumnStretch(margin_column, 1)

    def set_hovered(self, hovered: bool) -> None:
        self._target.setProperty("hovered", hovered)
        self._target.style().polish(self._target)

    def _link(self, file: RecentFile) -> QPushButton:
        name = self.fontMetrics().elidedText(Path(file.path).name, Qt.TextElideMode.ElideMiddle, _COLUMN_WIDTH - 20)
        link = QPushButton(literal(name))
        link.setObjectName("link")
        link.setToolTip(f"<nobr>{html.escape(file.path)}</nobr>")
        link.setCursor(Qt.CursorShape.PointingHandCursor)
        link.clicked.connect(lambda: self.recent_chosen.emit(file))
        return link

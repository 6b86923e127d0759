"""The filmstrip, under its filters, its progress and its buttons."""

from collections.abc import Mapping
from typing import Final

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QWidget

from phosa.formats.verdicts import Verdict
from phosa_gui.inspecting.fields import Field
from phosa_gui.panels.widgets import ElidedLabel, ProgressLine, fill, tool_button
from phosa_gui.review.filmstrip import Filmstrip
from phosa_gui.review.frames import STATES, Filter
from phosa_gui.review.review import Review
from phosa_gui.theme import FIELD_STYLE, Theme

_FIELD_WIDTH: Final = 140


class ReviewPane(QWidget):
    def __init__(self, review: Review, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._review, self._theme = review, theme
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that a click first ends any typing in the inspector
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.strip, self.progress = Filmstrip(review, theme), ProgressLine()
        self.position, self.tally = ElidedLabel("heading"), ElidedLabel("muted")
        self.state, self.category = QComboBox(), QComboBox()
        self.state.addItems(list(STATES))
        for box, tip in ((self.state, "Which photos to list"), (self.category, "List only photos with this")):
            box.setToolTip(tip)
            box.setAccessibleName(tip)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.currentIndexChanged.connect(self._narrow)
        self.search = Field("Find by name", "List only photos with this in their name")
        self.search.setPlaceholderText("Find by name")
        self.search.committed.connect(self._search)
        for part in (self.category, self.search):
            part.setFixedWidth(_FIELD_WIDTH)

        header = QHBoxLayout(bar := QWidget())
        header.setContentsMargins(8, 3, 6, 3)
        header.setSpacing(4)
        header.addWidget(self.position, stretch=2)
        header.addWidget(self.tally, stretch=3)
        for part in (self.search, self.category, self.state):
            header.addWidget(part)
        header.addSpacing(8)
        worded = Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        self.buttons = {
            name: tool_button(actions[name], worded) if name in ("accept", "reject") else tool_button(actions[name])
            for name in ("previous_photo", "next_photo", "accept", "reject", "close_results")
        }
        for button in self.buttons.values():
            header.addWidget(button)
        fill(self, self.progress, bar, self.strip)
        self.hide()
        review.opened.connect(self._on_opened)
        for changed in (review.listed, review.changed):
            changed.connect(self._refresh)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.search.setStyleSheet(FIELD_STYLE.format(self._theme.colours))

    def _on_opened(self) -> None:
        names = {each.category for frame in self._review.frames.values() for each in frame.result.instances}
        with QSignalBlocker(self.state), QSignalBlocker(self.category):
            self.state.setCurrentIndex(0)
            self.category.clear()
            self.category.addItem("Any category", None)
            for name in sorted(names):
                self.category.addItem(name, name)
        self.search.show_text("")

    def _search(self, typed: str) -> None:
        self.search.show_text(typed.strip())
        self._narrow()

    def _narrow(self) -> None:
        self._review.narrow(Filter(self.state.currentText(), self.category.currentData(), self.search.text()))

    def _refresh(self) -> None:
        review = self._review
        self.setVisible(review.folder is not None)
        if review.folder is None:
            return
        place = f"{review.row + 1:,} of {len(review.rows):,}" if review.rows else "no photo passes the filters"
        self.position.setText(f"{review.folder.name}: {place}")
        tally = review.tally
        counts = (f"{tally[each]:,} {each}" for each in Verdict)
        self.tally.setText(", ".join([*counts, f"{tally[None]:,} to review"]))
        self.progress.set_share(1 - tally[None] / len(review.frames))

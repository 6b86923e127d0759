"""The window's last line: what the tool does, and what is being saved or exported."""

from typing import Final

from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolButton

from phosa_gui.panels.widgets import ElidedLabel, ProgressLine, row
from phosa_gui.theme import icon

USUAL_HINT: Final = (
    "Click to select. N adds what was missed, B brushes a mask, J drags keypoints, G moves, P pins a contact. "
    "F1 lists every key."
)
REVIEW_HINT: Final = (
    "Least confident first. Left and Right step, Enter accepts, D rejects. Corrections are saved as you make them."
)
LIBRARY_HINT: Final = "Changes are saved in your library as you make them, and Undo takes them back. F1 lists the keys."
_WIDEST_ACTIVITY: Final = 480


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.usual_hint = USUAL_HINT
        self.hint, self.activity = ElidedLabel("muted"), ElidedLabel()
        self.activity.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.progress = ProgressLine()
        self.progress.setFixedWidth(120)
        self.cancel = QToolButton()
        self.cancel.setToolTip("Cancel the export")
        self.cancel.setIcon(icon("close"))
        self.cancel.setFixedSize(20, 20)
        self.addWidget(row(self.hint, margins=(6, 0)), 1)
        for part in (self.activity, self.progress, self.cancel):
            self.addPermanentWidget(part)
        self.setFixedHeight(max(self.fontMetrics().height(), 20) + 5)
        self.show_progress(None)
        self.report("")

    def show_hint(self, text: str = "") -> None:
        self.hint.setText(text or self.usual_hint)

    def report(self, text: str = "") -> None:
        self.activity.setText(text)
        self.activity.setFixedWidth(min(self.fontMetrics().horizontalAdvance(text) + 8, _WIDEST_ACTIVITY))

    def show_progress(self, share: float | None) -> None:
        self.progress.set_share(share or 0.0)
        for part in (self.progress, self.cancel):
            part.setVisible(share is not None)

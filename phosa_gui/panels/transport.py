"""Run, pause and step; the timeline; and how far the fit or a download has come."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Final, get_args

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from phosa.model.edits import Restart
from phosa.model.settings import RecipeName
from phosa.model.snapshot import Stage
from phosa_gui.document import Document
from phosa_gui.fit import Fit, State
from phosa_gui.pacer import Pacer
from phosa_gui.panels.widgets import ElidedLabel, ProgressLine, Slider, column, label, tool_button

_STAGES: Final = {
    Stage.DETECT: "Finding people and objects",
    Stage.SEGMENT: "Cutting out masks",
    Stage.LANDMARKS: "Finding keypoints",
    Stage.PEOPLE: "Fitting bodies",
    Stage.OBJECTS: "Searching for object poses",
    Stage.ARRANGE: "Arranging the scene",
    Stage.DONE: "Finished",
}
_RECIPES: Final = {
    "default": "Our best arrangement",
    "paper": "The objective of the PHOSA paper",
    "independent": "Each person and object alone, with no arrangement",
}
_PATIENCE_S: Final = 2.0


class Transport(QWidget):
    def __init__(self, document: Document, fit: Fit, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document, self._fit = document, fit
        self.timeline = Slider("Timeline: drag back to any step, and press Run to go on from there")
        self.timeline.valueChanged.connect(document.scrub)
        self._step = label(role="muted")
        self._step.setFixedWidth(self.fontMetrics().horizontalAdvance("step 0000") + 8)
        self.status = ElidedLabel()
        self.progress = ProgressLine()
        self.recipe = QComboBox()
        self.recipe.setToolTip("Choosing a recipe runs the fit again, keeping your corrections")
        self.recipe.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for index, name in enumerate(get_args(RecipeName)):
            self.recipe.addItem(name.capitalize(), name)
            self.recipe.setItemData(index, _RECIPES[name], Qt.ItemDataRole.ToolTipRole)
        self.recipe.currentIndexChanged.connect(self._on_recipe)

        report = column(None, self.status, self.progress, None, margins=(8, 0), spacing=2)
        report.setMinimumWidth(240)
        report.setMaximumWidth(300)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 3, 8, 3)
        for part in (
            *(tool_button(actions[name]) for name in ("restart", "run", "step", "stop")),
            self.timeline,
            self._step,
            report,
            label("Recipe", "muted"),
            self.recipe,
            tool_button(actions["terms"], Qt.ToolButtonStyle.ToolButtonTextBesideIcon),
        ):
            layout.addWidget(part, stretch=part in (self.timeline, report))
        pacer = Pacer(self, self._refresh)
        document.changed.connect(pacer.request)
        fit.changed.connect(pacer.request)
        clock = QTimer(self, interval=1000)
        clock.timeout.connect(pacer.request)
        clock.start()

    def _on_recipe(self) -> None:
        settings = replace(self._document.settings, recipe=self.recipe.currentData())
        self._document.edit(Restart(), label="Change the recipe", settings=settings)

    def _refresh(self) -> None:
        frames, shown = self._document.timeline.frames, self._document.frame
        with QSignalBlocker(self.timeline), QSignalBlocker(self.recipe):
            self.recipe.setCurrentIndex(self.recipe.findData(self._document.settings.recipe))
            self.recipe.setEnabled(self._document.editable)
            self.timeline.setEnabled(len(frames) > 1)
            if not self.timeline.isSliderDown():
                self.timeline.setMaximum(max(len(frames) - 1, 0))
                self.timeline.setValue(sum(frame.step < shown.step for frame in frames) if shown else 0)
        self._step.setText(f"step {shown.step}" if shown and len(frames) > 1 else "")
        text, share = self._report()
        # A network may take many seconds over one step. A count shows that the studio has not hung.
        self.status.setText(f"{text} {self._fit.quiet_s:.0f} s" if self._fit.quiet_s > _PATIENCE_S else text)
        self.progress.set_share(share)

    def _report(self) -> tuple[str, float]:
        fit, shown = self._fit, self._document.frame
        if download := fit.download:
            amount = f"{download.done_bytes / 1e6:.0f} of {download.total_bytes / 1e6:.0f} MB"
            return f"Downloading {download.name}: {amount}", download.done_bytes / download.total_bytes
        if fit.waiting_for_engine:
            return "Starting the engine…", 0.0
        if shown is None:
            return "Not fitted: press Run" if fit.state is State.IDLE else "Starting…", 0.0
        stage = shown.snapshot.stage
        if stage is Stage.DONE and not self._document.scrubbed:
            return _STAGES[stage], 1.0
        if self._document.scrubbed:
            text = "Run goes on from this step" if self._document.editable else _STAGES[stage]
        elif fit.state is State.IDLE:
            text = "Unfinished: press Run to go on"
        else:
            text = f"{list(Stage).index(stage) + 1}/{len(Stage) - 1}  {_STAGES[stage]}"
            text += "…" if fit.state is State.RUNNING else " (paused)"
        return text, shown.snapshot.progress

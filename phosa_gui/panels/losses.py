"""The terms of the objective: a switch, a value, an explanation and a live curve for each."""

from dataclasses import replace
from itertools import cycle, groupby, pairwise
from typing import Final

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from phosa.model.edits import Refit
from phosa.model.scene import Redo
from phosa.model.snapshot import Stage
from phosa.model.terms import TERMS
from phosa_gui.document import Document
from phosa_gui.pacer import LIVE_PERIOD_S, Pacer
from phosa_gui.panels.widgets import swatch
from phosa_gui.theme import SOFT_INK, Theme
from phosa_gui.timeline import Frame

_PALETTE: Final = (
    *("#3f83e0", "#e5534b", "#35ad5f", "#9a6ae0", "#f08c28", "#26b3c4"),
    *("#e566b0", "#a3784f", "#c2b320", "#8891a0", "#7fcfa8", "#5a58c8"),
)
_COLOURS: Final = {term.name: QColor(colour) for term, colour in zip(TERMS, cycle(_PALETTE))}
_PERIOD_S: Final = 2 * LIVE_PERIOD_S
_FLOOR: Final = 1e-2  # where a loss of zero lies on the logarithmic axis


class TermList(QTreeWidget):
    def __init__(self, document: Document) -> None:
        super().__init__(columnCount=3)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self._document = document
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.items_by_name = {term.name: QTreeWidgetItem(self, [term.label, "", term.explanation]) for term in TERMS}
        for name, item in self.items_by_name.items():
            item.setIcon(0, swatch(_COLOURS[name]))
            item.setCheckState(0, Qt.CheckState.Checked)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignCenter)
            item.setForeground(2, SOFT_INK)
            for column in range(3):
                item.setToolTip(column, item.text(2))
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("000.000") + 8)
        self.itemChanged.connect(self._on_switched)
        document.changed.connect(Pacer(self, self._refresh, _PERIOD_S).request)

    def full_height(self) -> int:
        """With up to ten terms in sight."""
        self.ensurePolished()
        return min(len(TERMS), 10) * self.sizeHintForRow(0) + 4

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.text() == " ":
            event.accept()  # with the keyboard here, Space is for the switches
            return True
        return super().event(event)

    def _refresh(self) -> None:
        frame, without = self._document.frame, self._document.settings.without
        losses = frame.snapshot.losses if frame else {}
        with QSignalBlocker(self):
            for name, item in self.items_by_name.items():
                item.setCheckState(0, Qt.CheckState.Unchecked if name in without else Qt.CheckState.Checked)
                item.setText(1, _figure(losses[name]) if name in losses else "off" if name in without else "")

    def _on_switched(self) -> None:
        off = (name for name, item in self.items_by_name.items() if item.checkState(0) == Qt.CheckState.Unchecked)
        settings = replace(self._document.settings, without=tuple(off))
        self._document.edit(Refit(Redo.RELINK), label="switching a term", settings=settings)


class LossCurves(pg.PlotWidget):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(enableMenu=False)
        self._document, self._theme = document, theme
        plot = self.getPlotItem()
        plot.setMouseEnabled(x=False, y=False)
        plot.hideButtons()
        plot.setContentsMargins(0, 8, 8, 0)
        plot.getAxis("left").setWidth(46)
        plot.getAxis("bottom").setHeight(self.fontMetrics().height() + 10)
        plot.disableAutoRange()
        self.curves = {name: pg.PlotCurveItem(connect="finite", antialias=True) for name in _COLOURS}
        for name, curve in self.curves.items():
            curve.setPen(_COLOURS[name], width=1.5 * self.devicePixelRatioF())
            curve.setSegmentedLineMode("on")  # Qt strokes a thick path far more slowly than its separate lines
            plot.addItem(curve)
        self._cursor = plot.addLine(x=0)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._recolour()
        theme.changed.connect(self._recolour)
        document.changed.connect(Pacer(self, self._refresh, _PERIOD_S).request)

    def _recolour(self) -> None:
        colours = self._theme.colours
        self.setBackground(colours.base)
        self._cursor.setPen(colours.muted, style=Qt.PenStyle.DashLine)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.line)
            self.getAxis(side).setTextPen(colours.muted)

    def _refresh(self) -> None:
        timeline, shown = self._document.timeline.frames, self._document.frame
        frames = [frame for frame in timeline if frame.snapshot.losses]
        places = np.arange(len(frames))
        values = np.array([[frame.snapshot.losses.get(name, np.nan) for frame in frames] for name in self.curves])
        decades = np.log10(np.maximum(values, _FLOOR))
        # A stage weighs its terms in its own way, so no line joins two stages.
        same_stage = [one.snapshot.stage == two.snapshot.stage for one, two in pairwise(frames)]
        for curve, heights in zip(self.curves.values(), decades, strict=True):
            known = np.isfinite(heights)
            joined = np.append(known[:-1] & known[1:] & np.array(same_stage, bool), False)[: len(frames)]
            curve.setData(places[known], heights[known], connect=joined[known])
        finite = decades[np.isfinite(decades)]
        low, high = (int(np.floor(finite.min())), int(np.floor(finite.max())) + 1) if finite.size else (-1, 2)
        self.getAxis("left").setTicks([[(power, f"{10.0**power:g}") for power in range(low, high + 1)]])
        self.getAxis("bottom").setTicks([_stage_names(frames)])
        self.setRange(xRange=(0, max(len(frames) - 1, 10)), yRange=(low, high), padding=0.03)
        self._cursor.setVisible(shown is not None and shown is not timeline[-1])
        self._cursor.setValue(sum(frame.step < shown.step for frame in frames) if shown else 0)


def _stage_names(frames: list[Frame]) -> list[tuple[float, str]]:
    """Each under the middle of its curves."""
    stages = groupby(range(len(frames)), key=lambda place: frames[place].snapshot.stage)
    return [(float(np.mean(list(places))), stage.value) for stage, places in stages if stage is not Stage.DONE]


def _figure(loss: float) -> str:
    return f"{loss:.3f}" if loss < 10 else f"{loss:.1f}" if loss < 1e4 else f"{loss:.0e}"

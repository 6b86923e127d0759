"""A live curve for each term of the objective."""

from itertools import groupby, pairwise
from typing import Final

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent

from phosa.model.snapshot import Stage
from phosa_gui.document import Document
from phosa_gui.pacer import LIVE_PERIOD_S, Pacer
from phosa_gui.panels.terms import COLOURS
from phosa_gui.theme import Theme
from phosa_gui.timeline import Frame

_PERIOD_S: Final = 2 * LIVE_PERIOD_S
_FEWEST_STEPS: Final = 10  # that the axis spans
_FLOOR: Final = 1e-2  # where a loss of zero lies on the logarithmic axis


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
        self.curves = {name: pg.PlotCurveItem(connect="finite", antialias=True) for name in COLOURS}
        for curve in self.curves.values():
            curve.setSegmentedLineMode("on")  # Qt strokes a thick path far more slowly than its separate lines
            plot.addItem(curve)
        self._cursor = plot.addLine(x=0)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(160, 60)
        self.single_out(None)
        self._recolour()
        theme.changed.connect(self._recolour)
        pacer = Pacer(self, self._refresh, _PERIOD_S)
        for changed in (document.changed, plot.getViewBox().sigResized):
            changed.connect(pacer.request)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def single_out(self, chosen: str | None) -> None:
        for name, curve in self.curves.items():
            curve.setPen(COLOURS[name], width=(2.5 if name == chosen else 1.5) * self.devicePixelRatioF())
            curve.setOpacity(1.0 if chosen in (None, name) else 0.2)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _recolour(self) -> None:
        colours = self._theme.colours
        self.setBackground(colours.base)
        self._cursor.setPen(colours.muted, style=Qt.PenStyle.DashLine)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(colours.line)
            self.getAxis(side).setTextPen(colours.muted)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        timeline, shown = self._document.timeline.frames, self._document.frame
        frames = [frame for frame in timeline if frame.snapshot.losses and frame.snapshot.stage is not Stage.DONE]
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
        self.getAxis("left").setTicks(
            [[(power, f"{10.0**power:g}") for power in range(low, high + 1, 1 + (high - low) // 5)]]
        )
        self.getAxis("bottom").setTicks([self._stage_names(frames)])
        self.setRange(xRange=(0, max(len(frames) - 1, _FEWEST_STEPS)), yRange=(low, high), padding=0.03)
        self._cursor.setVisible(shown is not None and shown is not timeline[-1])
        self._cursor.setValue(sum(frame.step < shown.step for frame in frames) if shown else 0)

    def _stage_names(self, frames: list[Frame]) -> list[tuple[float, str]]:
        """Each under the middle of its curves, unless it would run into the next."""
        stages = groupby(range(len(frames)), key=lambda place: frames[place].snapshot.stage)
        names = [(float(np.mean(list(places))), stage.value) for stage, places in stages]
        step_px = self.getViewBox().width() / max(len(frames), _FEWEST_STEPS)
        return [
            (place, name)
            for (place, name), (next_place, next_name) in pairwise([*names, (np.inf, "")])
            if (next_place - place) * step_px > self.fontMetrics().horizontalAdvance(f"{name}  {next_name}") / 2
        ]

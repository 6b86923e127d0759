"""The transparent sheet over the 3D view, on which Qt paints the tools, the captions and the legend."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from phosa.model.appearance import Colour
from phosa_gui.scene_tools.ink import Ink
from phosa_gui.scene_tools.skeletons import paint_skeletons
from phosa_gui.scene_tools.toolbox import Toolbox
from phosa_gui.theme import Theme

_MARGIN_PX: Final = 8
_LEGEND_TOP_PX: Final = 44  # under the buttons


class Overlay(QWidget):
    """Repainting it renders no mesh again, so hovering costs almost nothing."""

    def __init__(self, view: QWidget, toolbox: Toolbox, theme: Theme) -> None:
        super().__init__(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._toolbox, self._theme = toolbox, theme
        self.captions: Sequence[str] = ()  # of the two halves
        self.legend: Sequence[tuple[str, Colour]] = ()
        self.skeletons = True
        toolbox.changed.connect(self.update)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for sight in self._toolbox.sights:
                ink = Ink(painter, sight.lens.rect, self._theme.colours)
                if self.skeletons:
                    paint_skeletons(ink, sight)
                self._toolbox.paint(ink, sight)
            painter.setClipping(False)
            self._paint_captions(painter)
            self._paint_legend(painter)

    def _paint_captions(self, painter: QPainter) -> None:
        colours, metrics = self._theme.colours, painter.fontMetrics()
        for sight, caption in zip(self._toolbox.sights, self.captions, strict=False):
            rect, is_current = sight.lens.rect, sight is self._toolbox.sights[-1]
            text = metrics.elidedText(caption, Qt.TextElideMode.ElideMiddle, int(rect.width()) - 4 * _MARGIN_PX)
            box = QRectF(0, 0, metrics.horizontalAdvance(text) + 2 * _MARGIN_PX, metrics.height() + 6)
            box.moveBottomRight(rect.bottomRight() - QPointF(_MARGIN_PX, _MARGIN_PX))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selected if is_current else colours.base))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(QColor(colours.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
            if is_current:
                painter.setPen(QColor(colours.grid))
                painter.drawLine(rect.topLeft(), rect.topRight() if rect.top() else rect.bottomLeft())

    def _paint_legend(self, painter: QPainter) -> None:
        if not self.legend:
            return
        ink, metrics = Ink(painter, QRectF(self.rect()), self._theme.colours), painter.fontMetrics()
        width = max(metrics.horizontalAdvance(words) for words, _ in self.legend) + 4 * _MARGIN_PX
        box = QRectF(self.width() - width - 6, _LEGEND_TOP_PX, width, len(self.legend) * metrics.height() + _MARGIN_PX)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ink.colours.window))
        painter.drawRoundedRect(box, 6, 6)
        for row, (words, colour) in enumerate(self.legend):
            x, top = box.left() + _MARGIN_PX, box.top() + _MARGIN_PX / 2 + row * metrics.height()
            ink.knob(np.array([x + 5, top + metrics.height() / 2]), "dot", QColor(*colour).name(), 5)
            painter.setPen(QColor(ink.colours.text))
            painter.drawText(QPointF(x + 2 * _MARGIN_PX, top + metrics.ascent()), words)

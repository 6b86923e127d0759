"""Where each pane and panel sits while a photo is open."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter

from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.fit import Fit
from phosa_gui.panels.losses import LossCurves, TermList
from phosa_gui.panels.transport import Transport
from phosa_gui.panels.widgets import column, split
from phosa_gui.panes.photo_pane import PhotoPane
from phosa_gui.panes.scene_pane import ScenePane
from phosa_gui.panes.side_pane import SidePane
from phosa_gui.theme import Theme

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workspace(QSplitter):
    def __init__(
        self, document: Document, engine: EngineClient, fit: Fit, theme: Theme, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__(_ACROSS, handleWidth=1, childrenCollapsible=False)
        self.photo_pane = PhotoPane(document, engine, theme, actions)
        self.scene_pane = ScenePane(document, engine, theme, actions)
        self.side_pane = SidePane(document, engine, theme, actions)
        self.terms, self.curves = TermList(document), LossCurves(document, theme)
        self.transport = Transport(document, fit, [actions[name] for name in ("restart", "run", "step", "stop")])

        panes = self.photo_pane, self.scene_pane
        for pane in panes:  # Qt shares the width out equally only between equal minimums
            pane.setMinimumSize(max(each.minimumSizeHint().width() for each in panes), 160)
        losses = split(_ACROSS, (self.terms, self.curves), (660, 420), (1, 1))
        centre = split(_DOWN, (split(_ACROSS, panes, (1000, 1000), (1, 1)), column(self.transport, losses)))
        centre.setStretchFactor(0, 1)
        centre.setSizes([1000, self.transport.sizeHint().height() + self.terms.full_height()])
        self.addWidget(centre)
        self.addWidget(self.side_pane)
        self.setStretchFactor(0, 1)
        self.setSizes([1066, 300])

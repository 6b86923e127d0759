"""Where each pane and panel sits while a photo is open."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter

from phosa_gui.document import Document
from phosa_gui.engine_client import EngineClient
from phosa_gui.fit import Fit
from phosa_gui.panels.curves import LossCurves
from phosa_gui.panels.terms import TermList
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
        self.scene_pane = ScenePane(document, theme, actions)
        self.side_pane: SidePane = SidePane(document, engine, theme, actions)
        self.terms, self.curves = TermList(document), LossCurves(document, theme)
        self.terms.pointed.connect(self.curves.single_out)
        self.transport = Transport(document, fit, actions)

        panes = self.photo_pane, self.scene_pane
        for pane in panes:
            pane.view.menu_asked.connect(self.side_pane.offer_menu)
            # Qt shares the width out equally only between equal minimums.
            pane.setMinimumSize(max(each.minimumSizeHint().width() for each in panes), 160)
        self.losses = split(_ACROSS, (self.terms, self.curves), (680, 400), (1, 1))
        self._steering = column(self.transport, self.losses)
        self._centre = split(_DOWN, (split(_ACROSS, panes, (1000, 1000), (1, 1)), self._steering), stretches=(1, 0))
        self.addWidget(self._centre)
        self.addWidget(self.side_pane)
        self.setStretchFactor(0, 1)
        self.setSizes([1066, 300])

    def show_terms(self, shown: bool) -> None:
        """Folded away, they leave their room to the views."""
        self.losses.setVisible(shown)
        self._steering.setMaximumHeight(self.maximumHeight() if shown else self.transport.sizeHint().height())
        self._centre.setSizes([self.maximumHeight(), 1])

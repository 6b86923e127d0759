"""Where each view and panel sits while a photo is open."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from phosa_gui.document import Document
from phosa_gui.fit import Fit
from phosa_gui.panels.inspector import Inspector
from phosa_gui.panels.losses import LossCurves, TermList
from phosa_gui.panels.scene_tree import SceneTree
from phosa_gui.panels.transport import Transport
from phosa_gui.panels.widgets import Slider, column, label, titled, tool_button
from phosa_gui.theme import Theme
from phosa_gui.viewport.photo_view import PhotoView
from phosa_gui.viewport.scene_view import SceneView

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_WORDS = Qt.ToolButtonStyle.ToolButtonTextOnly


class Workspace(QSplitter):
    def __init__(self, document: Document, fit: Fit, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__(_ACROSS, handleWidth=1, childrenCollapsible=False)
        self.photo_view, self.scene_view = PhotoView(document, theme), SceneView(document, theme)
        self.tree, self.inspector = SceneTree(document), Inspector(document)
        self.terms, self.curves = TermList(document, fit), LossCurves(document, theme)
        self.transport = Transport(document, fit, [actions[name] for name in ("restart", "run", "step")])
        self.opacity = Slider("Opacity of everything over the photo")
        self.opacity.setRange(0, 100)
        self.opacity.setValue(round(100 * self.photo_view.layers.opacity))
        self.opacity.setMaximumWidth(90)
        self.opacity.valueChanged.connect(lambda percent: self.photo_view.set_layers(opacity=percent / 100))

        layers = [tool_button(actions[name], _WORDS) for name in ("masks", "keypoints", "meshes")]
        presets = [tool_button(actions[name], _WORDS) for name in ("overview", "photo", "front", "side", "top")]
        photo = titled("Photo", self.photo_view, *layers, label(" "), self.opacity, tool_button(actions["whole_photo"]))
        framing = [tool_button(actions[name]) for name in ("frame", "frame_all")]
        scene = titled("3D", self.scene_view, *presets, *framing, note="1 m grid")
        for pane in (photo, scene):  # Qt shares the width out equally only between equal minimums
            pane.setMinimumWidth(max(photo.minimumSizeHint().width(), scene.minimumSizeHint().width()))
        for view in (self.photo_view, self.scene_view):
            view.setMinimumHeight(120)

        losses = _split(_ACROSS, (self.terms, self.curves), (660, 420), (1, 1))
        centre = _split(_DOWN, (_split(_ACROSS, (photo, scene), (1000, 1000), (1, 1)), column(self.transport, losses)))
        centre.setStretchFactor(0, 1)
        centre.setSizes([1000, self.transport.sizeHint().height() + self.terms.full_height()])
        side = _split(_DOWN, (titled("Scene", self.tree), titled("Inspector", self.inspector)), (300, 360), (1, 1))
        side.setMinimumWidth(220)
        self.addWidget(centre)
        self.addWidget(side)
        self.setStretchFactor(0, 1)
        self.setSizes([1066, 300])


def _split(
    direction: Qt.Orientation, parts: Sequence[QWidget], sizes: Sequence[int] = (), stretches: Sequence[int] = ()
) -> QSplitter:
    splitter = QSplitter(direction, handleWidth=1, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    for index, stretch in enumerate(stretches):
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes(list(sizes))
    return splitter

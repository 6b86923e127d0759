"""The scene's own 3D view, borrowed while the Library is on show, so that a stroke is seen to change the fit."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from phosa_gui.document import Document
from phosa_gui.library.shelf import Shelf
from phosa_gui.pacer import Pacer
from phosa_gui.panels.widgets import ElidedLabel, fill, label, row
from phosa_gui.panes.scene_pane import ScenePane
from phosa_gui.viewport.scene_view import SceneView
from phosa_gui.wording import contact_ends


class LiveFit(QWidget):
    def __init__(self, document: Document, shelf: Shelf) -> None:
        super().__init__()
        self._document, self._shelf = document, shelf
        self.summary = ElidedLabel("muted")
        self._frame = QWidget(minimumHeight=100)
        self._frame.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._layout = fill(self._frame)
        title = label("The fit", "heading")
        title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        fill(self, row(title, self.summary, spacing=10), self._frame)
        self.hide()
        pacer = Pacer(self, self._refresh)
        for changed in (document.changed, shelf.changed):
            changed.connect(pacer.request)

    def borrow(self, pane: ScenePane) -> None:
        self.setVisible(self._document.project is not None)
        if self._document.project:
            self._layout.addWidget(pane.lend_view())
            self._refresh()

    def _refresh(self) -> None:
        scene, entry = self._document.scene, self._shelf.entry
        if not (scene and entry):
            return
        if view := self._frame.findChild(SceneView):
            view.attend_to(entry.name)
        own = {each.id for each in scene.instances if each.category == entry.name}
        met = (contact_ends(each, scene)[0] for each in scene.contacts if own & {each.person, each.object})
        touching = ", ".join(dict.fromkeys(met))
        touching = f"touched by {touching}" if touching else "no contact" if own else f"has no {entry.name}"
        self.summary.setText(touching if scene.finished else "fitting…")

"""Places an object's keypoints by name, a click each. It refits after every one, so the user stops when it is right."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from phosa.model.edits import SetKeypoint
from phosa.model.mask import Pixel
from phosa.model.scene import Instance
from phosa_gui.document import Document
from phosa_gui.panels.widgets import fill, label, row, text_button
from phosa_gui.wording import spoken


class ObjectTurns(QWidget):
    changed = Signal()
    hint = "Left and right are the object's own. Right click skips a keypoint. Three or four are enough."

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.id: str | None = None  # of the object, while its keypoints are being placed
        self.names = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.names.setAccessibleName("The keypoint to place")
        self.names.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.names.activated.connect(self.changed)
        runs = (("Back", self._back), ("Skip", self.take), ("Done", self.stop))
        self.buttons = {text: text_button(text, run) for text, run in runs}
        for button in self.buttons.values():
            button.clicked.connect(self.changed)
        fill(self, row(label("Click its"), self.names, *self.buttons.values(), margins=(0, 0)))

    @property
    def name(self) -> str:
        return str(self.names.currentData())

    def start(self, thing: Instance) -> None:
        assert thing.shape.keypoints is not None
        self.id = thing.id
        self.names.clear()
        for name in thing.shape.keypoints.names:
            self.names.addItem(spoken(name), name)

    def take(self, point_px: Pixel | None = None) -> None:
        """With no point, the keypoint stays as it is."""
        if self.id and point_px:
            edit = SetKeypoint(self.id, self.name, point_px)
            if not self._document.edit(edit, label=f"Place {spoken(self.name)}"):
                return
        if (following := self.names.currentIndex() + 1) < self.names.count():
            self.names.setCurrentIndex(following)
        else:
            self.stop()

    def stop(self) -> None:
        self.id = None

    def _back(self) -> None:
        self.names.setCurrentIndex(max(self.names.currentIndex() - 1, 0))

"""What the tools that mend the selection's mask share."""

from typing import TYPE_CHECKING, Final

from PySide6.QtGui import QPainter

from phosa.model import appearance
from phosa.model.edits import SetMask
from phosa.model.mask import Mask
from phosa_gui.photo_tools import masking
from phosa_gui.photo_tools.tool import Tool
from phosa_gui.viewport import marks

if TYPE_CHECKING:
    pass

CHOOSE: Final = "Click the person or thing whose mask is wrong."
FILL: Final = 0.55


class Mending(Tool):
    def painted_id(self) -> str | None:
        return self.document.selection

    def paint_selected(self, painter: QPainter, fill: float = FILL) -> None:
        if seen := self.selected:
            colour = appearance.colours(self.scene)[seen.id]
            marks.paint_mask(painter, self.view.to_widget, seen.mask, colour, fill, bold=True)

    def commit(self, name: str, piece: Mask, include: bool, label: str) -> None:
        scene, mask = self.scene, self.scene.observation(name).mask
        if masking.share_in(scene.camera, piece, mask) == include:  # it would change nothing
            return
        if mended := (masking.joined if include else masking.without)(scene.camera, mask, piece):
            others = masking.yielding(scene, piece, but=name) if include else ()
            self.document.edit(SetMask(name, mended), *others, label=label)
        else:
            self.document.refused.emit(f"That would erase all of {name}. To remove it, press Delete.")

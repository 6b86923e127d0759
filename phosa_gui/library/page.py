"""Where each panel of the Library sits, and the painter's place among them."""

from collections.abc import Mapping
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from phosa.model.category import WHOLE_SURFACE
from phosa.model.observation import PERSON
from phosa.model.shape import Shape
from phosa_gui.actions.library import CATEGORY_COMMANDS, EXEMPLAR_COMMANDS
from phosa_gui.document import Document
from phosa_gui.library.browser import Browser
from phosa_gui.library.entry import Entry
from phosa_gui.library.live_fit import LiveFit
from phosa_gui.library.pairs import Pairs
from phosa_gui.library.parts import PartList
from phosa_gui.library.shelf import Shelf
from phosa_gui.library.traits import Traits
from phosa_gui.painter.marking import KEYPOINT
from phosa_gui.painter.painter import Painter
from phosa_gui.panels.widgets import ElidedLabel, column, fill, row
from phosa_gui.theme import FIELD_STYLE, Theme
from phosa_gui.wording import spoken

_MARKING: Final = (
    "Click four or more spots that are easy to find in a photo. Then press Shift+J in the Scene to pose it."
)


class LibraryPage(QSplitter):
    def __init__(self, shelf: Shelf, document: Document, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._shelf, self._theme, self._loaded = shelf, theme, False
        self.menus = QMenu(self), QMenu(self)
        for menu, commands in zip(self.menus, (CATEGORY_COMMANDS, EXEMPLAR_COMMANDS), strict=True):
            menu.addActions([actions[each.name] for each in commands])
        self.browser, self.parts = Browser(shelf, actions, self.menus), PartList(shelf, actions)
        self.pairs, self.traits, self.live_fit = (
            Pairs(shelf, self.parts, actions),
            Traits(shelf),
            LiveFit(document, shelf),
        )
        self.painter = Painter(theme)
        self.painter.shape_changed.connect(self._on_painted)
        self.painter.failed.connect(shelf.failed)
        self.next_step = ElidedLabel()
        header = row(self.next_step)
        header.setFixedHeight(32)
        header.setObjectName("guide")
        header.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._settings = column(self.pairs, self.traits, margins=(8, 8), spacing=12)
        side = QWidget(minimumWidth=300)
        fill(side, self.parts, self._settings, self.live_fit, None).setStretchFactor(self.live_fit, 1)
        for part in (self.browser, column(header, self.painter), side):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.setSizes([240, 806, 320])
        self.painter.tool_changed.connect(self._refresh)
        self.parts.changed.connect(self._refresh)
        theme.changed.connect(self._restyle)
        self._restyle()

    def attach(self) -> None:
        """Once VTK has loaded. The painter imports it in a thread, and two such imports at once can fail."""
        self._loaded = True
        self._refresh()

    def detach(self) -> None:
        self.browser.stop_drawing()
        self.painter.close_canvas()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _restyle(self) -> None:
        self._settings.setStyleSheet(FIELD_STYLE.format(self._theme.colours))

    def _on_painted(self, shape: Shape, step: str) -> None:
        if entry := self._shelf.entry:
            self._shelf.change(step, entry.with_shape(shape))

    def _refresh(self) -> None:
        entry, shape, part = self._shelf.entry, self._shelf.shape, self.parts.part
        marking = shape and shape.category != PERSON and self.painter.kit.tool == KEYPOINT
        self.next_step.setText(_MARKING if marking else _next_step(entry, shape, part) if entry else "")
        if not (entry and self._loaded and self.isVisible()):
            return
        self.painter.setVisible(shape is not None)
        if shape:
            self.painter.show_shape(shape)
        self.painter.set_part_colours({name: QColor(*colour) for name, colour in entry.colours.items()})
        self.painter.set_hidden_parts(self.parts.hidden)
        self.painter.part = None if part == WHOLE_SURFACE else part


def _next_step(entry: Entry, shape: Shape | None, part: str | None) -> str:
    if shape is None or part is None:
        return "This category has no mesh. Import one, or drop its file here."
    named = f"“{spoken(part)}”"
    if part == WHOLE_SURFACE:
        return f"{named} is the whole of the mesh. Add a part to paint less of it."
    if entry.name == PERSON:
        return f"Drag over the body to paint {named}. Any category can pair its parts with it."
    if part not in shape.parts:
        return f"Next: drag over the mesh where people touch it, to paint {named}."
    if not entry.body_parts(part):
        return f"Next: tick the body parts that meet {named}, on the right."
    return "Ready to use. Where a photo has one that was missed, press N in the Scene and click it."

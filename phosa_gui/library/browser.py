"""The categories, and the open one's exemplars."""

from collections.abc import Mapping
from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QGridLayout, QMenu, QScrollArea, QTreeWidgetItem, QWidget

from phosa.model.observation import PERSON
from phosa.model.shape import Mesh, Shape
from phosa_gui.background import Background
from phosa_gui.inspecting.gallery import Tile, draw_thumbnail
from phosa_gui.library.shelf import Shelf
from phosa_gui.panels.widgets import column, command_button, fill, menu_button, plain_list, row, split, titled
from phosa_gui.theme import SOFT_INK
from phosa_gui.wording import spoken

_COLUMNS: Final = 3
_GREY: Final = (170, 180, 195)
_NAME: Final = Qt.ItemDataRole.UserRole


class Browser(QWidget):
    def __init__(self, shelf: Shelf, actions: Mapping[str, QAction], menus: tuple[QMenu, QMenu]) -> None:
        """`menus` are the category's and the exemplar's."""
        super().__init__()
        self._shelf, self._drawing = shelf, Background(self)
        self._pictures: dict[Mesh, QImage | None] = {}  # by proxy, which painting leaves alone
        self.tiles: list[Tile] = []
        self.categories = plain_list("Categories", columns=2)
        self.categories.header().resizeSection(0, 140)
        self.categories.header().setMinimumSectionSize(20)
        self.categories.header().resizeSection(1, 20)  # and it stretches
        self.categories.currentItemChanged.connect(lambda item: shelf.open(item.data(0, _NAME)) if item else None)
        self.add = command_button(actions["import_mesh"])
        self.add.setObjectName("primary")
        self._grid = QGridLayout(gallery := QWidget())
        self._grid.setContentsMargins(6, 0, 6, 6)
        self._grid.setSpacing(3)
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(place, 1)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(column(gallery, None))
        for widget, menu in zip((self.categories, scroller), menus, strict=True):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            widget.addActions(menu.actions())
        lists = (
            titled("Categories", self.categories, menu_button(menus[0], "Share, reset or remove the category")),
            titled("Exemplars", scroller, menu_button(menus[1], "Carry labels, reset or remove the exemplar")),
        )
        fill(self, row(self.add, margins=(8, 6)), split(Qt.Orientation.Vertical, lists, (400, 230), (1, 0)))
        self.setMinimumWidth(230)
        shelf.listed.connect(self._list)
        shelf.changed.connect(self._refresh)

    def stop_drawing(self) -> None:
        self._drawing.close()

    def _list(self) -> None:
        library, tree = self._shelf.library, self.categories
        names = sorted(library.categories, key=lambda name: (name != PERSON, library.is_built_in(name), name))
        tree.blockSignals(True)
        while tree.topLevelItemCount() > len(names):
            tree.takeTopLevelItem(len(names))
        for index, name in enumerate(names):
            item = tree.topLevelItem(index) or QTreeWidgetItem(tree)
            item.setData(0, _NAME, name)
            item.setText(0, "person (the body)" if name == PERSON else name)
            item.setText(1, self._origin(name))
            item.setForeground(1, SOFT_INK)
        tree.blockSignals(False)
        self._refresh()

    def _origin(self, category: str, exemplar: str | None = None) -> str:
        library = self._shelf.library
        if not library.is_built_in(category, exemplar):
            return "yours"
        return "changed" if library.is_changed(category, exemplar) else "built in" if exemplar else ""

    def _refresh(self) -> None:
        if (entry := self._shelf.entry) is None:
            return
        self.categories.blockSignals(True)
        for item in map(self.categories.topLevelItem, range(self.categories.topLevelItemCount())):
            if item and item.data(0, _NAME) == entry.name:
                self.categories.setCurrentItem(item)
        self.categories.blockSignals(False)
        self._pictures = {shape.proxy: self._picture(shape) for shape in entry.shapes}
        while len(self.tiles) < len(entry.shapes):
            self._add_tile()
        for tile, shape in zip(self.tiles, entry.shapes, strict=False):
            origin = self._origin(entry.name, shape.name)
            tile.show_exemplar(shape, self._pictures[shape.proxy], origin, shape is self._shelf.shape)
            tile.setToolTip(f"Paint “{spoken(shape.name)}”")
        for index, tile in enumerate(self.tiles):
            tile.setVisible(index < len(entry.shapes))

    def _add_tile(self) -> None:
        tile = Tile()
        tile.clicked.connect(lambda: self._shelf.choose(tile.shape.name) if tile.shape else None)
        self._grid.addWidget(tile, *divmod(len(self.tiles), _COLUMNS))
        self.tiles.append(tile)

    def _picture(self, shape: Shape) -> QImage | None:
        if shape.proxy not in self._pictures:
            draw = partial(draw_thumbnail, shape, _GREY, self.devicePixelRatioF())
            self._drawing.run(draw, partial(self._keep, shape.proxy))
        return self._pictures.get(shape.proxy)

    def _keep(self, proxy: Mesh, picture: QImage) -> None:
        self._pictures[proxy] = picture
        self._refresh()

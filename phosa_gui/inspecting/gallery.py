"""The selected object's exemplars, ranked by fit, and its other poses."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Final

from PySide6.QtCore import QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QImage, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from phosa.model.appearance import Colour, colours
from phosa.model.scene import Instance, Redo, Scene
from phosa.model.shape import Mesh, Shape
from phosa_gui.background import Background
from phosa_gui.document import Document
from phosa_gui.inspecting.selection import Selection
from phosa_gui.inspecting.thumbnails import thumbnail
from phosa_gui.panels.widgets import fill, label, row, tool_button
from phosa_gui.wording import spoken

_COLUMNS: Final = 4
_PICTURE: Final = QSize(62, 44)
_MARGIN: Final = 4
_SETTLED_MS: Final = 150  # so that arrowing down the tree asks the engine nothing


class Tile(QAbstractButton):
    """An exemplar's picture, name and overlap."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        font = self.font()
        font.setPointSizeF(0.9 * font.pointSizeF())
        self.setFont(font)
        self.setFixedHeight(_PICTURE.height() + 2 * self.fontMetrics().height() + 2 * _MARGIN)
        self.shape: Shape | None = None
        self.picture: QImage | None = None
        self.overlap, self.current = "", False

    def show_exemplar(self, shape: Shape, picture: QImage | None, overlap: str, current: bool) -> None:
        if (shape, overlap, current) != (self.shape, self.overlap, self.current) or picture is not self.picture:
            self.shape, self.picture, self.overlap, self.current = shape, picture, overlap, current
            self.setAccessibleName(spoken(shape.name))
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        palette, line = self.palette(), self.fontMetrics().height()
        lit = self.isEnabled() and (self.underMouse() or self.hasFocus())
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(1.0 if self.isEnabled() else 0.55)
            painter.setPen(QPen(palette.accent(), 1.5) if self.current else Qt.PenStyle.NoPen)
            painter.setBrush(palette.highlight() if lit else palette.base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 5, 5)
            if self.picture is not None:
                size = _PICTURE.scaled(_PICTURE.boundedTo(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
                painter.drawImage(QRect((self.width() - size.width()) // 2, _MARGIN, *size.toTuple()), self.picture)
            words = QRect(2, _MARGIN + _PICTURE.height(), self.width() - 4, line)
            name = self.fontMetrics().elidedText(self.accessibleName(), Qt.TextElideMode.ElideRight, words.width())
            for text, ink in ((name, palette.text()), (self.overlap or "…", palette.placeholderText())):
                painter.setPen(ink.color())
                painter.drawText(words, Qt.AlignmentFlag.AlignCenter, text)
                words.translate(0, line)


class Gallery(QWidget):
    def __init__(
        self, document: Document, selection: Selection, background: Background, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._document, self._selection, self._background = document, selection, background
        self._shapes: dict[str, tuple[Shape, ...]] = {}
        self._pictures: dict[tuple[Mesh, Colour, float], QImage | None] = {}
        self.tiles: list[Tile] = []
        self.pose = label()
        self.pose.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.pose.setFixedWidth(self.fontMetrics().horizontalAdvance("8 other poses") + 8)
        self.previous, self.next = tool_button(actions["previous_pose"]), tool_button(actions["next_pose"])
        self.turn = tool_button(actions["turn_around"], Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(place, 1)
        poses = row(self.previous, self.pose, self.next, None, self.turn, margins=(0, 0), spacing=0)
        fill(self, poses, spacing=2).insertLayout(0, self._grid)
        self._asking = QTimer(self, singleShot=True, interval=_SETTLED_MS)
        self._asking.timeout.connect(self._ask)
        selection.candidates.changed.connect(self.refresh)
        selection.stepped.connect(self.refresh)
        document.library_changed.connect(self._shapes.clear)
        document.opened.connect(lambda: self._pictures.clear())  # each project brings meshes of its own

    def refresh(self) -> None:
        instance, scene = self._selection.instance, self._document.scene
        self.setVisible(bool(instance and not instance.is_person))
        if not (instance and scene) or instance.is_person:
            return
        if (ranking := self._selection.candidates.ranking(instance, scene)) is None:
            self._asking.start()
        overlaps = {name: poses[0].overlap for name, poses in (ranking or {}).items()}
        shapes = sorted(self._exemplars(instance), key=lambda shape: -overlaps.get(shape.name, 0.0))
        while len(self.tiles) < len(shapes):
            self._add_tile()
        for tile, shape in zip(self.tiles, shapes, strict=False):
            overlap = f"{overlaps.get(shape.name, 0.0):.0%}" if ranking is not None else ""
            tile.show_exemplar(shape, self._picture(shape, instance, scene), overlap, shape.name == instance.shape.name)
            at_best = overlap and f". At best it matches {overlap} of the mask."
            tile.setToolTip(f"Use “{spoken(shape.name)}”{at_best}")
            tile.setEnabled(self._selection.turnable)
        for index, tile in enumerate(self.tiles):
            tile.setVisible(index < len(shapes))
        match self._selection.poses():
            case None:
                self.pose.setText("Pose …")
            case None, poses:
                self.pose.setText(f"{len(poses)} other pose" + "s" * (len(poses) != 1))
            case int(index), poses:
                self.pose.setText(f"Pose {index + 1} of {len(poses)}")

    def showEvent(self, _: QShowEvent) -> None:
        QTimer.singleShot(0, self, self.refresh)  # the library may have changed meanwhile

    def _ask(self) -> None:
        """Not while the fit is itself looking for the object's pose, which this would slow."""
        instance, scene, candidates = self._selection.instance, self._document.scene, self._selection.candidates
        if not (instance and scene) or instance.is_person or scene.todo.get(instance.id, Redo.SETTLE) > Redo.SETTLE:
            return
        if candidates.ranking(instance, scene) is None:
            candidates.ask(instance, scene)

    def _add_tile(self) -> None:
        tile = Tile()
        tile.clicked.connect(lambda: self._selection.choose_exemplar(tile.shape) if tile.shape else None)
        self._grid.addWidget(tile, *divmod(len(self.tiles), _COLUMNS))
        self.tiles.append(tile)

    def _exemplars(self, instance: Instance) -> tuple[Shape, ...]:
        """The library's, once they are read, and its own if that came with a project."""
        if (category := instance.category) not in self._shapes:
            self._shapes[category] = ()
            if category in self._document.library.categories:
                read = partial(self._document.library.exemplars, category)
                self._background.run(read, partial(self._keep, self._shapes, category))
        shapes = self._shapes[category]
        return shapes if any(each.name == instance.shape.name for each in shapes) else (instance.shape, *shapes)

    def _picture(self, shape: Shape, instance: Instance, scene: Scene) -> QImage | None:
        look = colours(scene)[instance.id], self.devicePixelRatioF()
        if (key := (shape.proxy, *look)) not in self._pictures:
            self._pictures[key] = None
            self._background.run(partial(draw_thumbnail, shape, *look), partial(self._keep, self._pictures, key))
        return self._pictures[key]

    def _keep(self, store: dict[Any, Any], key: object, value: object) -> None:
        store[key] = value
        self.refresh()


def draw_thumbnail(shape: Shape, colour: Colour, pixel_ratio: float) -> QImage:
    width, height = (_PICTURE * pixel_ratio).toTuple()
    return QImage(thumbnail(shape, colour, width, height).data, width, height, QImage.Format.Format_RGBA8888).copy()

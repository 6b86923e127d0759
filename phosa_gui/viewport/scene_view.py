"""The 3D view: what it shows, and what the mouse does there when no tool wants it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from phosa_gui.document import Document
from phosa_gui.pacer import Refiner
from phosa_gui.reading import Opened
from phosa_gui.scene_tools.overlay import Overlay
from phosa_gui.scene_tools.parts import pairing
from phosa_gui.scene_tools.toolbox import Toolbox
from phosa_gui.theme import Theme
from phosa_gui.viewport import navigation
from phosa_gui.viewport.framing import Framing
from phosa_gui.viewport.lens import Lens, Look, Sight, pixel
from phosa_gui.viewport.picking import pick_mesh, without_hidden
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.pyramid import Pixels
from phosa_gui.viewport.viewpoint import Viewpoint

if TYPE_CHECKING:
    from phosa_gui.viewport.scene_renderer import SceneRenderer


@dataclass(frozen=True)
class Layers:
    part_colours: bool = False
    contacts: bool = True  # and collisions
    skeletons: bool = True  # of objects
    frustum: bool = True  # with the photo in it


class SceneView(QWidget):
    preset_changed = Signal()
    menu_asked = Signal(QPoint)  # for the selection, at a point of the screen

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self._document, self._theme = document, theme
        self.renderer: SceneRenderer | None = None
        self.layers = Layers()
        self.toolbox = Toolbox(self, document)
        self.overlay = Overlay(self, self.toolbox, theme)
        self._framing = Framing()
        self._photo: Pixels | None = None
        self._compared = document.compared
        self._refiner = Refiner(self, self._draw)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._refiner.follow)
        document.changed_by_user.connect(self._on_changed_by_user)
        document.compared_changed.connect(self._on_compared_changed)
        document.selection_changed.connect(self._refiner.respond)
        theme.changed.connect(self._refiner.respond)

    @property
    def preset(self) -> str | None:
        return self._framing.preset

    @property
    def viewpoint(self) -> Viewpoint:
        return self._framing.viewpoint

    def attach(self, renderer: "SceneRenderer") -> None:
        self.renderer = renderer
        renderer.canvas.setGeometry(self.rect())
        renderer.canvas.lower()
        renderer.canvas.show()
        pointer = Pointer(renderer.canvas)
        pointer.handler = self.toolbox
        pointer.clicked.connect(self.toolbox.click)
        pointer.right_clicked.connect(self._ask_menu)
        pointer.double_clicked.connect(self.frame_selection)
        pointer.dragged.connect(self._drag)
        pointer.zoomed.connect(self._zoom)
        self._draw(False)

    def detach(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None

    def id_at(self, position: QPointF) -> str | None:
        sights = (each for each in self.toolbox.sights[-1:] if each.lens.rect.contains(position))
        point_px = pixel(position)
        return next((pick_mesh(each.scene, each.lens.eye_m, each.lens.ray(point_px)) for each in sights), None)

    def set_layers(self, **changes: bool) -> None:
        self.layers = replace(self.layers, **changes)
        self._refiner.respond()

    def look_from(self, preset: str) -> None:
        """One of `PRESETS`, or "photo"."""
        if not self._document.previewing:
            self._framing.look_from(preset)
            self.preset_changed.emit()
            self._refiner.respond()

    def attend_to(self, category: str | None) -> None:
        """Frames a category's instances and their users, if the scene has any, in place of its subjects."""
        if category != self._framing.category:
            self._framing.category = category
            self.look_from(self.preset or "overview")

    def frame_selection(self) -> None:
        shown = [each for sight in self.toolbox.sights for each in sight.scene.instances]
        if chosen := [each for each in shown if each.id == self._document.selection]:
            self._frame(self._framing.points_m(chosen))
        elif shown:
            self._frame(self._framing.subjects_m)

    def frame_everything(self) -> None:
        if shown := [each for sight in self.toolbox.sights for each in sight.scene.instances]:
            self._frame(np.vstack([self._framing.points_m(shown), self._framing.level[:3, 3]]))

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.overlay.setGeometry(self.rect())
        if self.renderer:
            self.renderer.canvas.setGeometry(self.rect())
        self._framing.unsettle()
        self._refiner.respond()

    def leaveEvent(self, _: QEvent) -> None:
        self.toolbox.hover(None)

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self.renderer:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), QColor(self._theme.colours.canvas))

    def _rects(self) -> tuple[QRectF, ...]:
        """The current scene's comes last."""
        return self._framing.divide(self.size().toSizeF()) if self._compared else (QRectF(self.rect()),)

    def _frame(self, points_m: np.ndarray) -> None:
        rect = self._rects()[-1]
        self._move_to(self.viewpoint.framing(points_m, rect.width() / rect.height()))

    def _move_to(self, viewpoint: Viewpoint) -> None:
        if not self._document.previewing:  # a drag is measured in the view that it began in
            self._framing.move_to(viewpoint)
            self.preset_changed.emit()
            self._refiner.respond()

    def _ask_menu(self, position: QPointF) -> None:
        if self._document.scene:
            self._document.select(self.id_at(position))
            self.menu_asked.emit(self.mapToGlobal(position.toPoint()))

    def _drag(self, shift: QPointF, plain: bool) -> None:
        self.toolbox.hover(None)
        if plain:
            self._move_to(navigation.orbited(self.viewpoint, shift))
        else:
            self._move_to(navigation.panned(self.viewpoint, shift, self._rects()[-1]))

    def _zoom(self, factor: float, position: QPointF) -> None:
        first, *_, last = self._rects() * 2
        self._move_to(navigation.zoomed(self.viewpoint, factor, position, first if first.contains(position) else last))

    def _draw(self, fine: bool) -> None:
        document, framing = self._document, self._framing
        if not (self.renderer and (whole := document.scene)):
            return
        scene = without_hidden(whole)
        compared = without_hidden(replace(self._compared.scene, hidden=scene.hidden)) if self._compared else None
        if not document.previewing:
            framing.take_in(scene, compared)
        rects = self._rects()
        if gliding := framing.advance(scene, rects[-1].width() / rects[-1].height(), document.previewing):
            self._refiner.follow()
        scenes = (compared, scene) if compared else (scene,)
        sights = [
            Sight(each, Lens(framing.viewpoint, framing.level, rect)) for each, rect in zip(scenes, rects, strict=True)
        ]
        pairings = [pairing(each, document.categories) for each in scenes if self.layers.part_colours]
        look = Look(
            self._theme.colours,
            document.selection,
            framing.subjects_m,
            self._photo if self.layers.frustum else None,
            fine,
        )
        if self.renderer.draw(sights, [each.by_id for each in pairings], look) and fine and not gliding:
            self._refiner.refine()
        self.overlay.captions = (self._compared.name, "Current") if self._compared else ()
        self.overlay.legend = pairings[-1].legend if pairings else ()
        self.overlay.skeletons = self.layers.skeletons
        self.toolbox.follow(sights, self.layers.contacts)

    def _on_changed_by_user(self) -> None:
        self._framing.hold()
        self._refiner.respond()

    def _on_compared_changed(self) -> None:
        if self._document.compared is not self._compared:
            self._compared = self._document.compared
            self._framing.unsettle()
            self._refiner.respond()

    def _on_opened(self, opened: Opened) -> None:
        self._framing, self._photo = Framing(), opened.pyramid.small
        self.look_from("overview")

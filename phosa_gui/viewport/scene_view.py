"""The 3D view: where it looks, and what the mouse does there."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

import numpy as np
from jaxtyping import Float
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from phosa.model.appearance import subjects, world_from_camera
from phosa.model.scene import Instance, Scene
from phosa_gui.document import Document
from phosa_gui.pacer import Refiner
from phosa_gui.theme import Theme
from phosa_gui.viewport.picking import pick_mesh
from phosa_gui.viewport.pointer import Pointer
from phosa_gui.viewport.viewpoint import PRESETS, Viewpoint

if TYPE_CHECKING:
    from phosa_gui.viewport.scene_renderer import SceneRenderer

_ORBIT_RAD_PER_PX: Final = math.radians(0.4)
# While the fit runs, the view closes this share of the way to its framing each frame, and so does not jitter.
_FOLLOW_SHARE: Final = 0.35
_EMPTY_STAGE_M: Final = np.array([[-1.0, 0.0, -3.0], [1.0, 1.8, -5.0]])  # what to frame until there are subjects


class SceneView(QWidget):
    preset_changed = Signal()

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self._document, self._theme = document, theme
        self.renderer: SceneRenderer | None = None
        self.preset: str | None = "overview"  # which keeps the subjects framed; None once the user has moved the view
        self.viewpoint = Viewpoint.preset("overview")
        self._subjects_m = _EMPTY_STAGE_M
        self._settled = False  # on some subjects, so that it may glide after them
        self._refiner = Refiner(self, self._draw)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._refiner.follow)
        document.selection_changed.connect(self._refiner.respond)
        theme.changed.connect(self._refiner.respond)

    def attach(self, renderer: "SceneRenderer") -> None:
        self.renderer = renderer
        self._layout.addWidget(renderer.canvas)
        pointer = Pointer(renderer.canvas)
        pointer.clicked.connect(self._select_at)
        pointer.double_clicked.connect(self.frame_selection)
        pointer.dragged.connect(self._drag)
        pointer.zoomed.connect(lambda factor: self._move_to(self.viewpoint.zoomed(factor)))
        self._draw(False)

    def detach(self) -> None:
        if self.renderer:
            self.renderer.close()
        self.renderer = None

    def look_from(self, preset: str) -> None:
        """One of `PRESETS`, or "photo"."""
        self.preset, self._settled = preset, False
        self.preset_changed.emit()
        self._refiner.respond()

    def frame_selection(self) -> None:
        if (scene := self._document.scene) and scene.instances:
            chosen = [each for each in scene.instances if each.id == self._document.selection] or subjects(scene)
            self._move_to(self.viewpoint.framing(_level_points(scene, chosen), self._aspect))

    def frame_everything(self) -> None:
        if (scene := self._document.scene) and scene.instances:
            points_m = np.vstack([_level_points(scene, scene.instances), world_from_camera(scene)[:3, 3]])
            self._move_to(self.viewpoint.framing(points_m, self._aspect))

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._settled = False
        self._refiner.respond()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:  # seen until VTK has loaded
            painter.fillRect(self.rect(), QColor(self._theme.colours.canvas))

    @property
    def _aspect(self) -> float:
        return self.width() / self.height()

    def _move_to(self, viewpoint: Viewpoint) -> None:
        self.viewpoint, self.preset = viewpoint, None
        self.preset_changed.emit()
        self._refiner.respond()

    def _drag(self, shift: QPointF, plain: bool) -> None:
        if plain:
            self._move_to(self.viewpoint.orbited(-shift.x() * _ORBIT_RAD_PER_PX, shift.y() * _ORBIT_RAD_PER_PX))
        else:
            self._move_to(self.viewpoint.panned(self._in_half_heights(shift)))

    def _in_half_heights(self, shift: QPointF) -> tuple[float, float]:
        return 2 * shift.x() / self.height(), -2 * shift.y() / self.height()

    def _select_at(self, position: QPointF) -> None:
        if scene := self._document.scene:
            ray = self.viewpoint.ray(self._in_half_heights(position - self.rect().toRectF().center()))
            camera_from_world = np.linalg.inv(world_from_camera(scene))[:3]
            eye_m = camera_from_world @ (*self.viewpoint.eye_m, 1)
            self._document.select(pick_mesh(scene, eye_m, camera_from_world @ (*ray, 0)))

    def _draw(self, fine: bool) -> None:
        if not (self.renderer and (scene := self._document.scene)):
            return
        # With no instances, as when a fit starts again, the view stays where it is.
        if scene.instances:
            self._subjects_m = _level_points(scene, subjects(scene))
        middle_m = self._subjects_m.mean(axis=0)
        if self.preset == "photo":
            self.viewpoint = _from_the_photo(scene, middle_m, self._aspect)
        elif self.preset in PRESETS:
            goal = Viewpoint.preset(self.preset).framing(self._subjects_m, self._aspect)
            if self._settled and not self.viewpoint.is_near(goal):
                goal = self.viewpoint.towards(goal, _FOLLOW_SHARE)
                self._refiner.follow()
            self.viewpoint, self._settled = goal, self._subjects_m is not _EMPTY_STAGE_M
        self.renderer.draw(scene, self._document.selection, self.viewpoint, middle_m, self._theme.colours, fine)

    def _on_opened(self) -> None:
        self._subjects_m = _EMPTY_STAGE_M
        self.look_from("overview")


def _level_points(scene: Scene, instances: Sequence[Instance]) -> Float[np.ndarray, "n 3"]:
    points_m = np.vstack([instance.vertices_m(instance.shape.proxy) for instance in instances])
    level = world_from_camera(scene)
    return points_m @ level[:3, :3].T + level[:3, 3]


def _from_the_photo(scene: Scene, middle_m: Float[np.ndarray, "3"], aspect: float) -> Viewpoint:
    """At the camera, wide enough for the whole photo, and turning about the subjects' depth when dragged."""
    camera, level = scene.camera, world_from_camera(scene)
    axes, eye_m = level[:3, :3] * (1, -1, -1), level[:3, 3]
    depth_m = max(float((eye_m - middle_m) @ axes[:, 2]), 0.5)
    wide, high = np.maximum(camera.centre_px, (camera.width, camera.height) - camera.centre_px) / camera.focal_px
    return Viewpoint(eye_m - depth_m * axes[:, 2], axes, depth_m, max(high, wide / aspect))

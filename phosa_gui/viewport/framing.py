"""Where the 3D view looks: after the subjects while the fit moves them, and still while the user does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float
from PySide6.QtCore import QRectF, QSizeF

from phosa.model.appearance import subjects, world_from_camera
from phosa.model.scene import Instance, Scene
from phosa_gui.viewport.picking import posed_m
from phosa_gui.viewport.viewpoint import PRESETS, Viewpoint

# While the fit runs, the view closes this share of the way to its framing each frame, and so does not jitter.
_FOLLOW_SHARE: Final = 0.35
_EMPTY_STAGE_M: Final = np.array([[-1.0, 0.0, -3.0], [1.0, 1.8, -5.0]])  # what to frame until there are subjects
_STACKING_GAIN: Final = 1.15  # halves go one above the other only if that shows the subjects this much larger


class Framing:
    def __init__(self) -> None:
        self.preset: str | None = "overview"  # None once the user has moved the view
        self.viewpoint = Viewpoint.preset("overview")
        self.level: Float[np.ndarray, "4 4"] = np.eye(4)  # of the current scene; a compared one is drawn in it too
        self.subjects_m = _EMPTY_STAGE_M  # in that frame
        self.category: str | None = None  # if the scene has any of these, they and their users are the subjects
        self._held = False
        self._settled = False  # on some subjects, so that it may glide after them
        self._stacked = False

    def look_from(self, preset: str) -> None:
        self.preset, self._held, self._settled = preset, False, False
        if preset in PRESETS:  # at once, for a key that follows before the next frame
            self.viewpoint = Viewpoint.preset(preset).framing(self.subjects_m, 1.0)

    def move_to(self, viewpoint: Viewpoint) -> None:
        self.viewpoint, self.preset = viewpoint, None

    def hold(self) -> None:
        """Until a view is chosen again, or the subjects leave the picture."""
        self._held = self._settled

    def unsettle(self) -> None:
        """The picture has another shape."""
        self._held = self._settled = False

    def points_m(self, instances: Sequence[Instance]) -> Float[np.ndarray, "n 3"]:
        points_m = np.vstack([posed_m(instance, instance.shape.proxy) for instance in instances])
        return points_m @ self.level[:3, :3].T + self.level[:3, 3]

    def take_in(self, scene: Scene, compared: Scene | None) -> None:
        """With no instances, as when a fit starts again, everything stays where it is."""
        if scene.instances:
            # A fit may move the ground, which must not look as if the meshes had moved.
            level, before = world_from_camera(scene), self.level
            if not np.array_equal(level, before):
                self.level, self.viewpoint = level, self.viewpoint.carried(level @ np.linalg.inv(before))
            own = {each.id for each in scene.instances if each.category == self.category}
            with_users = own.union(*map(scene.in_contact_with, own))
            among = tuple(each for each in scene.instances if each.id in with_users or not own)
            contacts = tuple(each for each in scene.contacts if {each.person, each.object} <= with_users or not own)
            names = {each.id for each in subjects(replace(scene, instances=among, contacts=contacts))}
            both = (*scene.instances, *(compared.instances if compared else ()))
            self.subjects_m = self.points_m([each for each in both if each.id in names])

    def divide(self, size: QSizeF) -> tuple[QRectF, QRectF]:
        """The compared half, then the current one."""
        width, height = size.width(), size.height()
        if not self._settled:
            wide_m, high_m, _ = np.ptp(self.subjects_m @ self.viewpoint.axes, axis=0)
            beside, above = min(width / 2 * high_m, height * wide_m), min(width * high_m, height / 2 * wide_m)
            self._stacked = bool(above > _STACKING_GAIN * beside)
        first = QRectF(0, 0, width, height / 2) if self._stacked else QRectF(0, 0, width / 2, height)
        return first, first.translated(first.bottomLeft() if self._stacked else first.topRight())

    def advance(self, scene: Scene, aspect: float, dragging: bool) -> bool:
        """By one frame. True if it is still on its way."""
        settled, self._settled = self._settled, self.subjects_m is not _EMPTY_STAGE_M
        if self.preset == "photo":
            self.viewpoint = Viewpoint.of_the_photo(scene.camera, self.level, self.subjects_m.mean(axis=0), aspect)
        elif self.preset in PRESETS:
            self._held = dragging or (self._held and self.viewpoint.sees(self.subjects_m, aspect))
            if not self._held:
                goal = Viewpoint.preset(self.preset).framing(self.subjects_m, aspect)
                gliding = settled and not self.viewpoint.is_near(goal)
                self.viewpoint = self.viewpoint.towards(goal, _FOLLOW_SHARE) if gliding else goal
                return gliding
        return False

"""What each tool covers as it is dragged. Positions are in the view's logical pixels."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

import numpy as np

from phosa_gui.painter.lasso import enclosed, in_sight
from phosa_gui.viewport.lens import Lens, Pixel

if TYPE_CHECKING:
    from phosa_gui.painter.boxes import Touch
    from phosa_gui.painter.surface import Region, Surface

_STEP_PX: Final = 3.0
_SPACING: Final = 0.3  # of dabs, in radii
# Where the brush feels for the mesh, in radii: its middle, and then a spiral outwards.
_FEELERS: Final = tuple(0.85 * math.sqrt(n / 24) * np.array([math.cos(2.4 * n), math.sin(2.4 * n)]) for n in range(25))


@dataclass
class Kit:
    """The tool in hand, and its options."""

    tool: str = "brush"
    radius_px: float = 22.0  # on screen, so that zooming in makes it finer
    sharp_deg: float = 30.0
    erase: bool = False
    hidden_side: bool = False
    mirror: bool = False
    keypoint: str = ""  # the name of the next one to be placed


def touch_at(surface: "Surface", lens: Lens, at_px: Pixel) -> "Touch | None":
    return surface.boxes.cast(lens.eye_m, lens.ray(at_px), lens.viewpoint.near_m)


def graze(surface: "Surface", lens: Lens, at_px: Pixel, radius_px: float) -> "tuple[Touch, float] | None":
    """A touch, and how much of the brush's radius is left there. Its middle may just miss a thin tube."""
    for feeler in _FEELERS:
        if touch := touch_at(surface, lens, at_px + radius_px * feeler):
            return touch, radius_px * (1 - math.hypot(*feeler))
    return None


class Stroke:
    """One press, drag and release. The view may move in the middle, so each step is given the lens."""

    verb = "Paint"

    def __init__(self, surface: "Surface", kit: Kit) -> None:
        self._surface, self._kit = surface, kit
        self.path_px: list[Pixel] = []
        self.covered: Region = np.zeros(len(surface.points_m), bool)

    def reach(self, lens: Lens, at_px: Pixel) -> None:
        self.path_px.append(at_px)

    def finish(self, lens: Lens) -> None:
        pass


class Brush(Stroke):
    def reach(self, lens: Lens, at_px: Pixel) -> None:
        """Feels its way from the last event, so that a quick hand skips neither a thin tube nor a steep slope."""
        last_px, radius_px = self.path_px[-1] if self.path_px else at_px, self._kit.radius_px
        dabbed_m = np.full(3, np.inf)
        for step_px in np.linspace(last_px, at_px, math.ceil(math.dist(last_px, at_px) / _STEP_PX) + 1)[1:-1]:
            if touch := touch_at(self._surface, lens, step_px):
                is_due = math.dist(dabbed_m, touch.point_m) > _SPACING * radius_px * lens.metres_per_px(touch.point_m)
                if is_due or not self.covered[self._surface.faces[touch.face]].any():
                    self._dab(lens, touch, radius_px)
                    dabbed_m = touch.point_m
        if grazed := graze(self._surface, lens, at_px, radius_px):
            self._dab(lens, *grazed)
        super().reach(lens, at_px)

    def _dab(self, lens: Lens, touch: "Touch", radius_px: float) -> None:
        radius_m = radius_px * lens.metres_per_px(touch.point_m)
        self.covered |= self._surface.dab(touch, radius_m, None if self._kit.hidden_side else lens.eye_m)


class Fill(Stroke):
    """Dragging goes on to fill whatever else the pointer crosses."""

    verb = "Fill"

    def reach(self, lens: Lens, at_px: Pixel) -> None:
        touch = touch_at(self._surface, lens, at_px)
        if touch and not self.covered[self._surface.faces[touch.face]].all():
            self.covered |= self._around(touch.face)

    def _around(self, face: int) -> "Region":
        return self._surface.smooth_patch(face, math.radians(self._kit.sharp_deg))


class FillPiece(Fill):
    def _around(self, face: int) -> "Region":
        return self._surface.piece(face)


class Lasso(Stroke):
    verb = "Lasso"

    def finish(self, lens: Lens) -> None:
        surface = self._surface
        points_px, depths_m = lens.project(surface.points_m), lens.depth_m(surface.points_m)
        drawn = depths_m > lens.viewpoint.near_m
        self.covered = drawn & enclosed(points_px, np.array(self.path_px))
        if not self._kit.hidden_side:
            self.covered = in_sight(self.covered, points_px, depths_m, surface.faces[drawn[surface.faces].all(axis=1)])


STROKES: Final = {"brush": Brush, "fill": Fill, "piece": FillPiece, "lasso": Lasso}

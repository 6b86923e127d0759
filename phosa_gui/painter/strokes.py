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

_DAB_SPACING: Final = 0.4  # in radii
_LEAST_SPACING_PX: Final = 2.0


@dataclass
class Kit:
    """The tool in hand, and its options."""

    tool: str = "brush"
    radius_px: float = 22.0  # on screen, so that zooming in makes it finer
    sharp_deg: float = 30.0
    erase: bool = False
    hidden_side: bool = False
    mirror: bool = False


def touch_at(surface: "Surface", lens: Lens, at_px: Pixel) -> "Touch | None":
    return surface.boxes.cast(lens.eye_m, lens.ray(at_px), lens.viewpoint.near_m)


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
        """Dabs all the way, since a quick hand is far ahead by the next event."""
        kit, last_px = self._kit, self.path_px[-1] if self.path_px else at_px
        spacing_px = max(_DAB_SPACING * kit.radius_px, _LEAST_SPACING_PX)
        dabs = max(1, math.ceil(math.dist(last_px, at_px) / spacing_px))
        for dab_px in np.linspace(last_px, at_px, dabs + 1)[1:]:
            if touch := touch_at(self._surface, lens, dab_px):
                radius_m = kit.radius_px * lens.metres_per_px(touch.point_m)
                self.covered |= self._surface.dab(touch, radius_m, None if kit.hidden_side else lens.eye_m)
        super().reach(lens, at_px)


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

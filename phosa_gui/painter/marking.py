"""The painter's keypoint tool: places, moves and removes the points by which an object is posed on the photo."""

import math
from itertools import count
from typing import TYPE_CHECKING, Final

import numpy as np

from phosa.model.keypoint_edits import marked, unmarked
from phosa.model.shape import Shape, Wireframe
from phosa_gui.painter.strokes import Kit, Stroke, graze, touch_at
from phosa_gui.scene_tools.ink import PLAIN_COLOUR, Ink
from phosa_gui.viewport.lens import Lens, Pixel
from phosa_gui.viewport.marks import DIMMED, side_colour
from phosa_gui.wording import other_side, spoken

if TYPE_CHECKING:
    from phosa_gui.painter.surface import Surface

KEYPOINT: Final = "keypoint"
REACH_PX: Final = 8.0
_STILL_PX: Final = 2.0  # a click on a keypoint does not move it
_SLACK: Final = 0.03  # of the mesh's size: how far under the surface, or off its middle, still counts as on it
_MOST_NAMED: Final = 14  # with more, only the one under the pointer is named


def keypoint_at(wireframe: Wireframe | None, surface: "Surface", lens: Lens, at_px: Pixel) -> str | None:
    """Among those in sight."""
    points = zip(wireframe.names, wireframe.points.vertices_m, strict=True) if wireframe else ()
    near = [
        (distance_px, name)
        for name, point_m in points
        if (distance_px := math.dist(lens.project(point_m), at_px)) <= REACH_PX and _in_sight(point_m, surface, lens)
    ]
    return min(near)[1] if near else None


class Marking(Stroke):
    """It takes the keypoint under the press, or else the one that the kit names."""

    def __init__(self, surface: "Surface", kit: Kit, shape: Shape, erasing: bool) -> None:
        super().__init__(surface, kit)
        self._before, self._erasing = shape, erasing
        self._grabbed: str | None = None
        self._moved = False
        self.shape = shape  # as the stroke would leave it

    def reach(self, lens: Lens, at_px: Pixel) -> None:
        if not self.path_px:
            self._grabbed = keypoint_at(self._before.keypoints, self._surface, lens, at_px)
        super().reach(lens, at_px)
        self._moved |= math.dist(self.path_px[0], at_px) > _STILL_PX
        if self._erasing:
            self.shape = self._before
            for name in self._with_twin(self._grabbed) if self._grabbed else ():
                self.shape = unmarked(self.shape, name)
        elif (self._moved or not self._grabbed) and (grazed := graze(self._surface, lens, at_px, REACH_PX)):
            self.shape = self._marked(grazed[0].point_m)

    def _marked(self, point_m: np.ndarray) -> Shape:
        shape, image_m = self._before, self._surface.reflect(point_m)
        name = self._grabbed or self._kit.keypoint or self._unused_name()
        is_new = not shape.keypoints or name not in shape.keypoints.names
        is_aside = math.dist(point_m, image_m) > 2 * _SLACK * self._surface.size_m
        if self._kit.mirror and is_new and is_aside and len(self._with_twin(name)) == 1:
            name = f"{'left' if point_m[0] > image_m[0] else 'right'}_{name}"
        for each, at_m in zip(self._with_twin(name), (point_m, image_m), strict=False):
            shape = marked(shape, each, at_m)
        return shape

    def _with_twin(self, name: str) -> tuple[str, ...]:
        return (name, twin) if self._kit.mirror and (twin := other_side(name)) != name else (name,)

    def _unused_name(self) -> str:
        names = self._before.keypoints.names if self._before.keypoints else ()
        taken = {name.removeprefix("left_").removeprefix("right_") for name in names}
        return next(name for number in count(1) if (name := f"point_{number}") not in taken)


def paint_keypoints(ink: Ink, wireframe: Wireframe, surface: "Surface", lens: Lens, at_px: Pixel | None) -> None:
    """Those on the far side are dimmed."""
    points_m = wireframe.points.vertices_m
    points_px, ahead = lens.project(points_m), np.array([lens.faces(each) for each in points_m])
    shown = np.array([_in_sight(each, surface, lens) for each in points_m])
    for edge in wireframe.edges[ahead[wireframe.edges].all(axis=1)]:
        with ink.faded(1.0 if shown[edge].all() else DIMMED):
            ink.line(points_px[edge], PLAIN_COLOUR, 1.2)
    for index in np.flatnonzero(ahead):
        with ink.faded(1.0 if shown[index] else DIMMED):
            ink.knob(points_px[index], "dot", side_colour(wireframe.names[index]).name(), 5)
    hovered = None if at_px is None else keypoint_at(wireframe, surface, lens, at_px)
    for name, point_px, is_shown in zip(wireframe.names, points_px, shown, strict=True):
        if name == hovered:
            ink.knob(point_px, "ring", PLAIN_COLOUR, REACH_PX)
        if name == hovered or (is_shown and len(points_m) <= _MOST_NAMED):
            ink.tag(point_px, spoken(name), minor=name != hovered)


def _in_sight(point_m: np.ndarray, surface: "Surface", lens: Lens) -> bool:
    if not lens.faces(point_m):
        return False
    touch = touch_at(surface, lens, lens.project(point_m))
    return not touch or bool(lens.depth_m(point_m) - lens.depth_m(touch.point_m) < _SLACK * surface.size_m)

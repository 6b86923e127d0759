"""Objects' skeletons in the 3D view. They show through the meshes, and what the photo does not show is dimmed."""

import numpy as np

from phosa_gui.scene_tools.ink import PLAIN_COLOUR, Ink
from phosa_gui.viewport.lens import Sight
from phosa_gui.viewport.marks import DIMMED, dot_radius, side_colour


def paint_skeletons(ink: Ink, sight: Sight) -> None:
    for thing in sight.scene.instances:
        wireframe, found = thing.shape.keypoints, thing.observation.keypoints
        if not (wireframe and sight.lens.faces(points_m := thing.vertices_m(wireframe.points))):
            continue
        points_px, seen = sight.lens.project(points_m), np.isin(wireframe.names, found.seen if found else ())
        radius = dot_radius(np.ptp(points_px, axis=0).max())
        for edge in wireframe.edges:
            with ink.faded(1.0 if seen[edge].all() else DIMMED):
                ink.line(points_px[edge], PLAIN_COLOUR, radius / 3)
        for name, point_px, is_seen in zip(wireframe.names, points_px, seen, strict=True):
            with ink.faded(1.0 if is_seen else DIMMED):
                ink.knob(point_px, "dot", side_colour(name).name(), radius + 0.5)

"""What follows from an object's keypoints: where they are, its yaw, and the mask of the whole of it."""

from typing import Final

import numpy as np
from jaxtyping import Float
from PIL import Image, ImageDraw

from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.mask import Box, Mask
from phosa.model.scene import Instance
from phosa.model.topology import TOPOLOGIES, mirror_pairs

_MOST_CELLS: Final = 1024  # along a mask's longer side


def keypoints_m(thing: Instance) -> dict[str, Float[np.ndarray, "3"]]:
    """By name, in the camera's frame. Empty if its exemplar has none."""
    wireframe = thing.shape.keypoints
    return dict(zip(wireframe.names, thing.vertices_m(wireframe.points), strict=True)) if wireframe else {}


def yaw_deg(thing: Instance, up: Float[np.ndarray, "3"]) -> float | None:
    """The way it faces, across its left-right pairs (DISCO's section 2.2), or None if it has no pairs.

    Seen from above: 0 is to the photo's right, 90 away from the camera, and -90 towards it.
    """
    points_m = keypoints_m(thing)
    if not len(pairs := mirror_pairs(list(points_m))):
        return None
    left_m, right_m = np.array(list(points_m.values()))[pairs.T]
    forward = np.cross((left_m - right_m).mean(axis=0), up)
    away = np.cross(up, (1.0, 0.0, 0.0))
    return float(np.degrees(np.arctan2(forward @ away, forward @ np.cross(away, up))))


def whole_mask(thing: Instance, camera: Camera) -> Mask | None:
    """The union of its surfaces, hidden or not (DISCO's section 3). None if it has none, or none in the photo."""
    topology, by_name = TOPOLOGIES.get(thing.shape.category), keypoints_m(thing)
    if not topology or not by_name.keys() >= set(topology.names):
        return None
    surfaces_m = topology.surfaces(np.array([by_name[name] for name in topology.names]))
    polygons_px = [camera.project(each) for each in surfaces_m if each[:, 2].min() > NEAR_PLANE_M]
    if not polygons_px:
        return None
    box = Box.around(np.vstack(polygons_px)).intersection(Box(0, 0, camera.width, camera.height))
    if not box.area:
        return None
    size = np.ceil(np.array(box[2:]) * min(_MOST_CELLS / box.longer_side, 2.0)).astype(int)
    image = Image.new("1", tuple(size.tolist()))
    for polygon_px in polygons_px:
        ImageDraw.Draw(image).polygon(((polygon_px - box[:2]) * size / box[2:]).ravel().tolist(), fill=1)
    return Mask.cropped_from(np.array(image), box)

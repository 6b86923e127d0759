"""A camera for a staged scene, placed as people place them."""

from typing import Final, NamedTuple

import numpy as np
from numpy.random import Generator

from phosa.evaluation.synthetic.staging import Staged
from phosa.evaluation.synthetic.stances import UP, UnnaturalError, turn
from phosa.model.camera import Camera
from phosa.model.scene import Ground

_SIZES_PX: Final = ((640, 480), (640, 427), (640, 427), (480, 640), (427, 640))
_FOCAL_RANGE: Final = (0.7, 2.6)  # in longer sides: 25 to 95 mm on a full frame
_NEAREST_M: Final = 0.5


class Shot(NamedTuple):
    camera: Camera
    staged: Staged  # in the camera's frame
    ground: Ground


def draw_shot(random: Generator, staged: Staged, cropped: bool) -> Shot:
    """A `cropped` one is close enough to cut off the legs, or an end of the thing."""
    width, height = _SIZES_PX[random.integers(len(_SIZES_PX))]
    focal_px = float(max(width, height) * np.exp(random.uniform(*np.log(_FOCAL_RANGE))))
    pair_m = np.vstack([staged.people[0].vertices_m(), staged.thing.vertices_m()])
    middle_m, span_m = (pair_m.min(axis=0) + pair_m.max(axis=0)) / 2, np.ptp(pair_m, axis=0).max()
    fill = random.uniform(1.0, 1.4) if cropped else random.uniform(0.3, 0.9)
    distance_m = focal_px * span_m / (fill * height)
    # Mostly from the eye, but also from the ground and from stands or windows.
    rise_m = random.uniform(*((0.4, 1.2), (1.3, 1.8), (1.3, 1.8), (1.3, 1.8), (1.8, 4.5))[random.integers(5)])
    rise_m = min(rise_m, middle_m[1] + 0.5 * distance_m)
    eye_m = middle_m + turn(random.uniform(0, 360)).apply((0, 0, distance_m))
    eye_m[1] = rise_m
    slack_m = span_m * max(1 / fill - 1, 0.25) / 2
    sight = middle_m + random.uniform(-0.7, 0.7, 3) * slack_m + cropped * 0.12 * span_m * UP - eye_m
    yaw_deg, pitch_deg = np.degrees([np.arctan2(sight[0], sight[2]), np.arctan2(-sight[1], np.hypot(*sight[::2]))])
    roll_deg = random.normal(0, 10 if random.random() < 0.15 else 2)
    camera_from_world = turn(yaw_deg, pitch_deg, 180 + roll_deg).inv()
    seen = staged.moved(camera_from_world, -camera_from_world.apply(eye_m))
    if min(each.vertices_m()[:, 2].min() for each in (seen.thing, *seen.people, *seen.furniture)) < _NEAREST_M:
        raise UnnaturalError
    camera = Camera(width, height, focal_px, focal_px, width / 2, height / 2)
    crown_px = camera.project(camera_from_world.apply(pair_m[staged.people[0].vertices_m()[:, 1].argmax()] - eye_m))
    if not (0 < crown_px[0] < width and 0 < crown_px[1] < height):  # photographers keep the head in
        raise UnnaturalError
    return Shot(camera, seen, Ground(tuple(camera_from_world.apply(UP).tolist()), float(rise_m)))

"""The truth behind the built-in example: a cyclist passing someone on a bench. The fit never reads it."""

from dataclasses import replace
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation

from phosa.library.library import Library
from phosa.model.camera import Camera
from phosa.model.scene import Ground, Instance, Scene
from phosa.model.shape import Shape
from phosa.shapes.observing import observed, unobserved
from phosa.shapes.reaching import Posture, reach
from phosa.shapes.solid import FORWARD, LEFT, UP

_CAMERA: Final = Camera(1280, 854, 1280.0, 1280.0, 640.0, 427.0)
_CAMERA_HEIGHT_M: Final = 1.5
_CAMERA_PITCH_DEG: Final = 8.0
_CAMERA_FROM_WORLD: Final = Rotation.from_euler("x", 180 + _CAMERA_PITCH_DEG, degrees=True).as_matrix()
_SIDES: Final = {"left": 1, "right": -1}


def example_scene(library: Library) -> Scene:
    """`person-1` rides `bicycle-1`, and `person-2` sits on `bench-1`. Their observations are exact."""
    body = library.body
    bicycle = _standing(library.exemplar("bicycle", "hybrid"), right_m=-0.72, away_m=4.2, yaw_deg=60.0)
    bench = _standing(library.exemplar("bench", "park"), right_m=1.4, away_m=5.5, yaw_deg=-30.0)
    cyclist = _using("person-1", body, bicycle, _riding(body, bicycle.shape))
    sitter = _using("person-2", body, bench, _sitting(body, bench.shape))
    ground = Ground(tuple((_CAMERA_FROM_WORLD @ UP).tolist()), _CAMERA_HEIGHT_M)
    return observed(Scene(_CAMERA, (cyclist, sitter, bicycle, bench), ground=ground))


def _standing(shape: Shape, right_m: float, away_m: float, yaw_deg: float) -> Instance:
    """On the ground. With no yaw it faces the camera."""
    centre_m = (right_m, -shape.display.vertices_m[:, 1].min() - _CAMERA_HEIGHT_M, -away_m)
    rotation = _CAMERA_FROM_WORLD @ _heading(yaw_deg=yaw_deg).as_matrix()
    return replace(
        unobserved(f"{shape.category}-1", shape), rotation=rotation, translation_m=_CAMERA_FROM_WORLD @ centre_m
    )


def _using(instance_id: str, body: Shape, thing: Instance, posture: Posture) -> Instance:
    """The posture is in the thing's own frame."""
    rotation, translation_m = thing.rotation @ posture.rotation, thing.to_camera(posture.translation_m)
    person = unobserved(instance_id, body)
    return replace(person, rotation=rotation, translation_m=translation_m, angles_rad=posture.angles_rad)


def _usual(body: Shape) -> np.ndarray:
    return np.zeros(len(body.display.directions_m))


def _heading(yaw_deg: float = 0.0, pitch_deg: float = 0.0) -> Rotation:
    """From the rest pose: turned to the left, then tipped forward."""
    return Rotation.from_euler("yx", (yaw_deg, pitch_deg), degrees=True)


def _part_m(shape: Shape, part: str) -> np.ndarray:
    return shape.display.vertices_m[shape.parts[part]]


def _riding(body: Shape, bicycle: Shape) -> Posture:
    points_m = {"seat": _part_m(bicycle, "seat").mean(axis=0) + 0.035 * UP - 0.08 * FORWARD}
    headings = {"pelvis": _heading(pitch_deg=18), "spine3": _heading(pitch_deg=42), "head": _heading(pitch_deg=8)}
    for side, sign in _SIDES.items():
        grip_m, pedal_m = (
            vertices_m[sign * vertices_m[:, 0] > 0].mean(axis=0)
            for vertices_m in (_part_m(bicycle, "handlebar"), _part_m(bicycle, "pedal"))
        )
        points_m[f"{side}_palm"] = grip_m + 0.016 * UP - 0.008 * FORWARD
        points_m[f"{side}_foot"] = pedal_m + 0.014 * UP - 0.04 * FORWARD
        headings[f"{side}_wrist"] = _heading(-80 * sign, 10)
        headings[f"{side}_ankle"] = _heading(pitch_deg=10 - 6 * sign)
    return reach(body, _usual(body), points_m, headings)


def _sitting(body: Shape, bench: Shape) -> Posture:
    ground_m = bench.display.vertices_m[:, 1].min()
    seat_m = _part_m(bench, "seat").mean(axis=0) + 0.3 * LEFT + 0.012 * UP - 0.095 * FORWARD
    points_m = {"seat": seat_m}
    headings = {"pelvis": _heading(pitch_deg=-20), "spine3": _heading(pitch_deg=-11), "head": _heading(-28, 2)}
    for side, sign in _SIDES.items():
        points_m[f"{side}_foot"] = np.array([seat_m[0] + 0.12 * sign, ground_m + 0.008, seat_m[2] + 0.58 + 0.07 * sign])
        points_m[f"{side}_palm"] = seat_m + 0.14 * sign * LEFT + 0.165 * UP + 0.27 * FORWARD
        headings[f"{side}_ankle"] = _heading(8 * sign)
        headings[f"{side}_wrist"] = _heading(-105 * sign, 5)
    return reach(body, _usual(body), points_m, headings)

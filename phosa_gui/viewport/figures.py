"""A person's or an object's keypoints in one form, so that one painter draws them and one tool drags them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress, pairwise
from typing import Final, NamedTuple

import numpy as np

from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.mask import Box, Pixel
from phosa.model.observation import LANDMARKS, Landmarks
from phosa.model.scene import Instance
from phosa.model.wireframes import keypoints_m

_LIMBS: Final = (
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    *(
        (f"{side}_{start}", f"{side}_{end}")
        for side in ("left", "right")
        for start, end in pairwise(("wrist", "elbow", "shoulder", "hip", "knee", "ankle", "toe"))
    ),
)
_JOINTS: Final = ("nose", *dict.fromkeys(name for limb in _LIMBS for name in limb))


class Figure(NamedTuple):
    points_px: Mapping[str, np.ndarray]
    edges: Sequence[tuple[str, str]]
    seen: Collection[str]  # the rest are hidden, or guessed
    placed: Collection[str]  # by the user

    def only(self, names: Collection[str]) -> "Figure":
        points_px = {name: point for name, point in self.points_px.items() if name in names}
        return self._replace(points_px=points_px, edges=[edge for edge in self.edges if points_px.keys() >= set(edge)])

    def placing(self, name: str, point_px: Pixel) -> "Figure":
        return Figure(
            {**self.points_px, name: np.array(point_px)}, self.edges, {*self.seen, name}, {*self.placed, name}
        )


def of_person(landmarks: Landmarks) -> Figure:
    points_px = {name: landmarks.points_px[LANDMARKS.index(name)] for name in _JOINTS}
    return Figure(points_px, _LIMBS, landmarks.seen, landmarks.placed)


def of_person_within(landmarks: Landmarks, box: Box) -> Figure:
    """Less the guesses that stray from the person's box, and the joints of which nothing is known."""
    inside = (np.abs(landmarks.points_px - box.centre) <= np.array([box.width, box.height]) / 2).all(axis=1)
    return of_person(landmarks).only({*landmarks.seen, *compress(LANDMARKS, inside & (landmarks.confidence > 0))})


def of_object(thing: Instance, camera: Camera) -> Figure:
    """Its fitted skeleton, less what lies behind the camera."""
    points_m, found = keypoints_m(thing), thing.observation.keypoints
    points_px = {name: camera.project(point_m) for name, point_m in points_m.items() if point_m[2] > NEAR_PLANE_M}
    names, wireframe = list(points_m), thing.shape.keypoints
    edges = [(names[start], names[end]) for start, end in (wireframe.edges.tolist() if wireframe else ())]
    return Figure(points_px, edges, found.seen if found else (), found.placed if found else ()).only(points_px)


def handles_of_object(thing: Instance, camera: Camera) -> Figure:
    """What was seen is where the photo has it, and the rest is on the fitted shape."""
    figure, found = of_object(thing, camera), thing.observation.keypoints
    found_px = dict(zip(found.names, found.points_px, strict=True)) if found else {}
    points_px = {name: found_px[name] if name in figure.seen else own for name, own in figure.points_px.items()}
    return figure._replace(points_px=points_px)

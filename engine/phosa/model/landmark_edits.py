"""Changes to a person's landmarks, for `edits.SetLandmarks`."""

from dataclasses import replace
from typing import Final, Literal

import numpy as np
from jaxtyping import Float

from phosa.model.mask import Box
from phosa.model.observation import LANDMARKS, Landmarks, left_and_right
from phosa.model.posing import pose_bones, pose_vertices
from phosa.model.shape import Shape

_LIMBS: Final = {
    "arms": ("elbow", "wrist", "index", "pinky"),
    "legs": ("knee", "ankle", "heel", "toe"),
    "all": tuple(name.removeprefix("left_") for name in LANDMARKS if name.startswith("left_")),
}
# A hand or foot goes with its joint, and the face with the nose.
_FOLLOWERS: Final = {
    "nose": ("left_eye", "right_eye", "left_ear", "right_ear"),
    **{f"{side}_wrist": (f"{side}_index", f"{side}_pinky") for side in ("left", "right")},
    **{f"{side}_ankle": (f"{side}_heel", f"{side}_toe") for side in ("left", "right")},
}
_GUESSED: Final = 0.05  # enough to hold a joint that the user has not placed, and no more


def _followers(landmarks: Landmarks, name: str) -> list[int]:
    return [LANDMARKS.index(each) for each in _FOLLOWERS.get(name, ()) if each not in landmarks.placed]


def moved(landmarks: Landmarks, name: str, point_px: Float[np.ndarray, "2"]) -> Landmarks:
    index, points_px, confidence = LANDMARKS.index(name), landmarks.points_px.copy(), landmarks.confidence.copy()
    followers = _followers(landmarks, name)
    points_px[[index, *followers]] += point_px - points_px[index]
    confidence[index], confidence[followers] = 1.0, confidence[followers].clip(max=_GUESSED)
    return replace(landmarks, points_px=points_px, confidence=confidence, placed=landmarks.placed | {name})


def unseen(landmarks: Landmarks, name: str) -> Landmarks:
    """Hidden, or outside the photo: the fit no longer looks at where it is."""
    confidence = landmarks.confidence.copy()
    confidence[[LANDMARKS.index(name), *_followers(landmarks, name)]] = 0.0
    return replace(landmarks, confidence=confidence, placed=landmarks.placed - {name})


def swapped(landmarks: Landmarks, limbs: Literal["all", "arms", "legs"] = "all") -> Landmarks:
    """Left for right. Swapping all turns someone who was taken to face the camera away from it, or back."""
    order = np.arange(len(LANDMARKS))
    for pair in map(left_and_right, _LIMBS[limbs]):
        order[pair] = pair[::-1]
    points_m = landmarks.points_m
    if points_m is not None:
        # Mirrored in depth, a body with its sides swapped is a true body again, and looks the same.
        points_m = points_m[order] * (1, 1, -1 if limbs == "all" else 1)
    placed = frozenset(LANDMARKS[order[LANDMARKS.index(name)]] for name in landmarks.placed)
    return Landmarks(landmarks.points_px[order], landmarks.confidence[order], points_m, placed)


def standing_in(box: Box, body: Shape) -> Landmarks:
    """A faint figure that fills the box's height, for the user to drag into place where no network found one."""
    assert body.landmark_regressor is not None
    usual = np.zeros(len(body.display.directions_m))
    vertices_m = pose_vertices(body.display, usual, pose_bones(body.skeleton, usual, body.skeleton.relaxed_rad))
    figure = Box.around(vertices_m[:, :2])
    points_m = body.landmark_regressor @ vertices_m[:, :2] - figure.centre
    return Landmarks(box.centre + points_m * (1, -1) * box.height / figure.height, np.full(len(LANDMARKS), _GUESSED))

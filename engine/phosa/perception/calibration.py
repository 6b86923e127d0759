"""Takes BlazePose's known biases out of its points, so that they mean what the body's own landmarks do.

A bone that is drawn too short would be taken for one that points at the camera.
"""

from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.model.observation import LANDMARKS

_SIDES: Final = (("left", "right"), ("right", "left"))
# For each bone: its start, its end and all that hangs from that, and the depth to add, in lengths of the bone.
_LEANS: Final = (
    ("hip", ("shoulder", "elbow", "wrist", "index", "pinky", "eye", "ear"), -0.06),
    ("shoulder", ("elbow", "wrist", "index", "pinky"), 0.15),
    ("hip", ("knee", "ankle", "heel", "toe"), 0.04),
    ("knee", ("ankle", "heel", "toe"), -0.2),
)


def _ours_from_networks() -> Float[np.ndarray, "landmarks landmarks"]:
    """The network draws the face, hands and feet too small, and puts the ears on the temples."""
    at = dict(zip(LANDMARKS, np.eye(len(LANDMARKS)), strict=True))
    forward = at["nose"] - (at["left_ear"] + at["right_ear"]) / 2
    up = (at["left_eye"] + at["right_eye"]) / 2 - at["nose"]
    moves = {"nose": 0.15 * forward + 0.2 * up}
    for side, other in _SIDES:
        moves[f"{side}_eye"] = 0.15 * forward + 0.1 * up
        moves[f"{side}_ear"] = 0.15 * (at[f"{side}_ear"] - at[f"{other}_ear"]) - 0.3 * forward - 0.4 * up
        moves[f"{side}_toe"] = 0.15 * (at[f"{side}_toe"] - at[f"{side}_heel"])
        for knuckle in ("index", "pinky"):
            moves[f"{side}_{knuckle}"] = 0.3 * (at[f"{side}_{knuckle}"] - at[f"{side}_wrist"])
    return np.array([at[name] + moves.get(name, 0) for name in LANDMARKS])


_OURS_FROM_NETWORKS: Final = _ours_from_networks()


def calibrated(
    points_px: Float[np.ndarray, "landmarks 2"], points_m: Float[np.ndarray, "landmarks 3"]
) -> tuple[Float[np.ndarray, "landmarks 2"], Float[np.ndarray, "landmarks 3"]]:
    moved_m = points_m.copy()
    for start, hanging, lean in _LEANS:
        for side, _ in _SIDES:
            first, *rest = (LANDMARKS.index(f"{side}_{name}") for name in (start, *hanging))
            moved_m[rest, 2] += lean * np.linalg.norm(points_m[rest[0]] - points_m[first])
    eyes = [LANDMARKS.index(f"{side}_eye") for side, _ in _SIDES]
    moved_m[LANDMARKS.index("nose")] += (moved_m - points_m)[eyes].mean(axis=0)
    return _OURS_FROM_NETWORKS @ points_px, _OURS_FROM_NETWORKS @ moved_m

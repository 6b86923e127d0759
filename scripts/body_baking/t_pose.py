"""From Anny's A-pose with open hands to our T-pose with a relaxed grip."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation

X, Y, Z = np.eye(3)
_COLLAR_LIFT_DEG: Final = 12
_FINGER_CURLS_DEG: Final = (22, 42, 24)  # from the knuckle outwards
_THUMB_CURLS_DEG: Final = (22, 14, 18)


def _aligning(along: np.ndarray, to: np.ndarray, across: np.ndarray, towards: np.ndarray) -> Rotation:
    """Turns `along` exactly to `to`, and `across` as near to `towards` as that allows."""
    return Rotation.align_vectors([to, towards], [along, across], weights=[np.inf, 1])[0]


def _left_turns(heads_m: dict[str, np.ndarray]) -> dict[str, Rotation]:
    """Each bone's whole turn. A bone that is not named turns with its parent."""

    def span(start: str, end: str) -> np.ndarray:
        return heads_m[f"{end}.L"] - heads_m[f"{start}.L"]

    upper_arm, forearm = span("upperarm01", "lowerarm01"), span("lowerarm01", "wrist")
    hinge = np.cross(upper_arm, forearm)
    knuckles = span("finger5-1", "finger2-1")
    hand = _aligning(span("wrist", "finger3-1"), X, knuckles, Z)
    turns = {
        "upperleg01": _aligning(span("upperleg01", "lowerleg01"), -Y, Z, Z),
        "lowerleg01": _aligning(span("lowerleg01", "foot"), -Y, Z, Z),
        "foot": _aligning(Y, Y, span("foot", "toe2-1"), Z),
        "clavicle": Rotation.from_rotvec(_COLLAR_LIFT_DEG * Z, degrees=True),
        "upperarm01": _aligning(upper_arm, X, hinge, -Y),
        "lowerarm01": _aligning(forearm, X, hinge, -Y),
        "lowerarm02": _aligning(forearm, X, knuckles, Z),
        "wrist": hand,
    }
    for finger in range(1, 6):
        curls_deg, axis = (_THUMB_CURLS_DEG, (X + Y) / np.sqrt(2)) if finger == 1 else (_FINGER_CURLS_DEG, -Z)
        for segment, curl_deg in enumerate(np.cumsum(curls_deg), start=1):
            turns[f"finger{finger}-{segment}"] = Rotation.from_rotvec(curl_deg * axis, degrees=True) * hand
    return turns


def t_pose(
    bones: Sequence[str], parents: Sequence[int], heads_m: np.ndarray, points_m: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bones' heads and the skinned points, both in the T-pose."""
    left = _left_turns(dict(zip(bones, heads_m, strict=True)))
    turns, posed_heads_m = np.tile(np.eye(3), (len(bones), 1, 1)), heads_m.copy()
    for bone, parent in enumerate(parents[1:], start=1):
        name, _, side = bones[bone].partition(".")
        mirror = np.diag([-1 if side == "R" else 1, 1, 1])
        turns[bone] = mirror @ left[name].as_matrix() @ mirror if name in left else turns[parent]
        posed_heads_m[bone] = posed_heads_m[parent] + turns[parent] @ (heads_m[bone] - heads_m[parent])
    # Skinning loses volume, so we solve it backwards: lowering the arms again then gives the sculpted shoulders.
    back = turns.transpose(0, 2, 1)
    offsets_m = heads_m - np.einsum("bij,bj->bi", back, posed_heads_m)
    blended = (weights @ back.reshape(-1, 9)).reshape(-1, 3, 3)
    return posed_heads_m, np.linalg.solve(blended, (points_m - weights @ offsets_m)[..., None])[..., 0]

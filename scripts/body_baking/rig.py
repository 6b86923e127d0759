"""Our 24 joints, in SMPL's order: which of Anny's bones each stands for, and how far it turns."""

from typing import Final

import numpy as np

from phosa.model.shape import Skeleton

# Each joint's parent, and Anny's bone that starts at it. "{side}" and "{S}" are left and L, or right and R.
_LAYOUT: Final = (
    ("pelvis", "", "root"),
    ("{side}_hip", "pelvis", "upperleg01.{S}"),
    ("spine1", "pelvis", "spine04"),
    ("{side}_knee", "{side}_hip", "lowerleg01.{S}"),
    ("spine2", "spine1", "spine02"),
    ("{side}_ankle", "{side}_knee", "foot.{S}"),
    ("spine3", "spine2", "spine01"),
    ("{side}_foot", "{side}_ankle", "toe3-1.{S}"),
    ("neck", "spine3", "neck01"),
    ("{side}_collar", "spine3", "clavicle.{S}"),
    ("head", "neck", "head"),
    ("{side}_shoulder", "{side}_collar", "upperarm01.{S}"),
    ("{side}_elbow", "{side}_shoulder", "lowerarm01.{S}"),
    ("{side}_wrist", "{side}_elbow", "wrist.{S}"),
    ("{side}_hand", "{side}_wrist", "finger3-1.{S}"),
)
_ROWS: Final = [
    [text.format(side=side, S=side[0].upper()) for text in row]
    for row in _LAYOUT
    for side in (("left", "right") if "{side}" in row[0] else ("centre",))
]
NAMES: Final = tuple(name for name, _, _ in _ROWS)
PARENTS: Final = np.array([NAMES.index(parent) if parent else -1 for _, parent, _ in _ROWS])
ANNY_BONES: Final = tuple(bone for _, _, bone in _ROWS)

# Degrees about X, Y and Z, each as (lower, upper, relaxed, spread), for the centre and the left side.
_FIXED: Final = ((0, 0, 0, 1),) * 3
_MOTION_DEG: Final = {
    # bend forward; turn to the left; lean to the right
    "spine1": ((-25, 45, 0, 12), (-18, 18, 0, 6), (-22, 22, 0, 6)),
    "spine2": ((-20, 30, 0, 8), (-22, 22, 0, 7), (-18, 18, 0, 5)),
    "spine3": ((-15, 20, 0, 6), (-22, 22, 0, 7), (-14, 14, 0, 4)),
    "neck": ((-35, 40, 0, 12), (-40, 40, 0, 14), (-25, 25, 0, 7)),
    "head": ((-40, 30, 0, 12), (-45, 45, 0, 17), (-22, 22, 0, 7)),
    # swing back; turn out; swing out
    "hip": ((-135, 35, -4, 38), (-45, 70, 5, 14), (-30, 70, -1, 14)),
    # bend; turn out; play
    "knee": ((-3, 155, 8, 42), (-18, 18, 0, 5), (-8, 8, 0, 2)),
    # point the toes; turn out; roll
    "ankle": ((-40, 55, -4, 16), (-30, 30, 2, 9), (-25, 25, 0, 7)),
    # roll; pull back; shrug
    "collar": ((-20, 15, 0, 4), (-28, 20, 0, 8), (-20, 35, -12, 9)),
    # roll forward; swing back; raise
    "shoulder": ((-115, 85, 0, 30), (-130, 55, -4, 32), (-105, 85, -66, 36)),
    # twist; straighten; play
    "elbow": ((-30, 30, 0, 9), (-150, 3, -20, 42), (-12, 12, 0, 3)),
    # twist the thumb down; bend towards the little finger; lift the back of the hand
    "wrist": ((-100, 85, 0, 35), (-25, 40, 0, 12), (-70, 70, 0, 20)),
}


def skeleton(joints_m: np.ndarray, directions_m: np.ndarray) -> Skeleton:
    table = np.radians([_MOTION_DEG.get(name.split("_")[-1], _FIXED) for name in NAMES])
    lower, upper, relaxed, spread = np.moveaxis(table, -1, 0)
    # A mirror across X keeps a turn about X and reverses the other two.
    flipped = np.outer([name.startswith("right") for name in NAMES], [False, True, True])
    limits = np.where(flipped, -upper, lower), np.where(flipped, -lower, upper)
    return Skeleton(NAMES, PARENTS, joints_m, directions_m, *limits, np.where(flipped, -relaxed, relaxed), spread)

"""Which way is up, from the people and things that stand."""

from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.losses.layout import USUAL_UP, Layout
from phosa.losses.posed import Posed
from phosa.model.observation import left_and_right

_ANKLES, _SHOULDERS = left_and_right("ankle"), left_and_right("shoulder")
_STANDING_M: Final = 1.2  # from ankles to shoulders, of an adult who is upright
_AGREEING_COSINE: Final = 0.75  # anything that leans farther from the photo's up says nothing of gravity


def _vote(layout: Layout, posed: Posed) -> Float[np.ndarray, "3"]:
    """Which way an instance takes to be up, the longer the more it can be trusted."""
    instance = posed.instance
    if seen := instance.observation.landmarks:
        landmarks_m = posed.points_m(posed.rig.landmarks)
        along_m = landmarks_m[_SHOULDERS].mean(axis=0) - landmarks_m[_ANKLES].mean(axis=0)
        length_m = np.linalg.norm(along_m)
        up, trust = along_m / length_m, 0.4 * seen.confidence[_ANKLES].min() * (length_m > _STANDING_M * instance.scale)
    else:
        up, trust = instance.rotation[:, 1], 1.5 * layout.category(posed).upright
    size = instance.observation.mask.box.longer_side / max(posed.camera.width, posed.camera.height)
    return up * trust * min(2 * size, 1.0) * (up @ USUAL_UP > _AGREEING_COSINE)


def estimate_up(layout: Layout) -> Float[np.ndarray, "3"]:
    up = USUAL_UP + sum(_vote(layout, posed) for posed in layout.posed.values())
    up[0] *= 0.5  # things lean sideways more often than cameras do
    return up / np.linalg.norm(up)

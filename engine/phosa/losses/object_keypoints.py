"""The object keypoint term: an object's keypoints project onto where they were seen, or where the user put them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from phosa.losses.keypoints import reprojection_residuals
from phosa.losses.layout import Freedom, Layout
from phosa.losses.rows import Anchors, Penalty, Rows
from phosa.model.observation import Keypoints, Observation
from phosa.model.scene import Instance
from phosa.model.shape import Wireframe
from phosa.model.value import kept_with_value

MISPLACED: Final = Penalty(power=0.5, knee=2.0)
_NETWORK_WORTH: Final = 10.0  # independent measurements, in all: a network's errors on one object go together
_HIDDEN_WORTH: Final = 0.2  # beside a point that is seen
_PLACED_WORTH: Final = 6.0  # each
# The errors that the network expects, over the mask's longer side. The vaguer it is, the likelier it is wholly wrong.
_SURE, _VAGUEST = 0.08, 0.22
_OVERRULED: Final = 0.4  # what each point that the user places leaves of the network's worth


class Sightings(NamedTuple):
    """Those of a wireframe's keypoints that have a place in the photo."""

    indices: Int[np.ndarray, "n"]
    points_px: Float[np.ndarray, "n 2"]
    spread_px: Float[np.ndarray, "n 1"]
    worth: Float[np.ndarray, "n"]


@kept_with_value
def sureness(observation: Observation) -> float:
    """From 0 to 1: how far the network has made an object out."""
    if (seen := observation.keypoints) is None:
        return 0.0
    return float(np.interp(np.median(seen.spread_px) / observation.mask.box.longer_side, (_SURE, _VAGUEST), (1, 0)))


@lru_cache(maxsize=64)
def _matched(seen: Keypoints, wireframe: Wireframe, trust: float) -> Sightings | None:
    placed = np.array([name in seen.placed for name in seen.names])
    known = np.array([name in wireframe.names for name in seen.names]) & (placed | (trust > 0))
    if not known.any():
        return None
    guessed = np.maximum(seen.visibility, _HIDDEN_WORTH)
    guessed *= trust * min(_NETWORK_WORTH / guessed.sum(), 1.0) * _OVERRULED ** (placed & known).sum()
    indices = np.array([wireframe.names.index(name) for name in np.array(seen.names)[known]])
    worth = np.where(placed, _PLACED_WORTH, guessed)
    return Sightings(indices, seen.points_px[known], seen.spread_px[known, None], worth[known])


def sightings(thing: Instance) -> Sightings | None:
    """Once the user has chosen which way it faces, only their own points count."""
    seen, wireframe = thing.observation.keypoints, thing.shape.keypoints
    trust = 0.0 if thing.holds.heading else sureness(thing.observation)
    return _matched(seen, wireframe, trust) if seen and wireframe else None


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.PLACE):
        if (wireframe := posed.instance.shape.keypoints) and (seen := sightings(posed.instance)):
            points = Anchors.at_vertices(posed, wireframe.points, seen.indices)
            constants = posed.camera.focal_px, posed.camera.centre_px, seen.points_px, seen.spread_px
            yield Rows(reprojection_residuals, (points,), constants, seen.worth, MISPLACED)

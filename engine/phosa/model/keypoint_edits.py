"""A user's changes to keypoints: in the photo, on an exemplar, and to a shape model's modes."""

from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.model.errors import PhosaError
from phosa.model.flexing import MOST_MODE, is_stretch, modes
from phosa.model.mask import Pixel
from phosa.model.observation import Keypoints
from phosa.model.scene import Instance
from phosa.model.shape import Mesh, Shape, Wireframe

_CLICK_ERROR: Final = 0.01  # of the object's longer side in the photo
_NOTHING_SEEN: Final = Keypoints((), np.empty((0, 2)), np.empty(0), np.empty(0))


def _without(seen: Keypoints, name: str) -> Keypoints:
    kept = np.array([each != name for each in seen.names], bool)
    names = tuple(each for each in seen.names if each != name)
    return Keypoints(names, seen.points_px[kept], seen.visibility[kept], seen.spread_px[kept], seen.placed - {name})


def with_keypoint(thing: Instance, name: str, point_px: Pixel | None) -> Instance:
    """Placed there, or with None forgotten. The keypoints now say where it is and faces, so those holds go."""
    if not thing.shape.keypoints or name not in thing.shape.keypoints.names:
        raise PhosaError(f"{thing.id} has no keypoint {name!r}. Place one on its exemplar in the library first.")
    seen = _without(thing.observation.keypoints or _NOTHING_SEEN, name)
    if point_px is not None:
        if not np.isfinite(point_px).all():
            raise PhosaError(f"A keypoint must be two finite numbers, not {point_px}.")
        spread_px = np.append(seen.spread_px, _CLICK_ERROR * thing.observation.mask.box.longer_side)
        points_px = np.vstack([seen.points_px, point_px])
        seen = Keypoints((*seen.names, name), points_px, np.append(seen.visibility, 1), spread_px, seen.placed | {name})
    observation = replace(thing.observation, keypoints=seen if seen.names else None)
    return replace(thing, observation=observation).holding(heading=False, place=False)


def with_mode(thing: Instance, mode: int, spreads: float) -> Instance:
    """At so many standard deviations from its category's mean. All its proportions are then held."""
    if mode not in range(len(modes(thing))):
        raise PhosaError(f"{thing.id} has no shape mode {mode}, counting from 0. Set its stretch or size instead.")
    if not abs(spreads) <= MOST_MODE:
        raise PhosaError(f"A shape mode must be from {-MOST_MODE} to {MOST_MODE}, not {spreads:g}.")
    coefficients = thing.coefficients.copy()
    coefficients[is_stretch(thing.shape).sum() + mode] += spreads - modes(thing)[mode]
    return replace(thing, coefficients=coefficients).holding(stretch=True, exemplar=True).with_size_of(thing)


def marked(shape: Shape, name: str, point_m: Float[np.ndarray, "3"]) -> Shape:
    """With a keypoint added or moved there. It stretches and swings as the nearest vertex does."""
    nearest = np.linalg.norm(shape.display.vertices_m - point_m, axis=1).argmin()
    point = replace(shape.display.picked(np.array([nearest])), vertices_m=np.array([point_m], float))
    if not (before := shape.keypoints):
        return replace(shape, keypoints=Wireframe((name,), point, np.empty((0, 2), int)))
    old, names = before.points, tuple(dict.fromkeys((*before.names, name)))
    directions_m = np.concatenate([old.directions_m, point.directions_m], axis=1)
    both = Mesh(np.vstack([old.vertices_m, point_m]), old.faces, directions_m, np.vstack([old.weights, point.weights]))
    order = np.array([len(before.names) if each == name else index for index, each in enumerate(names)])
    return replace(shape, keypoints=Wireframe(names, both.picked(order), before.edges))


def unmarked(shape: Shape, name: str) -> Shape:
    """Without that keypoint, and the edges that met it."""
    before = shape.keypoints
    kept = np.flatnonzero([each != name for each in before.names] if before else [])
    if not before or not kept.size:
        return replace(shape, keypoints=None)
    edges = np.searchsorted(kept, before.edges[np.isin(before.edges, kept).all(axis=1)])
    return replace(shape, keypoints=Wireframe(tuple(before.names[i] for i in kept), before.points.picked(kept), edges))

"""Carries one exemplar's parts over to another of its category, as a start for painting."""

from typing import Final

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from phosa.model.shape import Shape
from phosa_gui.painter.surface import Surface

_SAMPLES: Final = 1200
# Lengths are shares of the bounding box.
_REACHES: Final = (0.4, 0.3, 0.2, 0.2, 0.15, 0.15, 0.1, 0.1, 0.07, 0.07)  # of each bend, from stiff to supple
_NORMAL_LENGTH: Final = 0.08  # keeps the top of a seat from matching its underside
_THINNEST: Final = 0.2  # a flat thing is not stretched to a cube

Points = Float[np.ndarray, "n 6"]  # with their normals


def carry_labels(source: Shape, target: Shape) -> dict[str, Int[np.ndarray, "_"]]:
    """The source is bent onto the target, and each of the target's vertices takes the parts of the nearest one.

    The labels are as coarse as the target's mesh, so pass it through `for_painting` first.
    """
    giver, taker = Surface(source.display), Surface(target.display)
    given, taken = _in_unit_box(giver), _in_unit_box(taker)
    bent = _bent(given, given[_even_sample(giver)], taken[_even_sample(taker)])
    nearest = KDTree(bent).query(taken)[1]
    labels = {}
    for part, vertices in source.parts.items():
        region = giver.region(vertices)
        carried = region[nearest]
        if not carried.any():  # a small part may be nearest to none
            carried[KDTree(taken).query(bent[region])[1]] = True
        labels[part] = taker.vertices(carried)
    return labels


def _in_unit_box(surface: Surface) -> Points:
    low_m, high_m = surface.points_m.min(axis=0), surface.points_m.max(axis=0)
    positions = (surface.points_m - (low_m + high_m) / 2) / np.maximum(high_m - low_m, _THINNEST * surface.size_m)
    return np.hstack([positions, _NORMAL_LENGTH * surface.node_normals])


def _even_sample(surface: Surface) -> Int[np.ndarray, "samples"]:
    """One node from each of some cells of a grid, so that finely meshed details count for no more than the rest."""
    cells = np.floor(60 * (surface.points_m - surface.points_m.min(axis=0)) / surface.size_m) @ (1, 64, 64**2)
    return np.random.default_rng(0).permutation(np.unique(cells, return_index=True)[1])[:_SAMPLES]


def _bent(points: Points, samples: Points, goals: Points) -> Points:
    """Closest points are matched both ways, and the samples move by a smooth average of those pulls."""
    moved, goal_tree = samples.copy(), KDTree(goals)
    for reach in _REACHES:
        starts = np.vstack([moved, moved[KDTree(moved).query(goals)[1]]])[:, :3]
        ends = np.vstack([goals[goal_tree.query(moved)[1]], goals])[:, :3]
        weights = np.exp(-cdist(moved[:, :3], starts, "sqeuclidean") / reach**2)
        moved[:, :3] += weights @ (ends - starts) / weights.sum(axis=1, keepdims=True)
    _, around = KDTree(samples[:, :3]).query(points[:, :3], k=np.arange(min(4, len(samples))) + 1)
    return points + (moved - samples)[around].mean(axis=1)

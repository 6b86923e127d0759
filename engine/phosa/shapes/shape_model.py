"""A category's mean keypoints and their principal components (DISCO's section 2.3), and how they deform an exemplar."""

from dataclasses import replace
from functools import cache
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.interpolate import RBFInterpolator

from phosa.model.shape import Mesh, Shape
from phosa.model.topology import TOPOLOGIES
from phosa.shapes.variety import VARIED

MODES: Final = 5
_EXAMPLES: Final = 500


class ShapeModel(NamedTuple):
    mean_m: Float[np.ndarray, "keypoints 3"]  # standing on y = 0
    directions_m: Float[np.ndarray, "modes keypoints 3"]  # each one standard deviation long

    def modes_of(self, points_m: Float[np.ndarray, "keypoints 3"]) -> Float[np.ndarray, "modes"]:
        flat_m = self.directions_m.reshape(MODES, -1)
        whole_m = _standing(_unmerged(points_m, self.mean_m))
        return flat_m @ (whole_m - self.mean_m).ravel() / np.vecdot(flat_m, flat_m)


def _firsts(points_m: Float[np.ndarray, "keypoints 3"]) -> np.ndarray:
    """For each point, the first that lies where it does: itself, unless it is merged."""
    return (points_m[:, None] == points_m).all(axis=-1).argmax(axis=1)


def _unmerged(points_m: np.ndarray, whole_m: np.ndarray) -> np.ndarray:
    """With merged points set apart as they are in `whole_m`, or the first mode would only make armrests sink away."""
    return points_m + whole_m - whole_m[_firsts(points_m)]


def _standing(points_m: np.ndarray) -> np.ndarray:
    return points_m - (0.0, points_m[:, 1].min(), points_m[:, 2].mean())


@cache
def shape_model(category: str) -> ShapeModel:
    random, topology = np.random.default_rng(0), TOPOLOGIES[category]
    sides_m = (VARIED[category](random).left_keypoints_m for _ in range(_EXAMPLES))
    examples_m = [topology.both_sides(side_m) for side_m in sides_m if side_m is not None]
    whole_m = np.mean([each for each in examples_m if len(set(_firsts(each))) == len(each)], axis=0)
    aligned_m = np.array([_standing(_unmerged(each, whole_m)) for each in examples_m])
    mean_m = aligned_m.mean(axis=0)
    _, lengths_m, ways = np.linalg.svd((aligned_m - mean_m).reshape(_EXAMPLES, -1), full_matrices=False)
    directions_m = (ways * lengths_m[:, None] / np.sqrt(_EXAMPLES))[:MODES].reshape(MODES, -1, 3)
    # A component's sign is arbitrary. Here more of one always makes a larger thing.
    signs = np.sign((directions_m * (mean_m - mean_m.mean(axis=0))).sum(axis=(1, 2), keepdims=True))
    return ShapeModel(mean_m, signs * directions_m)


def modelled(shape: Shape) -> Shape:
    """With its category's modes after its own directions. The space between keypoints moves smoothly with them."""
    if not shape.keypoints:
        return shape
    model, points_m = shape_model(shape.category), shape.keypoints.points.vertices_m
    apart = np.unique(_firsts(points_m))
    warp = RBFInterpolator(points_m[apart], model.directions_m[:, apart].swapaxes(0, 1), kernel="linear", degree=1)

    def deformable(mesh: Mesh) -> Mesh:
        return replace(mesh, directions_m=np.vstack([mesh.directions_m, warp(mesh.vertices_m).swapaxes(0, 1)]))

    return replace(
        shape,
        display=deformable(shape.display),
        proxy=deformable(shape.proxy),
        skeleton=replace(
            shape.skeleton, directions_m=np.pad(shape.skeleton.directions_m, ((0, MODES), (0, 0), (0, 0)))
        ),
        keypoints=replace(shape.keypoints, points=deformable(shape.keypoints.points)),
        usual_modes=model.modes_of(points_m),
    )

"""The literature's figure: one similarity aligns person and object together, then each has its chamfer distance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Final, NamedTuple, Self, TypeAlias

import numpy as np
from jaxtyping import Float, Int
from scipy.spatial import KDTree
from trimesh import transform_points
from trimesh.registration import procrustes

from phosa.evaluation.gap import surface_samples_m

_MEASURED_POINTS: Final = 10_000
# Of person and object. Published figures align vertices, of which SMPL has 6,890 and BEHAVE's objects about 1,000.
_ALIGNED_POINTS: Final = (1400, 200)
_MOST_STEPS: Final = 60
_SETTLED: Final = 1e-3
_MISSING_CM: Final = 100.0

Triangles: TypeAlias = tuple[Float[np.ndarray, "vertices 3"], Int[np.ndarray, "faces 3"]]
_Clouds: TypeAlias = Sequence[Float[np.ndarray, "n 3"]]


class Errors(NamedTuple):
    person_cm: float
    object_cm: float
    missing: bool = False


MISSING: Final = Errors(_MISSING_CM, _MISSING_CM, missing=True)


@dataclass(frozen=True)
class Summary:
    count: int
    missing: int
    person_cm: float
    object_cm: float
    median_object_cm: float
    object_standard_error_cm: float

    @classmethod
    def of(cls, errors: Sequence[Errors]) -> Self:
        person_cm, object_cm, missing = zip(*errors, strict=True)
        standard_error_cm = float(np.std(object_cm) / np.sqrt(max(len(errors) - 1, 1)))
        return cls(len(errors), sum(missing), fmean(person_cm), fmean(object_cm), median(object_cm), standard_error_cm)


def by_group(named: Iterable[tuple[str, Errors]]) -> dict[str, Summary]:
    """All together, and then those of each name."""
    groups: dict[str, list[Errors]] = {"all": []}
    for name, errors in sorted(named):
        for group in {"all", name}:
            groups.setdefault(group, []).append(errors)
    return {name: Summary.of(errors) for name, errors in groups.items()}


def aligned_errors(
    fitted: tuple[Triangles, Triangles], truth: tuple[Triangles, Triangles]
) -> tuple[Errors, Float[np.ndarray, "4 4"]]:
    """Of a person and an object, each pair in its camera's frame. Also gives the similarity from fit to truth."""
    ours, theirs = ([surface_samples_m(*mesh)[:_MEASURED_POINTS] for mesh in pair] for pair in (fitted, truth))
    few_ours, few_theirs = (
        [each[:count] for each, count in zip(pair, _ALIGNED_POINTS, strict=True)] for pair in (ours, theirs)
    )
    # No start is turned: a search over turns would forgive a scene that is back to front.
    starts = [_matching_middles(np.vstack(few_ours[:count]), np.vstack(few_theirs[:count])) for count in (1, 2)]
    _, similarity = min((_closest_points(few_ours, few_theirs, start) for start in starts), key=lambda found: found[0])
    person_cm, object_cm = (_chamfer_cm(transform_points(a, similarity), b) for a, b in zip(ours, theirs, strict=True))
    return Errors(person_cm, object_cm), similarity


def _chamfer_cm(first_m: np.ndarray, second_m: np.ndarray) -> float:
    # Larger leaves and unshrunk boxes are several times quicker where the two are far apart.
    trees = (KDTree(each, 32, compact_nodes=False, balanced_tree=False) for each in (second_m, first_m))
    return 100 * sum(float(tree.query(each)[0].mean()) for tree, each in zip(trees, (first_m, second_m), strict=True))


def _matching_middles(ours_m: np.ndarray, theirs_m: np.ndarray) -> np.ndarray:
    scale = np.sqrt(theirs_m.var(axis=0).sum() / ours_m.var(axis=0).sum())
    similarity = np.diag([scale, scale, scale, 1.0])
    similarity[:3, 3] = theirs_m.mean(axis=0) - scale * ours_m.mean(axis=0)
    return similarity


def _closest_points(ours: _Clouds, theirs: _Clouds, similarity: np.ndarray) -> tuple[float, np.ndarray]:
    """ICP, person with person and object with object. It matches both ways, or shrinking to a point would win."""
    trees, last_cost = [(KDTree(a), KDTree(b)) for a, b in zip(ours, theirs, strict=True)], np.inf
    for _ in range(_MOST_STEPS):
        sources, targets = [], []
        for own, true in trees:
            sources += [own.data, own.data[own.query(transform_points(true.data, np.linalg.inv(similarity)))[1]]]
            targets += [true.data[true.query(transform_points(own.data, similarity))[1]], true.data]
        similarity, _, cost = procrustes(np.vstack(sources), np.vstack(targets), reflection=False)
        if last_cost - cost < _SETTLED * cost:
            break
        last_cost = cost
    return cost, similarity

"""What a body must keep out of: things, other people and the ground."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import trimesh
from jaxtyping import Float
from scipy.spatial import KDTree

from phosa.evaluation.gap import least_signed_distance_m
from phosa.model.scene import Instance

_SAMPLES: Final = 5000


class Solid:
    """An instance's surface, as points."""

    def __init__(self, instance: Instance) -> None:
        mesh = trimesh.Trimesh(instance.vertices_m(), instance.shape.display.faces, process=False)
        # By a fixed rule, not by a library's random numbers, which a later version could change.
        steps = np.arange(_SAMPLES) + 0.5
        faces = np.searchsorted(np.cumsum(mesh.area_faces), steps * mesh.area / _SAMPLES)
        root, share = np.sqrt(steps * 0.7548776662 % 1), steps * 0.5698402910 % 1
        weights = np.column_stack([1 - root, root * (1 - share), root * share])
        self.points_m = np.einsum("pc,pck->pk", weights, mesh.triangles[faces])
        self.tree = KDTree(self.points_m)

    def gap_m(self, person: Instance) -> float:
        """Negative where it is inside them."""
        proxy = person.shape.proxy
        return least_signed_distance_m(person.vertices_m(proxy), proxy.faces, self.points_m)


def clearances(
    solids: Sequence[Solid], points_m: Float[np.ndarray, "n 3"]
) -> tuple[Float[np.ndarray, "n"], Float[np.ndarray, "n 3"]]:
    """How far each point is from the nearest solid or the ground, and which way leads from that."""
    distances_m, away = points_m[:, 1].copy(), np.tile([0.0, 1.0, 0.0], (len(points_m), 1))
    for solid in solids:
        to_solid_m, nearest = solid.tree.query(points_m, distance_upper_bound=0.2)
        nearer = to_solid_m < distances_m
        distances_m[nearer] = to_solid_m[nearer]
        away[nearer] = (points_m[nearer] - solid.points_m[nearest[nearer]]) / to_solid_m[nearer, None]
    return distances_m, away

"""Points that stay on a mesh, or on the ground, while the scene changes."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.corrections import Point
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh
from phosa_gui.memo import memo
from phosa_gui.viewport.lens import Lens, Pixel
from phosa_gui.viewport.picking import Vector, pick_surface

# A handlebar is a few pixels wide, so a near miss counts.
_TRIES_PX: Final = np.array([(0, 0), (0, 3), (0, -3), (3, 0), (-3, 0)])
_FARTHEST_GROUND_M: Final = 100.0


class Spot(NamedTuple):
    id: str | None  # of an instance, or None for the ground
    point_m: Point  # in the shape's rest frame, or for the ground in the level frame

    def find(self, scene: Scene, lens: Lens) -> Vector | None:
        """In the camera's frame. None once its instance has gone."""
        if self.id is None:
            return (self.point_m - lens.world_from_camera[:3, 3]) @ lens.level_axes
        instance = next((each for each in scene.instances if each.id == self.id), None)
        return instance.vertices_m(_stuck_to(instance.shape.display, self.point_m))[0] if instance else None


def spot_on_mesh(instances: Sequence[Instance], lens: Lens, point_px: Pixel) -> Spot | None:
    hits = (pick_surface(instances, lens.eye_m, lens.ray(each)) for each in point_px + _TRIES_PX)
    return next((Spot(hit.id, hit.rest_m) for hit in hits if hit), None)


def spot_on_ground(scene: Scene, lens: Lens, point_px: Pixel) -> Spot | None:
    eye_m, ray = lens.viewpoint.eye_m, lens.level_axes @ lens.ray(point_px)
    if scene.ground is None or not 0 < eye_m[1] < -ray[1] * _FARTHEST_GROUND_M:
        return None
    return Spot(None, tuple((eye_m - ray * eye_m[1] / ray[1]).tolist()))


def nearest_on(corners_m: Float[np.ndarray, "faces 3 3"], point_m: Vector) -> tuple[int, Vector]:
    """A face, and the weights of its corners that give the point of all the faces that is nearest to `point_m`."""
    offsets_m = corners_m - point_m
    after_m, before_m = np.roll(offsets_m, -1, axis=1), np.roll(offsets_m, 1, axis=1)
    areas = np.cross(after_m, before_m)
    inner = np.einsum("fcd,fd->fc", areas, areas.sum(axis=1)).clip(1e-30)
    edges_m = after_m - offsets_m
    shares = (-(offsets_m * edges_m).sum(axis=2) / (edges_m**2).sum(axis=2).clip(1e-30)).clip(0, 1)[..., None]
    on_edges = (1 - shares) * np.eye(3) + shares * np.roll(np.eye(3), 1, axis=1)
    weights = np.concatenate([(inner / inner.sum(axis=1, keepdims=True))[:, None], on_edges], axis=1)
    face, candidate = divmod(int(((weights @ offsets_m) ** 2).sum(axis=2).argmin()), 4)
    return face, weights[face, candidate]


@memo
def _stuck_to(mesh: Mesh, rest_m: Point) -> Mesh:
    """One vertex that moves as the nearest point of the mesh does."""
    corners_m = mesh.vertices_m[mesh.faces]
    # No face is nearer than its box, and the answer is no farther than the nearest vertex.
    boxed_m = np.linalg.norm(np.clip(rest_m, corners_m.min(axis=1), corners_m.max(axis=1)) - rest_m, axis=1)
    near = boxed_m <= np.linalg.norm(corners_m - rest_m, axis=2).min() + 1e-9
    face, weights = nearest_on(corners_m[near], np.array(rest_m))
    return mesh.blended(mesh.faces[near][[face]], weights[None])

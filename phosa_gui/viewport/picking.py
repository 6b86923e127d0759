"""What lies under the pointer. We cast our own rays, which need neither OpenGL nor the device's pixel ratio."""

import numpy as np
from jaxtyping import Float

from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh

Vector = Float[np.ndarray, "3"]


def pick_mesh(scene: Scene, origin_m: Vector, direction: Vector) -> str | None:
    """The nearest instance on a ray in the camera's frame. A ray between the spokes of a wheel still finds it."""
    for meshes in ([each.shape.display for each in scene.instances], [each.shape.proxy for each in scene.instances]):
        hits = [
            (distance, instance.id)
            for instance, mesh in zip(scene.instances, meshes, strict=True)
            if (distance := _first_hit(instance, mesh, origin_m, direction)) is not None
        ]
        if hits:
            return min(hits)[1]
    return None


def pick_in_photo(scene: Scene, point_px: Float[np.ndarray, "2"], meshes_shown: bool) -> str | None:
    if meshes_shown and (hit := pick_mesh(scene, np.zeros(3), scene.camera.rays(point_px))):
        return hit
    under = [each for each in scene.observations if each.mask.contains(point_px)]
    return min(under, key=lambda each: each.mask.area_px).id if under else None


def _first_hit(instance: Instance, mesh: Mesh, origin_m: Vector, direction: Vector) -> float | None:
    # Seen along the ray, the ray is the point (0, 0), and a face is hit if it winds around that point.
    along, *across = np.linalg.svd(direction[None])[2]
    along *= np.sign(along @ direction)
    vertices_m = instance.vertices_m(mesh) - origin_m
    x, y = np.array(across) @ vertices_m.T
    if x.min() > 0 or x.max() < 0 or y.min() > 0 or y.max() < 0:
        return None
    after, before = np.roll(mesh.faces, -1, axis=1), np.roll(mesh.faces, 1, axis=1)
    weights = x[after] * y[before] - y[after] * x[before]
    hit = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & weights.any(axis=1)
    distances_m = (weights[hit] * (vertices_m @ along)[mesh.faces[hit]]).sum(axis=1) / weights[hit].sum(axis=1)
    return min(distances_m[distances_m > 0].tolist(), default=None)

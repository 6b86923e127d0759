"""What lies under the pointer. We cast our own rays, which need neither OpenGL nor the device's pixel ratio."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.corrections import Point
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Mesh
from phosa_gui.memo import memo

Vector = Float[np.ndarray, "3"]


class Hit(NamedTuple):
    distance_m: float
    id: str
    rest_m: Point  # the same point of the shape, unposed and of the usual proportions


def without_hidden(scene: Scene) -> Scene:
    """For drawing, framing and picking. Their observations stay, so that the others keep their colours."""
    shown = tuple(each for each in scene.instances if each.id not in scene.hidden)
    contacts = tuple(each for each in scene.contacts if scene.hidden.isdisjoint((each.person, each.object)))
    pending = (*scene.pending, *(each.observation for each in scene.instances if each.id in scene.hidden))
    return replace(scene, instances=shown, contacts=contacts, pending=pending)


def pick_surface(instances: Iterable[Instance], origin_m: Vector, direction: Vector) -> Hit | None:
    """The nearest point of a display mesh on a ray in the camera's frame."""
    return _nearest(((each, each.shape.display) for each in instances), origin_m, direction)


def pick_mesh(scene: Scene, origin_m: Vector, direction: Vector) -> str | None:
    """The nearest instance on a ray in the camera's frame. A ray between the spokes of a wheel still finds it."""
    shown = without_hidden(scene).instances
    proxies = ((each, each.shape.proxy) for each in shown)
    hit = pick_surface(shown, origin_m, direction) or _nearest(proxies, origin_m, direction)
    return hit.id if hit else None


def pick_in_photo(scene: Scene, point_px: Float[np.ndarray, "2"], meshes_shown: bool) -> str | None:
    if meshes_shown and (hit := pick_mesh(scene, np.zeros(3), scene.camera.rays(point_px))):
        return hit
    under = [each for each in scene.observations if each.id not in scene.hidden and each.mask.contains(point_px)]
    return min(under, key=lambda each: each.mask.area_px).id if under else None


@memo
def posed_m(instance: Instance, mesh: Mesh) -> Float[np.ndarray, "vertices 3"]:
    """Kept, since hovering and framing ask again and again."""
    return instance.vertices_m(mesh)


def _nearest(meshes: Iterable[tuple[Instance, Mesh]], origin_m: Vector, direction: Vector) -> Hit | None:
    axes = np.linalg.svd(direction[None])[2]
    axes[0] *= np.sign(axes[0] @ direction)
    return min(filter(None, (_first_hit(*each, origin_m, axes) for each in meshes)), default=None)


def _first_hit(instance: Instance, mesh: Mesh, origin_m: Vector, axes: Float[np.ndarray, "3 3"]) -> Hit | None:
    # Seen along the ray, which is the first axis, the ray is the point (0, 0). A face is hit if it winds around that.
    outline_m = (posed_m(instance, instance.shape.proxy) - origin_m) @ axes[1:].T
    margin_m = 0.1 * np.ptp(outline_m, axis=0).max()  # the display mesh may stick out of the proxy
    if (outline_m.min(axis=0) > margin_m).any() or (outline_m.max(axis=0) < -margin_m).any():
        return None
    along_m, x, y = axes @ (posed_m(instance, mesh) - origin_m).T
    after, before = np.roll(mesh.faces, -1, axis=1), np.roll(mesh.faces, 1, axis=1)
    weights = x[after] * y[before] - y[after] * x[before]
    hit = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & weights.any(axis=1)
    faces, weights = mesh.faces[hit], weights[hit] / weights[hit].sum(axis=1, keepdims=True)
    distances_m = (weights * along_m[faces]).sum(axis=1)
    if not (distances_m > 0).any():
        return None
    first = np.where(distances_m > 0, distances_m, np.inf).argmin()
    rest_m = weights[first] @ mesh.vertices_m[faces[first]]
    return Hit(float(distances_m[first]), instance.id, tuple(rest_m.tolist()))

"""An instance as the solver sees it: a vector of small changes, and how each moves its points.

The vector is a turn about the origin, a shift, the logarithm of a growth about the camera, the shape's coefficients,
then the joints' angles. Growth about the camera (the paper's equation 2) leaves the picture as it is.
"""

from dataclasses import replace
from functools import cached_property
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.kernels.chain import Motion
from phosa.kernels.launch import plain
from phosa.kernels.probes import Hits, pierce
from phosa.losses.rig import rig_of
from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.flexing import coefficient_limits
from phosa.model.mask import Box
from phosa.model.observation import left_and_right
from phosa.model.posing import cross_matrices, descent, left_jacobians, pose_vertices, rotation_matrices
from phosa.model.scene import Instance
from phosa.model.shape import Mesh

TURN: Final = slice(0, 3)
SHIFT: Final = slice(3, 6)
GROWTH: Final = 6
_FEET: Final = np.transpose([left_and_right(name) for name in ("ankle", "heel", "toe")])


class Posed:
    """Works out each thing about one instance when it is first asked, and keeps it."""

    def __init__(self, instance: Instance, camera: Camera) -> None:
        self.instance, self.camera, self.rig = instance, camera, rig_of(instance.shape)
        self.id, self.proxy = instance.id, instance.shape.proxy
        self.coefficients = slice(GROWTH + 1, GROWTH + 1 + len(instance.coefficients))
        self.angles = slice(self.coefficients.stop, self.coefficients.stop + instance.angles_rad.size)
        self.size = self.angles.stop
        self._points_m: dict[Mesh, np.ndarray] = {}

    def changed_by(self, change: Float[np.ndarray, "size"]) -> "Posed":
        instance, skeleton, growth = self.instance, self.instance.shape.skeleton, float(np.exp(change[GROWTH]))
        angles_rad = instance.angles_rad + change[self.angles].reshape(-1, 3)
        lower_rad, upper_rad = skeleton.lower_rad, skeleton.upper_rad
        if instance.shape.licensed:  # its pose may be another program's, which may stay as far past our limits as it is
            lower_rad, upper_rad = (
                np.minimum(lower_rad, instance.angles_rad),
                np.maximum(upper_rad, instance.angles_rad),
            )
        changed = replace(
            instance,
            rotation=rotation_matrices(change[TURN]) @ instance.rotation,
            translation_m=growth * (instance.translation_m + change[SHIFT]),
            scale=growth * instance.scale,
            coefficients=(instance.coefficients + change[self.coefficients]).clip(*coefficient_limits(instance.shape)),
            angles_rad=angles_rad.clip(lower_rad, upper_rad),
        )
        return Posed(changed, self.camera).in_front()

    def in_front(self) -> "Posed":
        """Pushed back from the camera until all of it can be drawn, unless the user has placed it."""
        instance = self.instance
        if (
            instance.holds.place
            or instance.holds.locked
            or instance.translation_m[2] > instance.scale * self.rig.reach_m + NEAR_PLANE_M
        ):
            return self
        if (short_m := NEAR_PLANE_M - self.points_m(self.proxy)[:, 2].min()) <= 0:
            return self
        return Posed(replace(instance, translation_m=np.add(instance.translation_m, (0, 0, short_m))), self.camera)

    def points_m(self, mesh: Mesh) -> Float[np.ndarray, "vertices 3"]:
        if mesh not in self._points_m:
            instance = self.instance
            rigid = len(instance.angles_rad) == 1 and not instance.coefficients.size
            own_m = mesh.vertices_m if rigid else pose_vertices(mesh, instance.coefficients, instance.bones)
            self._points_m[mesh] = instance.to_camera(own_m)
        return self._points_m[mesh]

    def part_m(self, part: str) -> Float[np.ndarray, "n 3"]:
        return self.points_m(self.rig.part_points[part])

    def confidence(self, mesh: Mesh) -> Float[np.ndarray, "vertices"]:
        """How surely the photo shows each vertex, going by the landmarks beside it. An object's are all 1."""
        if (seen := self.instance.observation.landmarks) is None or not self.instance.is_person:
            return np.ones(len(mesh.vertices_m))
        confidence = seen.confidence.copy()
        confidence[_FEET] = np.sort(confidence[_FEET])[:, 1:].mean(
            axis=1, keepdims=True
        )  # a foot hides its heel or toe
        first, second = confidence[self.rig.nearest_landmarks(mesh).T]
        return np.minimum(first, second)

    @cached_property
    def projected(self) -> Float[np.ndarray, "vertices 3"]:
        """The proxy's vertices: x and y in pixels, and depth."""
        points_m = self.points_m(self.proxy)
        return np.column_stack([self.camera.project(points_m), points_m[:, 2]])

    def seen_at(self, points_px: Float[np.ndarray, "n 2"]) -> Hits:
        """Where the camera's ray through each point first meets the proxy."""
        return pierce(np.column_stack([points_px, np.zeros(len(points_px))]), self.projected, self.proxy.faces)[0]

    @cached_property
    def bounds(self) -> Float[np.ndarray, "2 3"]:
        """The least and the greatest of `projected`."""
        by_axis = np.ascontiguousarray(self.projected.T)  # NumPy reduces long rows far faster than short ones
        return np.array([by_axis.min(axis=1), by_axis.max(axis=1)])

    @property
    def prominence(self) -> float:
        """From 0, to 1 for an instance that spans half the photo."""
        return min(2 * self.instance.observation.mask.box.longer_side / max(self.camera.width, self.camera.height), 1.0)

    @cached_property
    def box(self) -> Box:
        return Box.around(self.bounds[:, :2])

    @cached_property
    def motion(self) -> tuple:
        """A `Motion`, as the kernel takes it."""
        instance, bones, skeleton = self.instance, self.instance.bones, self.instance.shape.skeleton
        turns, parents = instance.rotation @ bones.rotations, np.maximum(skeleton.parents, 0)
        axes = turns[parents] @ left_jacobians(instance.angles_rad)
        hinges = np.concatenate([axes, cross_matrices(instance.to_camera(bones.joints_m)) @ axes], axis=1)
        twists, joints = np.zeros((self.size, 6)), np.zeros(self.size, np.int64)
        twists[TURN, :3], twists[TURN, 3:] = np.eye(3), cross_matrices(instance.translation_m).T
        twists[SHIFT, 3:] = np.eye(3)
        twists[self.angles], joints[self.angles] = hinges.mT.reshape(-1, 6), np.arange(len(parents)).repeat(3)
        turns = instance.scale * turns
        offsets_m = descent(skeleton) @ ((turns[parents] - turns) @ skeleton.directions_m[..., None])[..., 0]
        return tuple(Motion(twists, joints, plain(parents, np.int64), GROWTH, turns, plain(offsets_m)))

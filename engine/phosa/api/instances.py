"""One person or object of a scene, as users read it."""

from functools import lru_cache

import numpy as np
from jaxtyping import Bool, Float, Int

from phosa.formats.writers.body_parameters import smplx_arguments
from phosa.model import scene as model
from phosa.model import wireframes
from phosa.model.errors import require_among
from phosa.model.flexing import modes
from phosa.model.mask import Box
from phosa.model.observation import LANDMARKS
from phosa.model.shape import Mesh, Shape


@lru_cache(maxsize=64)
def _part(shape: Shape, name: str) -> Mesh:
    return shape.display.picked(shape.parts[name])


@lru_cache(maxsize=4)
def _under_landmarks(body: Shape) -> tuple[Mesh, Float[np.ndarray, "landmarks n"]]:
    """Only the vertices that they need, since a user's term asks for them thousands of times."""
    assert body.landmark_regressor is not None
    used = np.flatnonzero(body.landmark_regressor.any(axis=0))
    return body.display.picked(used), body.landmark_regressor[:, used]


class Instance:
    """Read-only. Points are in metres, in the camera's frame: x right, y down, z forward.

    Its own frame has +X to its left, +Y up and +Z forward, and a point p of that lies at
    `scale * rotation @ p + translation_m`.
    """

    def __init__(self, instance: model.Instance, scene: model.Scene) -> None:
        self._instance, self._scene = instance, scene
        self.id, self.category, self.is_person = instance.id, instance.category, instance.is_person
        self.rotation, self.translation_m, self.scale = instance.rotation, instance.translation_m, instance.scale

    def __repr__(self) -> str:
        size = f"{self.size_m:.2f} m {'tall' if self.is_person else 'long'}"
        return f"<{self.id}: {size}, {self.translation_m[2]:.2f} m away>"

    @property
    def exemplar(self) -> str:
        """The name of its mesh in the library, or of a person's body model."""
        return self._instance.shape.name

    @property
    def size_m(self) -> float:
        """A person's stature, or an object's longest side."""
        return self._instance.size_m

    @property
    def confidence(self) -> float | None:
        """That it is right, from 0 to 1. None until a fit has finished."""
        return self._scene.confidences.get(self.id)

    @property
    def vertices_m(self) -> Float[np.ndarray, "vertices 3"]:
        return self._instance.vertices_m()

    @property
    def faces(self) -> Int[np.ndarray, "faces 3"]:
        return self._instance.shape.display.faces

    @property
    def parts(self) -> dict[str, Int[np.ndarray, "_"]]:
        """The vertices of each labelled part, such as "seat"."""
        return {name: vertices.copy() for name, vertices in self._instance.shape.parts.items()}

    def part_m(self, name: str) -> Float[np.ndarray, "n 3"]:
        """`vertices_m[parts[name]]`, and far quicker."""
        require_among(f"part of {self.id} called", name, self._instance.shape.parts)
        return self._instance.vertices_m(_part(self._instance.shape, name))

    @property
    def keypoints_m(self) -> dict[str, Float[np.ndarray, "3"]]:
        """A person's `LANDMARKS`, or the keypoints of an object's exemplar, by name."""
        if not self.is_person:
            return wireframes.keypoints_m(self._instance)
        mesh, regressor = _under_landmarks(self._instance.shape)
        return dict(zip(LANDMARKS, regressor @ self._instance.vertices_m(mesh), strict=True))

    @property
    def yaw_deg(self) -> float | None:
        """The way that an object with left and right keypoints faces: 0 to the photo's right, 90 away from us."""
        return wireframes.yaw_deg(self._instance, self._scene.up)

    @property
    def shape_modes(self) -> Float[np.ndarray, "modes"]:
        """A car's, chair's or couch's five, in standard deviations from its category's mean. Others have none."""
        return modes(self._instance)

    @property
    def angles_rad(self) -> dict[str, Float[np.ndarray, "3"]]:
        """Each joint's or hinge's rotation vector, by name."""
        return dict(zip(self._instance.shape.skeleton.names[1:], self._instance.angles_rad[1:], strict=True))

    @property
    def mask(self) -> Bool[np.ndarray, "height width"]:
        """The pixels in which it was seen."""
        width, height = self._scene.camera.width, self._scene.camera.height
        return self._instance.observation.mask.on_grid(Box(0, 0, width, height), width, height)

    def to_smplx(self) -> dict[str, np.ndarray]:
        """The arguments for a model of `smplx` with `use_pca=False, flat_hand_mean=True`, as a batch of one.

        Its vertices, times `scale`, are `vertices_m`.
        """
        return smplx_arguments(self._instance)

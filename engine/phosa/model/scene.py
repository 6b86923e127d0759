"""A scene: a frozen value that is safe to draw, keep and send to another process."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Self

import numpy as np
from jaxtyping import Float

from phosa.model.camera import Camera
from phosa.model.observation import PERSON, Observation
from phosa.model.posing import Bones, pose_bones, pose_vertices
from phosa.model.shape import Mesh, Shape
from phosa.model.value import Value


@dataclass(frozen=True, eq=False)
class Instance(Value):
    """A shape, posed and placed: a point p of it lies at `scale * rotation @ p + translation_m`."""

    observation: Observation
    shape: Shape
    rotation: Float[np.ndarray, "3 3"]  # camera from object
    translation_m: Float[np.ndarray, "3"]
    scale: float
    coefficients: Float[np.ndarray, "directions"]
    angles_rad: Float[np.ndarray, "joints 3"]

    @classmethod
    def relaxed(
        cls,
        observation: Observation,
        shape: Shape,
        rotation: Float[np.ndarray, "3 3"],
        translation_m: Float[np.ndarray, "3"],
    ) -> Self:
        """At its usual size and proportions, in its relaxed pose."""
        coefficients = np.zeros(len(shape.display.directions_m))
        return cls(observation, shape, rotation, translation_m, 1.0, coefficients, shape.skeleton.relaxed_rad)

    @property
    def id(self) -> str:
        return self.observation.id

    @property
    def category(self) -> str:
        return self.observation.category

    @property
    def is_person(self) -> bool:
        return self.category == PERSON

    @cached_property
    def bones(self) -> Bones:
        return pose_bones(self.shape.skeleton, self.coefficients, self.angles_rad)

    def to_camera(self, points_m: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 3"]:
        return points_m @ (self.scale * self.rotation.T) + self.translation_m

    def vertices_m(self, mesh: Mesh | None = None) -> Float[np.ndarray, "vertices 3"]:
        """The display mesh's vertices, or those of another of the shape's meshes, in the camera's frame."""
        return self.to_camera(pose_vertices(mesh or self.shape.display, self.coefficients, self.bones))

    def landmarks_m(self) -> Float[np.ndarray, "landmarks 3"]:
        """A person's `LANDMARKS`, in the camera's frame."""
        assert self.shape.landmark_regressor is not None
        return self.shape.landmark_regressor @ self.vertices_m()

    def extents_m(self) -> Float[np.ndarray, "3"]:
        """Width, height and length in its own frame and rest pose, so a person's height is their stature."""
        mesh = self.shape.display
        rest_m = mesh.vertices_m + np.tensordot(self.coefficients, mesh.directions_m, 1)
        return self.scale * np.ptp(rest_m, axis=0)


class Omission(Enum):
    """Why something that was seen has no mesh, and what the user can do about it."""

    NO_MESH = (
        "no mesh for this category",
        "If it belongs to a category of the library, name that in an annotation file.",
    )
    CROWD = ("one mask over a crowd", "Annotate its members one by one.")
    TOO_SMALL = ("too small in the photo", "Use a larger photo.")
    NO_LANDMARKS = (
        "too little of the body was recognised",
        "Give this person's keypoints in an annotation file.",
    )
    NO_FIT = (
        "no pose matches the mask",
        "Give a better mask, or this person's keypoints, in an annotation file.",
    )

    def __init__(self, reason: str, remedy: str) -> None:
        self.reason, self.remedy = reason, remedy


@dataclass(frozen=True)
class Occluder:
    """Seen but not reconstructed. It still hides what is behind it."""

    observation: Observation
    omission: Omission


@dataclass(frozen=True)
class Contact:
    person: str  # instance id
    body_part: str
    object: str  # instance id
    part: str
    gap_m: float  # between the two parts' display surfaces


@dataclass(frozen=True)
class Ground:
    """The points p of the camera's frame with `up . p = -camera_height_m`."""

    up: tuple[float, float, float]
    camera_height_m: float


@dataclass(frozen=True)
class Scene:
    camera: Camera
    instances: tuple[Instance, ...] = ()
    occluders: tuple[Occluder, ...] = ()
    pending: tuple[Observation, ...] = ()  # seen, and still waiting for a fit
    contacts: tuple[Contact, ...] = ()
    ground: Ground | None = None  # None while there are no instances

    @property
    def observations(self) -> tuple[Observation, ...]:
        """Everything seen, fitted or not."""
        fitted = (instance.observation for instance in self.instances)
        return (*fitted, *(occluder.observation for occluder in self.occluders), *self.pending)

    def instance(self, instance_id: str) -> Instance:
        return next(instance for instance in self.instances if instance.id == instance_id)

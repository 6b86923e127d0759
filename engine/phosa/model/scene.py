"""A scene: a frozen value that is safe to draw, keep and send to another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from jaxtyping import Float

from phosa.model.camera import Camera
from phosa.model.category import ANY_WAY, Category
from phosa.model.corrections import Holds, Pin, Point, Refusal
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
    holds: Holds = field(default_factory=Holds)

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

    @property
    def size_m(self) -> float:
        """A person's stature, or an object's longest side."""
        return float(self.extents_m()[1] if self.is_person else self.extents_m().max())

    def grown(self, factor: float) -> Self:
        """Larger and as much farther, so that it looks the same in the photo."""
        return replace(self, scale=self.scale * factor, translation_m=self.translation_m * factor)

    def with_size_of(self, before: "Instance") -> Self:
        """After a change of proportions, at the size that it had, if that was held."""
        return replace(self, scale=self.scale * before.size_m / self.size_m) if before.holds.size else self

    def holding(self, **holds: Any) -> Self:
        return replace(self, holds=replace(self.holds, **holds))


class Alternative(NamedTuple):
    """Another way in which an object could explain its mask."""

    instance: Instance
    overlap: float  # as in `Scene.overlaps`


class Omission(Enum):
    """Why something that was seen has no mesh, and what the user can do about it."""

    NO_MESH = ("no mesh for this category", "Add a mesh for it to the library, or correct its category.")
    CROWD = ("one mask over a crowd", "Add or annotate its members one by one.")
    TOO_SMALL = ("too small in the photo", "Use a larger photo.")
    NO_LANDMARKS = ("too little of the body was recognised", "Place its keypoints in the studio, or annotate them.")
    NO_FIT = ("no pose matches the mask", "Correct its mask or keypoints, in the studio or in the annotations.")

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
    pin: Pin | None = None  # if the user made it
    way: str = ANY_WAY  # of use, such as "riding"

    @property
    def refusal(self) -> Refusal:
        """What would switch it off."""
        return Refusal(self.person, self.body_part, self.object)


@dataclass(frozen=True)
class Collision:
    """Where two instances are deepest inside each other."""

    first: str
    second: str
    point_m: Point
    depth_m: float


@dataclass(frozen=True)
class Ground:
    """The points p of the camera's frame with `up . p = -camera_height_m`."""

    up: tuple[float, float, float]
    camera_height_m: float


class Redo(IntEnum):
    """What a fit still has to do for an instance. Each step is followed by those before it here."""

    SETTLE = 1  # solve it together with whatever it is in contact with
    RELINK = 2  # decide who uses what, and with that choose among an object's poses
    REFINE = 3  # fit it alone to its mask and landmarks, from where it is
    SEARCH = 4  # find its pose afresh


@dataclass(frozen=True)
class Scene:
    camera: Camera
    instances: tuple[Instance, ...] = ()
    occluders: tuple[Occluder, ...] = ()
    pending: tuple[Observation, ...] = ()  # seen, and still waiting for a fit
    contacts: tuple[Contact, ...] = ()
    ground: Ground | None = None  # None while there are no instances
    todo: Mapping[str, Redo] = field(default_factory=dict)  # by id; with `pending`, all that a fit goes on from
    # Those that it was fitted with. They win over the library's, so that a project fits the same anywhere.
    categories: Mapping[str, Category] = field(default_factory=dict)
    # From the user. Holds are on the instances.
    pins: tuple[Pin, ...] = ()
    refusals: frozenset[Refusal] = frozenset()
    hidden: frozenset[str] = frozenset()
    colour_ranks: Mapping[str, int] = field(default_factory=dict)  # by id: see `appearance.with_colours_kept`
    # From the last fit that finished.
    overlaps: Mapping[str, float] = field(default_factory=dict)  # IoU with the mask where nothing hides it, by id
    collisions: tuple[Collision, ...] = ()
    confidences: Mapping[str, float] = field(default_factory=dict)  # that each instance is right, from 0 to 1, by id

    @property
    def finished(self) -> bool:
        return not (self.pending or self.todo)

    @property
    def up(self) -> Float[np.ndarray, "3"]:
        """The ground's, or else that of a level camera."""
        return np.array(self.ground.up if self.ground else (0.0, -1.0, 0.0))

    @property
    def observations(self) -> tuple[Observation, ...]:
        """Everything seen, fitted or not."""
        fitted = (instance.observation for instance in self.instances)
        return (*fitted, *(occluder.observation for occluder in self.occluders), *self.pending)

    def instance(self, instance_id: str) -> Instance:
        return next(instance for instance in self.instances if instance.id == instance_id)

    def observation(self, observation_id: str) -> Observation:
        return next(each for each in self.observations if each.id == observation_id)

    def in_contact_with(self, instance_id: str) -> list[str]:
        """Directly or through others, in the order of `instances`."""
        group, pairs = {instance_id}, [{each.person, each.object} for each in self.contacts]
        while joining := [pair for pair in pairs if len(pair & group) == 1]:
            group = group.union(*joining)
        return [each.id for each in self.instances if each.id in group - {instance_id}]

    def with_instance(self, instance: Instance) -> Self:
        """In place of the one with its id."""
        return replace(self, instances=tuple(instance if each.id == instance.id else each for each in self.instances))

    def needing(self, redo: Redo, *instance_ids: str) -> Self:
        fitted = {each.id for each in self.instances}
        more = {name: max(redo, self.todo.get(name, redo)) for name in instance_ids if name in fitted}
        return replace(self, todo={**self.todo, **more})

    def unfitted(self, instance_id: str) -> Self:
        """Without the instance, or anything that a fit said of it."""
        return replace(
            self,
            instances=tuple(each for each in self.instances if each.id != instance_id),
            contacts=tuple(each for each in self.contacts if instance_id not in (each.person, each.object)),
            collisions=tuple(each for each in self.collisions if instance_id not in (each.first, each.second)),
            todo={name: redo for name, redo in self.todo.items() if name != instance_id},
            overlaps={name: overlap for name, overlap in self.overlaps.items() if name != instance_id},
            confidences={name: each for name, each in self.confidences.items() if name != instance_id},
        )

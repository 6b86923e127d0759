"""How an object departs from its exemplar: a stretch along its axes, its category's modes, and its hinges' angles.

Its coefficients are those of the stretch, then those of the modes: the principal components of a shape model.
"""

from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from phosa.model.observation import PERSON
from phosa.model.scene import Instance
from phosa.model.shape import Shape
from phosa.model.value import kept_with_value

MOST_STRETCH: Final = 0.2
MOST_SPREADS: Final = 2.5  # standard deviations of a stretch, which is what bounds it
MOST_MODE: Final = 2.7  # standard deviations from the category's mean shape (DISCO's equation 1)
_MODE_SPREAD: Final = 0.4  # saloons differ from each other less than cars do


class Hinge(NamedTuple):
    """A joint that turns about its first axis alone, so its angle is `Instance.angles_rad[joint, 0]`."""

    name: str
    joint: int
    lower_rad: float
    upper_rad: float


def _usual_modes(shape: Shape) -> Float[np.ndarray, "modes"]:
    return np.empty(0) if shape.usual_modes is None else shape.usual_modes


def is_stretch(shape: Shape) -> Bool[np.ndarray, "directions"]:
    """Of an object. The rest are modes."""
    count = len(shape.display.directions_m)
    return np.arange(count) < count - len(_usual_modes(shape))


@kept_with_value
def coefficient_limits(shape: Shape) -> Float[np.ndarray, "2 directions"]:
    """The least, then the greatest."""
    limits = np.outer((-1, 1), np.where(is_stretch(shape), MOST_SPREADS, MOST_MODE))
    limits[:, ~is_stretch(shape)] -= _usual_modes(shape)
    return limits * np.inf if shape.category == PERSON else limits


def coefficient_spreads(shape: Shape) -> Float[np.ndarray, "directions"]:
    """How far an object's usually stray from its exemplar's."""
    return np.where(is_stretch(shape), 1.0, _MODE_SPREAD)


def modes(thing: Instance) -> Float[np.ndarray, "modes"]:
    """In standard deviations from its category's mean shape. Empty if its exemplar has no shape model."""
    return _usual_modes(thing.shape) + thing.coefficients[~is_stretch(thing.shape)]


def hinges(shape: Shape) -> list[Hinge]:
    """Of an object."""
    skeleton = shape.skeleton
    limits = enumerate(zip(skeleton.lower_rad[:, 0].tolist(), skeleton.upper_rad[:, 0].tolist(), strict=True))
    return [Hinge(skeleton.names[joint], joint, lower, upper) for joint, (lower, upper) in limits if lower < upper]


def hinge_angles_deg(thing: Instance) -> dict[str, float]:
    return {hinge.name: float(np.degrees(thing.angles_rad[hinge.joint, 0])) for hinge in hinges(thing.shape)}


def stretch(thing: Instance) -> Float[np.ndarray, "3"]:
    """Its width, height and length over its exemplar's, modes aside. A side with no thickness counts as 1."""
    thing = replace(thing, coefficients=thing.coefficients * is_stretch(thing.shape))
    usual_m = thing.scale * np.ptp(thing.shape.display.vertices_m, axis=0)
    return np.divide(thing.extents_m(), usual_m, out=np.ones(3), where=usual_m > 0)


def with_shape(instance: Instance, shape: Shape) -> Instance:
    """With another version of its shape, which may stretch or hinge where the old one did not. A held size stays."""
    changed = replace(instance, shape=shape)
    if len(shape.display.directions_m) != len(instance.coefficients):
        changed = replace(changed, coefficients=np.zeros(len(shape.display.directions_m)))
    if shape.skeleton.names != instance.shape.skeleton.names:
        changed = replace(changed, angles_rad=shape.skeleton.relaxed_rad).holding(joints=frozenset())
    return changed.with_size_of(instance)

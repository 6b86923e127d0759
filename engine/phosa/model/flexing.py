"""How an object departs from its exemplar: a stretch along its own axes, and the angles of its hinges."""

from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.model.scene import Instance
from phosa.model.shape import Shape

MOST_STRETCH: Final = 0.2
# An object's coefficients stay within this many standard deviations, which is what bounds its stretch.
MOST_SPREADS: Final = 2.5


class Hinge(NamedTuple):
    """A joint that turns about its first axis alone, so its angle is `Instance.angles_rad[joint, 0]`."""

    name: str
    joint: int
    lower_rad: float
    upper_rad: float


def hinges(shape: Shape) -> list[Hinge]:
    """Of an object."""
    skeleton = shape.skeleton
    limits = enumerate(zip(skeleton.lower_rad[:, 0].tolist(), skeleton.upper_rad[:, 0].tolist(), strict=True))
    return [Hinge(skeleton.names[joint], joint, lower, upper) for joint, (lower, upper) in limits if lower < upper]


def hinge_angles_deg(thing: Instance) -> dict[str, float]:
    return {hinge.name: float(np.degrees(thing.angles_rad[hinge.joint, 0])) for hinge in hinges(thing.shape)}


def stretch(thing: Instance) -> Float[np.ndarray, "3"]:
    """Its width, height and length over its exemplar's at the same scale. A side with no thickness counts as 1."""
    usual_m = thing.scale * np.ptp(thing.shape.display.vertices_m, axis=0)
    return np.divide(thing.extents_m(), usual_m, out=np.ones(3), where=usual_m > 0)


def with_shape(instance: Instance, shape: Shape) -> Instance:
    """With another version of its shape, which may stretch or hinge where the old one did not. A held size stays."""
    changed = replace(instance, shape=shape)
    if len(shape.display.directions_m) != len(instance.coefficients):
        changed = replace(changed, coefficients=np.zeros(len(shape.display.directions_m)))
    if shape.skeleton.names != instance.shape.skeleton.names:
        changed = replace(changed, angles_rad=shape.skeleton.relaxed_rad).holding(joints=frozenset())
    return replace(changed, scale=changed.scale * instance.size_m / changed.size_m) if instance.holds.size else changed

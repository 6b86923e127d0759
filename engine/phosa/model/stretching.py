"""A user's own stretch and hinge angles for an object, which every later fit keeps."""

from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.model.errors import PhosaError
from phosa.model.flexing import MOST_SPREADS, is_stretch
from phosa.model.scene import Instance
from phosa.model.shape import Shape

SIDES: Final = ("width", "height", "length")
_LEAST_GAIN: Final = 1e-3
_ROUNDING: Final = 0.005  # of a percentage as it is shown


def _gains(shape: Shape) -> Float[np.ndarray, "directions 3"]:
    """The share by which one unit of each coefficient of stretch lengthens each side."""
    vertices_m, directions_m = shape.display.vertices_m, shape.display.directions_m[is_stretch(shape)]
    usual_m = np.ptp(vertices_m, axis=0)
    return (np.ptp(vertices_m + directions_m, axis=1) - usual_m) / np.where(usual_m > 0, usual_m, np.inf)


def most_stretch(shape: Shape) -> Float[np.ndarray, "3"]:
    """The share by which each of an object's `SIDES` may grow or shrink; 0 for one that cannot."""
    gains = _gains(shape).max(axis=0, initial=0.0)
    return MOST_SPREADS * gains * (gains > _LEAST_GAIN)


def stretched(thing: Instance, side: int, factor: float) -> Instance:
    """A side that is tied to it, as a bottle's other girth is, follows. A held size stays."""
    if thing.is_person or not (most := most_stretch(thing.shape)[side]):
        raise PhosaError(f"The {SIDES[side]} of {thing.id} does not stretch. Set its size instead.")
    if not abs(factor - 1) <= most + _ROUNDING:
        raise PhosaError(f"The {SIDES[side]} of {thing.id} stretches from {1 - most:.0%} to {1 + most:.0%}.")
    gains, coefficients = _gains(thing.shape)[:, side], thing.coefficients.copy()
    coefficients[gains.argmax()] = np.clip((factor - 1) / gains.max(), -MOST_SPREADS, MOST_SPREADS)
    return replace(thing, coefficients=coefficients).holding(stretch=True, exemplar=True).with_size_of(thing)


def flexed_as_held(chosen: Instance, before: Instance) -> Instance:
    """`chosen` with the holds of `before`. A held stretch or hinge is of one exemplar, so another starts free."""

    def build(thing: Instance) -> object:
        return thing.shape.name, thing.shape.skeleton.names, len(thing.coefficients)

    holds = before.holds
    if build(chosen) != build(before):
        return replace(chosen, holds=replace(holds, stretch=False, joints=frozenset()))
    held = np.array([[name in holds.joints] for name in before.shape.skeleton.names])
    coefficients = before.coefficients if holds.stretch else chosen.coefficients
    angles_rad = np.where(held, before.angles_rad, chosen.angles_rad)
    return replace(chosen, coefficients=coefficients, angles_rad=angles_rad, holds=holds)

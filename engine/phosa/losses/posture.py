"""The posture term: usual proportions, and joints that go together as they do in people.

The numbers are estimates from anatomy. Angles are those of the left side in docs/body.md.
"""

from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from phosa.losses.layout import Freedom, Layout
from phosa.losses.proportions import usual_build
from phosa.losses.rows import Column, Parameters, Penalty, Rows, log_scale_of
from phosa.model.scene import Instance
from phosa.model.shape import Skeleton
from phosa.model.value import kept_with_value

# Clothes and misplaced landmarks would otherwise pass for an unusual build.
_COEFFICIENT_SPREAD: Final = 0.5
_POSE_WEIGHT: Final = 1.0
_UNUSUAL: Final = Penalty(power=1.0, knee=3.0)
X, Y, Z = range(3)


class _Stance(NamedTuple):
    """A way of holding the body. A pose is judged by the stance that explains it best."""

    angles_deg: Mapping[tuple[str, int], tuple[float, float]]  # usual value and spread, where not the skeleton's
    rarity: float  # its cost, in squared spreads


_ACTIVE: Final = _Stance({}, 2.0)
_STANDING: Final = _Stance({("hip", X): (-3, 14), ("knee", X): (6, 12)}, 0.0)
_SEATED: Final = _Stance(
    {("hip", X): (-72, 20), ("hip", Z): (8, 14), ("knee", X): (82, 32), ("spine1", X): (10, 12)}, 2.0
)
_STANCES: Final = (_ACTIVE, _STANDING, _SEATED)

# Sums of angles that vary less than their parts: the parts with their factors, and the sum's spread in degrees.
# "other_" is the same joint on the body's other side.
_TOGETHER: Final[tuple[tuple[dict[tuple[str, int], float], float], ...]] = (
    ({("hip", X): 1, ("knee", X): 0.7}, 30),  # crouching and sitting bend both
    ({("hip", X): 1, ("knee", X): 1, ("ankle", X): 1}, 35),  # the sole faces down
    ({("spine1", X): 1, ("hip", X): 0.12, ("other_hip", X): 0.12}, 14),  # bent hips round the lower back
    ({("collar", Z): 1, ("shoulder", Z): -0.25}, 6),  # the shoulder blade rises with the arm
    ({("collar", Y): 1, ("shoulder", Y): -0.15}, 7),  # and comes forward with it
    ({("wrist", X): 1, ("elbow", Y): 0.3}, 25),  # hands that are held in front turn their palms down
    ({("hip", X): 1, ("other_hip", X): -1}, 45),  # one leg is like the other
    ({("hip", Z): 1, ("other_hip", Z): -1}, 25),
    ({("knee", X): 1, ("other_knee", X): -1}, 45),
    ({("elbow", Y): 1, ("other_elbow", Y): -1}, 70),
)
_MOST_PARTS: Final = 3


class _Prior(NamedTuple):
    """One row for each angle that can move, then one for each sum."""

    parts: Int[np.ndarray, "parts rows"]  # among the flattened angles
    factors: Float[np.ndarray, "parts rows"]
    poses_rad: Float[np.ndarray, "stances angles"]
    usual_rad: Float[np.ndarray, "stances rows"]
    spreads_rad: Float[np.ndarray, "stances rows"]


def deviation_residuals(values: Column, usual: np.ndarray | float, spreads: np.ndarray | float) -> np.ndarray:
    return (values - usual) / spreads


def _sum_residuals(
    first: Column, second: Column, third: Column, factors: np.ndarray, usual: np.ndarray, spreads: np.ndarray
) -> Column:
    return (factors[0] * first + factors[1] * second + factors[2] * third - usual) / spreads


def _entry(skeleton: Skeleton, joint: str, axis: int, left: bool) -> tuple[int, int]:
    """Where an angle lies among the flattened ones, and the sign that it takes on that side."""
    if joint in skeleton.names:
        return 3 * skeleton.names.index(joint) + axis, 1
    left ^= joint.startswith("other_")
    name = ("left_" if left else "right_") + joint.removeprefix("other_")
    return 3 * skeleton.names.index(name) + axis, 1 if left or axis == X else -1


@kept_with_value
def _prior(skeleton: Skeleton) -> _Prior:
    poses_rad, spreads_rad = (
        np.tile(each.ravel(), (len(_STANCES), 1)) for each in (skeleton.relaxed_rad, skeleton.spread_rad)
    )
    for index, stance in enumerate(_STANCES):
        for (joint, axis), (usual_deg, spread_deg) in stance.angles_deg.items():
            for left in (True, False):
                entry, sign = _entry(skeleton, joint, axis, left)
                poses_rad[index, entry], spreads_rad[index, entry] = np.radians([sign * usual_deg, spread_deg])
    moving = np.flatnonzero(skeleton.upper_rad > skeleton.lower_rad)
    sums = [(each, spread_deg, left) for each, spread_deg in _TOGETHER for left in (True, False)]
    parts = np.zeros((_MOST_PARTS, len(moving) + len(sums)), int)
    factors = np.zeros(parts.shape)
    parts[0, : len(moving)], factors[0, : len(moving)] = moving, 1.0
    for row, (each, _, left) in enumerate(sums, start=len(moving)):
        for part, ((joint, axis), factor) in enumerate(each.items()):
            parts[part, row], sign = _entry(skeleton, joint, axis, left)
            factors[part, row] = sign * factor
    sum_spreads_rad = np.tile(np.radians([spread_deg for _, spread_deg, _ in sums]), (len(_STANCES), 1))
    usual_rad = (poses_rad[:, parts] * factors).sum(axis=1)
    return _Prior(parts, factors, poses_rad, usual_rad, np.hstack([spreads_rad[:, moving], sum_spreads_rad]))


def _stance_of(person: Instance) -> int:
    prior = _prior(person.shape.skeleton)
    sums_rad = (person.angles_rad.ravel()[prior.parts] * prior.factors).sum(axis=0)
    costs = _POSE_WEIGHT * _UNUSUAL.cost(((sums_rad - prior.usual_rad) / prior.spreads_rad) ** 2).sum(axis=1)
    return int((costs + [stance.rarity for stance in _STANCES]).argmin())


def is_seated(person: Instance) -> bool:
    return _STANCES[_stance_of(person)] is _SEATED


def seated_angles_rad(skeleton: Skeleton) -> Float[np.ndarray, "joints 3"]:
    return _prior(skeleton).poses_rad[_STANCES.index(_SEATED)].reshape(-1, 3).copy()


def rows(layout: Layout) -> Iterator[Rows]:
    for posed in layout.free(Freedom.POSE):
        if not (instance := posed.instance).is_person:
            continue
        prior, stance, angles_rad = (
            _prior(instance.shape.skeleton),
            _stance_of(instance),
            instance.angles_rad.reshape(-1, 1),
        )
        parts = tuple(Parameters(posed, posed.angles.start + each, angles_rad[each]) for each in prior.parts)
        constants = prior.factors[..., None], prior.usual_rad[stance, :, None], prior.spreads_rad[stance, :, None]
        yield Rows(_sum_residuals, parts, constants, _POSE_WEIGHT, _UNUSUAL)
        if rarity := _STANCES[stance].rarity:
            yield Rows(np.ones_like, (log_scale_of(posed),), (), rarity)
        if layout.freedom[posed.id] is Freedom.BUILD:
            build = Parameters(posed, np.arange(posed.size)[posed.coefficients], instance.coefficients[:, None].copy())
            yield Rows(deviation_residuals, (build,), (usual_build(instance)[:, None], _COEFFICIENT_SPREAD))

"""Inverse kinematics: a body posed so that its parts lie on given points. The fit has a solver of its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple, TypeAlias

import numpy as np
import trimesh
from jaxtyping import Float
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from phosa.model.posing import descent, left_jacobians, pose_bones, rotation_matrices
from phosa.model.shape import Shape

# Missing by this much costs as much as one joint straying by its usual spread.
_POINT_TOLERANCE_M: Final = 0.002
_HEADING_TOLERANCE_RAD: Final = 0.06
_SINKING_TOLERANCE_M: Final = 0.003
_SMALLEST_BALL_M: Final = 0.024  # so that a hand can close round things
_FLESH_M: Final = 0.008  # that gives way
_MOST_STEPS: Final = 40

# How far each point is from the nearest thing in the way, and the direction that leads from it.
Obstacles: TypeAlias = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Aim(NamedTuple):
    """A direction in the rest pose that a joint should turn to another."""

    joint: str
    at_rest: ArrayLike
    wanted: ArrayLike


class Posture(NamedTuple):
    rotation: Float[np.ndarray, "3 3"]
    translation_m: Float[np.ndarray, "3"]
    angles_rad: Float[np.ndarray, "joints 3"]


class Reached(NamedTuple):
    posture: Posture
    missed_m: float  # the worst of the points
    sunk_m: float  # the deepest in an obstacle or in itself


def reach(
    body: Shape,
    coefficients: Float[np.ndarray, "directions"],
    points_m: Mapping[str, ArrayLike],
    headings: Mapping[str, Rotation],
) -> Posture:
    """The most relaxed posture that puts each part's centre on its point and turns each joint to its heading."""
    return Reaching(body, coefficients, points_m, headings, body.skeleton.relaxed_rad).solve().posture


@dataclass
class Reaching:
    """The posture nearest to `easy_rad` that meets the goals. A point's coordinate that is NaN is left free."""

    body: Shape
    coefficients: Float[np.ndarray, "directions"]
    points_m: Mapping[str, ArrayLike]
    headings: Mapping[str, Rotation]  # the pelvis among them
    easy_rad: Float[np.ndarray, "joints 3"]
    aims: Sequence[Aim] = ()
    obstacles: Obstacles | None = None  # with these, the body also keeps out of itself

    def __post_init__(self) -> None:
        skeleton, display = self.body.skeleton, self.body.display
        self._free = skeleton.upper_rad > skeleton.lower_rad
        self._targets_m = np.array(list(self.points_m.values()), float)
        turned = [Aim(name, axis, turn.apply(axis)) for name, turn in self.headings.items() for axis in np.eye(3)]
        names, at_rest, wanted = zip(*turned, *self.aims, strict=True)
        self._aims = [skeleton.names.index(name) for name in names], np.array(at_rest), np.array(wanted)

        # A probe, such as a part's centre, is a sum over joints of each one's share of it.
        rest_m = display.vertices_m + np.tensordot(self.coefficients, display.directions_m, 1)
        patches = [self.body.parts[part] for part in self.points_m]
        centres_m, self._radii_m, weights = _inner_balls(self.body, self.coefficients)
        self._shares = np.vstack([*(display.weights[patch].mean(axis=0) for patch in patches), weights])
        parts_m = [display.weights[patch].T @ rest_m[patch] / len(patch) for patch in patches]
        self._shares_m = np.concatenate([parts_m, weights[..., None] * centres_m[:, None]])
        # Balls that are neighbours at rest meet whenever a joint bends.
        self._strangers = np.triu(cdist(centres_m, centres_m) > self._radii_m + self._radii_m[:, None] + 0.14)

    def solve(self) -> Reached:
        """By Levenberg-Marquardt, from limbs a little bent, since a straight one does not know which way to bend."""
        skeleton, free = self.body.skeleton, self._free
        lower_rad, upper_rad = skeleton.lower_rad[free], skeleton.upper_rad[free]
        start_rad = 0.8 * self.easy_rad + 0.1 * (skeleton.lower_rad + skeleton.upper_rad)
        posture = Posture(self.headings["pelvis"].as_matrix(), np.zeros(3), start_rad)
        offsets_m = self._targets_m - self._probes(posture)[0][: len(self._targets_m)]
        posture = posture._replace(translation_m=np.nanmean(offsets_m, axis=0))
        (residuals, slopes, reached), damping = self._linearised(posture), 1000.0
        for _ in range(_MOST_STEPS):
            (rotation, translation_m, angles_rad), downhill = reached.posture, -residuals @ slopes
            stuck = np.where(downhill[6:] > 0, angles_rad[free] >= upper_rad, angles_rad[free] <= lower_rad)
            moving = slopes * np.append(np.ones(6), ~stuck)
            step = np.linalg.solve(moving.T @ moving + damping * np.eye(len(downhill)), -residuals @ moving)
            angles_rad = angles_rad.copy()
            angles_rad[free] = (angles_rad[free] + step[6:]).clip(lower_rad, upper_rad)
            trial = self._linearised(
                Posture(rotation_matrices(step[:3]) @ rotation, translation_m + step[3:6], angles_rad)
            )
            gain = 1 - (trial[0] @ trial[0]) / (residuals @ residuals)
            damping *= 0.4 if gain > 0 else 5.0
            if gain > 0:
                residuals, slopes, reached = trial
            if 0 <= gain < 1e-3:
                break
        return reached

    def _probes(self, posture: Posture) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Where they are and their slopes; then the aimed directions and theirs."""
        skeleton, (rotation, translation_m, angles_rad) = self.body.skeleton, posture
        bones = pose_bones(skeleton, self.coefficients, angles_rad)
        turns, joints_m = rotation @ bones.rotations, bones.joints_m @ rotation.T
        shares_m = np.einsum("jik,pjk->pji", turns, self._shares_m)
        shares_m += self._shares[..., None] * (bones.offsets_m @ rotation.T)
        axes = turns[skeleton.parents] @ left_jacobians(angles_rad)
        joints = np.nonzero(self._free)[0]
        axes = np.vstack([np.eye(3), axes.transpose(0, 2, 1)[self._free]])
        below, pivots_m = descent(skeleton)[:, [0, 0, 0, *joints]], np.vstack([np.zeros((3, 3)), joints_m[joints]])

        def slopes(levers: np.ndarray, shifting: float) -> np.ndarray:
            turning = np.cross(axes, levers).transpose(0, 2, 1)
            return np.concatenate([turning[..., :3], shifting * np.eye(3) + 0 * turning[..., :3], turning[..., 3:]], 2)

        aimed, at_rest, _ = self._aims
        directions = np.einsum("aij,aj->ai", turns[aimed], at_rest)
        levers_m = below.T @ shares_m - (self._shares @ below)[..., None] * pivots_m
        turning = slopes(below[aimed][..., None] * directions[:, None], 0.0)
        return shares_m.sum(axis=1) + translation_m, slopes(levers_m, 1.0), directions, turning

    def _linearised(self, posture: Posture) -> tuple[np.ndarray, np.ndarray, Reached]:
        probes_m, moving, directions, turning = self._probes(posture)
        count, held, spread_rad = len(self._targets_m), ~np.isnan(self._targets_m), self.body.skeleton.spread_rad
        missed_m = (probes_m[:count] - self._targets_m)[held]
        sunk_m, sinking = self._sunk(probes_m[count:], moving[count:])
        blocks = (
            (missed_m, moving[:count][held], _POINT_TOLERANCE_M),
            ((directions - self._aims[2]).ravel(), np.vstack(list(turning)), _HEADING_TOLERANCE_RAD),
            ((posture.angles_rad - self.easy_rad)[self._free], np.eye(moving.shape[2])[6:], spread_rad[self._free]),
            (sunk_m, sinking, _SINKING_TOLERANCE_M),
        )
        residuals = np.concatenate([values / tolerance for values, _, tolerance in blocks])
        slopes = np.vstack([(rows.T / tolerance).T for _, rows, tolerance in blocks])
        return residuals, slopes, Reached(posture, float(abs(missed_m).max()), float(sunk_m.max(initial=0)))

    def _sunk(self, balls_m: np.ndarray, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self.obstacles:
            return np.zeros(0), moving[:0, 0]
        radii_m, (clear_m, away), apart_m = self._radii_m - _FLESH_M, self.obstacles(balls_m), cdist(balls_m, balls_m)
        inside, overlaps_m = clear_m < radii_m, radii_m + radii_m[:, None] - apart_m
        first, second = np.nonzero(self._strangers & (overlaps_m > 0))
        parting = (balls_m[first] - balls_m[second]) / apart_m[first, second, None]
        outward, motion = np.vstack([away[inside], parting]), [moving[inside], moving[first] - moving[second]]
        sunk_m = np.append((radii_m - clear_m)[inside], overlaps_m[first, second])
        return sunk_m, -np.einsum("ni,niu->nu", outward, np.concatenate(motion))


def _inner_balls(body: Shape, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Centres, radii and skinning weights of a few balls that nearly fill the body at rest."""
    proxy = body.proxy
    skin_m = proxy.vertices_m + np.tensordot(coefficients, proxy.directions_m, 1)
    normals = np.array(trimesh.Trimesh(skin_m, proxy.faces, process=False).vertex_normals)
    # The largest ball that touches the skin at a vertex from inside, and holds no vertex from across the limb.
    squares_m2 = cdist(skin_m, skin_m, "sqeuclidean")
    inward_m = (normals * skin_m).sum(axis=1)[:, None] - normals @ skin_m.T
    radii_m = np.where(inward_m > 0.012, squares_m2 / (2 * inward_m.clip(0.012)), np.inf).min(axis=1)
    centres_m = skin_m - normals * radii_m[:, None]
    left, chosen = radii_m > _SMALLEST_BALL_M, []
    while left.any():
        # Rounded, so that the last digits never choose between a ball and its mirror image.
        chosen.append(largest := int((radii_m.round(5) * left).argmax()))
        left &= np.linalg.norm(centres_m - centres_m[largest], axis=1) > radii_m[largest]
    return centres_m[chosen], radii_m[chosen], proxy.weights[chosen]

"""Scores poses against a mask (the paper's equation 3), and climbs from each to a better one.

`silhouettes.py` says what a pose's numbers are.
"""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int, UInt64
from numba.extending import register_jitable

from phosa.kernels.bit_rows import SIZE, count_bits
from phosa.kernels.launch import Device, Kernel, plain, worker_count
from phosa.kernels.silhouettes import COEFFICIENTS, HINGE, ORIGIN, Canvases, Proxies, bounds, draw, project
from phosa.model.camera import NEAR_PLANE_M

FLEXES: Final = 6  # where a move's changes to the hinge and the coefficients start
# A climb lengthens its stride after a gain and shortens it after a loss; these balance at one gain in six.
_STRIDE_AFTER_GAIN, _STRIDE_AFTER_LOSS = 1.3, 0.95


class Target(NamedTuple):
    """A mask in a square window of `SIZE` pixels, and what each kind of mismatch with it costs."""

    intrinsics: tuple[float, float, float, float]  # fx, fy, cx, cy in the window's pixels
    mask: UInt64[np.ndarray, "64"]
    hidden: UInt64[np.ndarray, "64"]  # other instances, and whatever is outside the photo
    area: float  # of the mask in pixels; a mismatch of as many costs 1
    hidden_weight: float  # for covering as much that is hidden, at first: where much is hidden, more is no surprise
    offscreen_weights: tuple[float, float, float, float]  # for each pixel past the left, top, right and bottom
    up: tuple[float, float, float]  # where the object's +Y is expected to point
    lean_weights: tuple[float, float, float]  # for the square of each component's difference from it, at first
    lean_knee: float  # the cost at which leaning farther starts to matter less
    flex_weight: float  # for the square of each coefficient; likewise for the hinge, at first


class Magnets(NamedTuple):
    """Body parts that may be meeting the object. Each lowers the cost of the poses that bring a part to it."""

    points_m: Float[np.ndarray, "n 3"]  # in the camera's frame
    axes: Float[np.ndarray, "n 2 3"]  # an axis of the object, and the way it should point in the camera's frame
    boxes_m: Float[np.ndarray, "n 2 3"]  # the object's part: its least and greatest corner in the object's frame
    slacks: Float[np.ndarray, "n 3"]  # across the photo in metres, in log depth, and of the axis in radians
    worths: Float[np.ndarray, "n"]


NO_MAGNETS: Final = Magnets(np.empty((0, 3)), np.empty((0, 2, 3)), np.empty((0, 2, 3)), np.empty((0, 3)), np.empty(0))


class SearchJob(NamedTuple):
    target: Target
    proxies: Proxies
    limits: np.ndarray  # for each exemplar, the least and then the greatest of a pose's hinge and coefficients
    magnets: Magnets
    first_magnets: np.ndarray  # of each exemplar, and then their count
    boxes: np.ndarray  # if there are any, each pose is first moved to fill its box
    moves: np.ndarray  # to try in turn: a rotation vector, a shift in pixels, a change in log depth, and the flexes
    exemplars: np.ndarray
    poses: np.ndarray
    costs: np.ndarray
    trials: np.ndarray  # scratch space, a row for each worker
    canvases: Canvases


@register_jitable
def _silhouette_cost(rows: np.ndarray, target: Target) -> float:
    mask, hidden = target.mask, target.hidden
    mismatched = covered_hidden = np.int64(0)
    for row in range(SIZE):
        mismatched += count_bits((rows[row] & ~hidden[row]) ^ mask[row])
        covered_hidden += count_bits(rows[row] & hidden[row])
    return mismatched / target.area + target.hidden_weight * math.log(1 + covered_hidden / target.area)


@register_jitable
def _oddness(pose: np.ndarray, target: Target) -> float:
    """Of the pose's lean, hinge and stretch."""
    lean, flexed = 0.0, 2 * math.sqrt(1 + pose[HINGE] ** 2) - 2
    for axis in range(3):
        lean += target.lean_weights[axis] * (pose[3 * axis + 1] - target.up[axis]) ** 2
    for number in range(COEFFICIENTS, len(pose)):
        flexed += pose[number] ** 2
    return target.lean_knee * math.log(1 + lean / target.lean_knee) + target.flex_weight * flexed


@register_jitable
def _attraction(pose: np.ndarray, magnets: Magnets, first: int, last: int) -> float:
    points_m, axes, boxes_m, slacks, worths = magnets
    total = 0.0
    for index in range(first, last):
        part_depth_m = pose[ORIGIN + 2]
        for axis in range(3):
            part_depth_m += pose[6 + axis] * (boxes_m[index, 0, axis] + boxes_m[index, 1, axis]) / 2
        # The two may differ in depth by as much as their sizes are uncertain, which is far more than across.
        ratio = max(part_depth_m, NEAR_PLANE_M) / points_m[index, 2]
        miss = (math.log(ratio) / slacks[index, 1]) ** 2
        for axis in range(3):
            own_m, turn = 0.0, -axes[index, 0, axis]
            for row in range(3):
                own_m += pose[3 * row + axis] * (ratio * points_m[index, row] - pose[ORIGIN + row])
                turn += pose[3 * row + axis] * axes[index, 1, row]
            outside_m = max(boxes_m[index, 0, axis] - own_m, own_m - boxes_m[index, 1, axis], 0.0)
            miss += (outside_m / slacks[index, 0]) ** 2 + (turn / slacks[index, 2]) ** 2
        total += worths[index] / (1 + miss / 4)
    return total


@register_jitable
def _cost(pose: np.ndarray, exemplar: int, to_beat: float, worker: int, job: SearchJob) -> float:
    """Infinite if the pose reaches behind the camera, or cannot cost less than `to_beat` whatever it looks like."""
    target, canvases, first = job.target, job.canvases, job.first_magnets
    cost = _oddness(pose, target) - _attraction(pose, job.magnets, first[exemplar], first[exemplar + 1])
    if cost >= to_beat or not project(job.proxies, exemplar, pose, target.intrinsics, canvases.points[worker]):
        return math.inf
    left, top, right, bottom = draw(job.proxies, exemplar, canvases, worker)
    past = -left, -top, right - SIZE, bottom - SIZE
    for side in range(4):
        cost += target.offscreen_weights[side] * max(past[side], 0.0)
    return cost + _silhouette_cost(canvases.rows[worker], target)


@register_jitable
def _zoom(pose: np.ndarray, growth: float, x: float, y: float, to_x: float, to_y: float, target: Target) -> None:
    """Slides the pose so that its picture grows about one pixel, and that pixel goes to another."""
    fx, fy, cx, cy = target.intrinsics
    depth_m = pose[ORIGIN + 2]
    pose[ORIGIN] += ((to_x - cx) / growth - (x - cx)) / fx * depth_m
    pose[ORIGIN + 1] += ((to_y - cy) / growth - (y - cy)) / fy * depth_m
    pose[ORIGIN + 2] = depth_m / growth


@register_jitable
def _fill_box(pose: np.ndarray, exemplar: int, box: np.ndarray, worker: int, job: SearchJob) -> None:
    """Slides the pose until its silhouette has the box's centre and diagonal."""
    points = job.canvases.points[worker]
    if project(job.proxies, exemplar, pose, job.target.intrinsics, points):
        left, top, right, bottom = bounds(points, job.proxies.counts[exemplar, 0])
        growth = math.hypot(box[2] - box[0], box[3] - box[1]) / math.hypot(right - left, bottom - top)
        to_x, to_y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        _zoom(pose, growth, (left + right) / 2, (top + bottom) / 2, to_x, to_y, job.target)


@register_jitable
def _move(
    pose: np.ndarray, move: np.ndarray, stride: float, limits: np.ndarray, target: Target, moved: np.ndarray
) -> None:
    """Turns and zooms are about the middle of the window, which may be far from the middle of a thing half hidden."""
    fx, fy, cx, cy = target.intrinsics
    middle, depth_m = SIZE / 2, pose[ORIGIN + 2]
    pivot_x, pivot_y = (middle - cx) / fx * depth_m, (middle - cy) / fy * depth_m
    # Cayley's form of a rotation needs no trigonometry.
    x, y, z = move[0] * stride / 2, move[1] * stride / 2, move[2] * stride / 2
    gain = 2 / (1 + x * x + y * y + z * z)
    for column in range(4):
        first, step = (column, 3) if column < 3 else (ORIGIN, 1)
        a, b, c = pose[first], pose[first + step], pose[first + 2 * step]
        if column == 3:
            a, b, c = a - pivot_x, b - pivot_y, 0.0
        p, q, r = y * c - z * b, z * a - x * c, x * b - y * a
        moved[first] = pose[first] + gain * (p + y * r - z * q)
        moved[first + step] = pose[first + step] + gain * (q + z * p - x * r)
        moved[first + 2 * step] = pose[first + 2 * step] + gain * (r + x * q - y * p)
    to_x, to_y = middle + move[3] * stride, middle + move[4] * stride
    _zoom(moved, math.exp(move[5] * stride), middle, middle, to_x, to_y, target)
    for flex in range(len(pose) - HINGE):
        flexed = pose[HINGE + flex] + move[FLEXES + flex] * stride
        moved[HINGE + flex] = min(max(flexed, limits[0, flex]), limits[1, flex])


@register_jitable
def _climb(worker: int, workers: int, job: SearchJob) -> None:
    for index in range(worker, len(job.poses), workers):
        pose, exemplar = job.poses[index], job.exemplars[index]
        trial = job.trials[worker, : len(pose)]
        if len(job.boxes):
            _fill_box(pose, exemplar, job.boxes[index], worker, job)
        best, stride = _cost(pose, exemplar, math.inf, worker, job), 1.0
        for step in range(len(job.moves)):
            _move(pose, job.moves[step], stride, job.limits[exemplar], job.target, trial)
            cost = _cost(trial, exemplar, best, worker, job)
            if cost < best:
                best, stride = cost, min(stride * _STRIDE_AFTER_GAIN, 2.0)
                for number in range(len(pose)):
                    pose[number] = trial[number]
            else:
                stride = max(stride * _STRIDE_AFTER_LOSS, 0.15)
        job.costs[index] = best


SEARCH = Kernel(_climb, outputs=("poses", "costs"))


def climb(
    proxies: Proxies,
    target: Target,
    exemplars: Int[np.ndarray, "n"],
    poses: Float[np.ndarray, "n numbers"],
    *,
    limits: Float[np.ndarray, "exemplars 2 flexes"] | None = None,
    magnets: Sequence[Magnets] | None = None,
    boxes: Float[np.ndarray, "n 4"] | None = None,
    moves: Float[np.ndarray, "steps changes"] | None = None,
    device: Device = "cpu",
) -> tuple[Float[np.ndarray, "n numbers"], Float[np.ndarray, "n"]]:
    """Each pose and its cost, after filling its box and keeping whichever moves lower the cost.

    `magnets` has a set for each exemplar. Without `limits`, moves leave the exemplars as they were made.
    """
    magnets, width = magnets or [NO_MAGNETS] * len(proxies.counts), poses.shape[1]
    scratch_bytes = sum(each.nbytes for each in Canvases.for_drawing(proxies, 1))
    workers = worker_count(len(poses), device, scratch_bytes)
    job = SearchJob(
        target,
        proxies,
        limits=np.zeros((len(magnets), 2, width - HINGE)) if limits is None else plain(limits),
        magnets=Magnets(*(plain(np.concatenate(each)) for each in zip(*magnets, strict=True))),
        first_magnets=np.cumsum([0, *(len(each.worths) for each in magnets)]),
        boxes=np.empty((0, 4)) if boxes is None else plain(boxes),
        moves=np.empty((0, FLEXES)) if moves is None else plain(moves),
        exemplars=plain(exemplars, np.int64),
        poses=np.array(poses, np.float64, order="C"),
        costs=np.empty(len(poses)),
        trials=np.empty((workers, width + 16)),  # padded, so that two cores never write to one cache line
        canvases=Canvases.for_drawing(proxies, workers),
    )
    SEARCH.run(job, workers, device)
    return job.poses, job.costs

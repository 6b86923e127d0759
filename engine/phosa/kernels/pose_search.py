"""Scores rigid poses against a mask (the paper's equation 3), and climbs from each to a better one.

A pose is twelve numbers: a rotation row by row, then the origin's x and y in the window's pixels, and its depth.
"""

import math
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, UInt64
from numba.extending import register_jitable

from phosa.kernels.bit_rows import EMPTY, FULL, ONE, PLANES, SIZE, add_edge, count_bits, flatten
from phosa.kernels.launch import Device, Kernel, plain, worker_count
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.shape import Mesh

DISTANCE_BITS: Final = 4
_BORDER_COLUMNS: Final = np.uint64(0x8000_0000_0000_0001)
# A climb lengthens its stride after a gain and shortens it after a loss; these balance at one gain in six.
_STRIDE_AFTER_GAIN, _STRIDE_AFTER_LOSS = 1.3, 0.95


class Target(NamedTuple):
    """A mask in a square window of `SIZE` pixels, and what each kind of mismatch with it costs."""

    intrinsics: tuple[float, float, float, float]  # fx, fy, cx, cy in the window's pixels
    mask: UInt64[np.ndarray, "64"]
    hidden: UInt64[np.ndarray, "64"]  # other instances, and whatever is outside the photo
    distances: UInt64[np.ndarray, "bits 64"]  # to the mask's edge in pixels, as bit planes
    mismatch_weight: float  # for each pixel
    hidden_weight: float  # for each covered pixel that is hidden
    chamfer_weight: float  # for each outline pixel, and each pixel of its distance
    offscreen_weights: tuple[float, float, float, float]  # for each pixel past the left, top, right and bottom
    usual_up: tuple[float, float, float]  # where the object's +Y is expected to point
    lean_weights: tuple[float, float, float]  # for the square of each component's difference from it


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
    magnets: Magnets
    vertices_m: np.ndarray
    planes: np.ndarray  # each face's normal and offset, one component to a row
    edges: np.ndarray  # from, to, the face on the left, the face on the right
    boxes: np.ndarray  # if there are any, each pose is first moved to fill its box
    moves: np.ndarray  # to try in turn: a rotation vector, a shift in pixels, a change in log depth
    poses: np.ndarray
    costs: np.ndarray
    # Scratch space, one row for each worker.
    trial: np.ndarray
    facing: np.ndarray
    outline: np.ndarray
    counts: np.ndarray
    rows: np.ndarray


@register_jitable
def _origin_m(pose: np.ndarray, target: Target) -> tuple[float, float, float]:
    fx, fy, cx, cy = target.intrinsics
    return (pose[9] - cx) / fx * pose[11], (pose[10] - cy) / fy * pose[11], pose[11]


@register_jitable
def _find_outline(pose: np.ndarray, worker: int, job: SearchJob) -> int:
    """Lists the edges that part seen faces from unseen ones, and returns how many there are."""
    planes, edges, facing, outline = job.planes, job.edges, job.facing[worker], job.outline[worker]
    x, y, z = _origin_m(pose, job.target)
    eye_x = np.float32(-(pose[0] * x + pose[3] * y + pose[6] * z))
    eye_y = np.float32(-(pose[1] * x + pose[4] * y + pose[7] * z))
    eye_z = np.float32(-(pose[2] * x + pose[5] * y + pose[8] * z))
    for face in range(len(facing)):
        facing[face] = planes[0, face] * eye_x + planes[1, face] * eye_y + planes[2, face] * eye_z > planes[3, face]
    found = np.uint64(0)
    for edge in range(len(edges)):  # without a branch, which would be mispredicted at every find
        outline[found] = edge
        found += np.uint64(facing[edges[edge, 2]] != facing[edges[edge, 3]])
    return np.int64(found)  # type: ignore[return-value]


@register_jitable
def _trace(pose: np.ndarray, worker: int, job: SearchJob, draw: bool) -> tuple[float, float, float, float]:
    """The silhouette's left, top, right and bottom, infinite if it reaches behind the camera. May draw it too."""
    vertices_m, edges, facing = job.vertices_m, job.edges, job.facing[worker]
    outline, counts = job.outline[worker], job.counts[worker]
    fx, fy, cx, cy = job.target.intrinsics
    origin_x, origin_y, origin_z = _origin_m(pose, job.target)
    left, top, right, bottom, nearest_m = math.inf, math.inf, -math.inf, -math.inf, origin_z
    for index in range(_find_outline(pose, worker, job)):
        edge = outline[index]
        seen = facing[edges[edge, 2]]
        x0 = y0 = x1 = y1 = 0.0
        for end in range(2):
            vertex = edges[edge, end ^ seen]
            x, y, z = vertices_m[vertex, 0], vertices_m[vertex, 1], vertices_m[vertex, 2]
            depth_m = pose[6] * x + pose[7] * y + pose[8] * z + origin_z
            nearest_m = min(nearest_m, depth_m)
            per_m = 1.0 / max(depth_m, NEAR_PLANE_M)
            x0, y0 = x1, y1
            x1 = fx * (pose[0] * x + pose[1] * y + pose[2] * z + origin_x) * per_m + cx
            y1 = fy * (pose[3] * x + pose[4] * y + pose[5] * z + origin_y) * per_m + cy
        left, top, right, bottom = min(left, x1), min(top, y1), max(right, x1), max(bottom, y1)
        if draw:
            add_edge(counts, x0, y0, x1, y1)
    if draw:
        flatten(counts, job.rows[worker])
    if nearest_m < NEAR_PLANE_M or left > right:
        return -math.inf, -math.inf, math.inf, math.inf
    return left, top, right, bottom


@register_jitable
def _silhouette_cost(rows: np.ndarray, target: Target) -> float:
    mask, hidden, distances = target.mask, target.hidden, target.distances
    mismatched = covered_hidden = chamfer = np.int64(0)
    for row in range(SIZE):
        covered, shown = rows[row], ~hidden[row]
        mismatched += count_bits((covered & shown) ^ mask[row])
        covered_hidden += count_bits(covered & hidden[row])
        above = rows[row - 1] if row > 0 else FULL
        below = rows[row + 1] if row < SIZE - 1 else FULL
        interior = above & below & (((covered << ONE) & (covered >> ONE)) | _BORDER_COLUMNS)
        edge = covered & shown & ~interior
        if edge != EMPTY:
            for bit in range(DISTANCE_BITS):
                chamfer += count_bits(edge & distances[bit, row]) << bit
    return target.mismatch_weight * mismatched + target.hidden_weight * covered_hidden + target.chamfer_weight * chamfer


@register_jitable
def _attraction(pose: np.ndarray, target: Target, magnets: Magnets) -> float:
    points_m, axes, boxes_m, slacks, worths = magnets
    origin_m, total = _origin_m(pose, target), 0.0
    for index in range(len(worths)):
        part_depth_m = origin_m[2]
        for axis in range(3):
            part_depth_m += pose[6 + axis] * (boxes_m[index, 0, axis] + boxes_m[index, 1, axis]) / 2
        # The two may differ in depth by as much as their sizes are uncertain, which is far more than across.
        ratio = max(part_depth_m, NEAR_PLANE_M) / points_m[index, 2]
        miss = (math.log(ratio) / slacks[index, 1]) ** 2
        for axis in range(3):
            own_m, turn = 0.0, -axes[index, 0, axis]
            for row in range(3):
                own_m += pose[3 * row + axis] * (ratio * points_m[index, row] - origin_m[row])
                turn += pose[3 * row + axis] * axes[index, 1, row]
            outside_m = max(boxes_m[index, 0, axis] - own_m, own_m - boxes_m[index, 1, axis], 0.0)
            miss += (outside_m / slacks[index, 0]) ** 2 + (turn / slacks[index, 2]) ** 2
        total += worths[index] / (1 + miss / 4)
    return total


@register_jitable
def _cost(pose: np.ndarray, worker: int, job: SearchJob) -> float:
    target = job.target
    left, top, right, bottom = _trace(pose, worker, job, True)
    if right == math.inf:
        return math.inf
    cost = _silhouette_cost(job.rows[worker], target)
    past = -left, -top, right - SIZE, bottom - SIZE
    for side in range(4):
        cost += target.offscreen_weights[side] * max(past[side], 0.0)
    for axis in range(3):
        cost += target.lean_weights[axis] * (pose[3 * axis + 1] - target.usual_up[axis]) ** 2
    return cost - _attraction(pose, target, job.magnets)


@register_jitable
def _fill_box(pose: np.ndarray, box: np.ndarray, worker: int, job: SearchJob) -> None:
    """Slides the pose until its silhouette has the box's centre and diagonal."""
    left, top, right, bottom = _trace(pose, worker, job, False)
    if right == math.inf:
        return
    growth = math.hypot(box[2] - box[0], box[3] - box[1]) / math.hypot(right - left, bottom - top)
    pose[9] = (box[0] + box[2]) / 2 + growth * (pose[9] - (left + right) / 2)
    pose[10] = (box[1] + box[3]) / 2 + growth * (pose[10] - (top + bottom) / 2)
    pose[11] /= growth


@register_jitable
def _move(pose: np.ndarray, move: np.ndarray, stride: float, moved: np.ndarray) -> None:
    # Cayley's form of a rotation needs no trigonometry.
    x, y, z = move[0] * stride / 2, move[1] * stride / 2, move[2] * stride / 2
    gain = 2 / (1 + x * x + y * y + z * z)
    for column in range(3):
        a, b, c = pose[column], pose[3 + column], pose[6 + column]
        p, q, r = y * c - z * b, z * a - x * c, x * b - y * a
        moved[column] = a + gain * (p + y * r - z * q)
        moved[3 + column] = b + gain * (q + z * p - x * r)
        moved[6 + column] = c + gain * (r + x * q - y * p)
    moved[9], moved[10] = pose[9] + move[3] * stride, pose[10] + move[4] * stride
    moved[11] = pose[11] * math.exp(move[5] * stride)


@register_jitable
def _climb(worker: int, workers: int, job: SearchJob) -> None:
    trial = job.trial[worker]
    for index in range(worker, len(job.poses), workers):
        pose = job.poses[index]
        if len(job.boxes):
            _fill_box(pose, job.boxes[index], worker, job)
        best, stride = _cost(pose, worker, job), 1.0
        for step in range(len(job.moves)):
            _move(pose, job.moves[step], stride, trial)
            cost = _cost(trial, worker, job)
            if cost < best:
                best, stride = cost, min(stride * _STRIDE_AFTER_GAIN, 2.0)
                for number in range(len(pose)):
                    pose[number] = trial[number]
            else:
                stride = max(stride * _STRIDE_AFTER_LOSS, 0.15)
        job.costs[index] = best


SEARCH = Kernel(_climb, outputs=("poses", "costs"))


@lru_cache(maxsize=256)
def _face_planes(proxy: Mesh) -> Float[np.ndarray, "4 faces"]:
    a, b, c = proxy.vertices_m[proxy.faces.T]
    normals = np.cross(b - a, c - a)
    return plain(np.vstack([normals.T, (normals * a).sum(axis=1)]), np.float32)


def climb(
    proxy: Mesh,
    target: Target,
    poses: Float[np.ndarray, "n 12"],
    *,
    magnets: Magnets = NO_MAGNETS,
    boxes: Float[np.ndarray, "n 4"] | None = None,
    moves: Float[np.ndarray, "steps 6"] | None = None,
    device: Device = "cpu",
) -> tuple[Float[np.ndarray, "n 12"], Float[np.ndarray, "n"]]:
    """Each pose and its cost, after filling its box and keeping whichever moves lower the cost."""
    workers = worker_count(len(poses), device)
    job = SearchJob(
        target,
        Magnets(*map(plain, magnets)),
        plain(proxy.vertices_m),
        _face_planes(proxy),
        plain(proxy.edges, np.uint32),
        boxes=np.empty((0, 4)) if boxes is None else plain(boxes),
        moves=np.empty((0, 6)) if moves is None else plain(moves),
        poses=np.array(poses, np.float64, order="C"),
        costs=np.empty(len(poses)),
        trial=np.empty((workers, 32)),  # padded, so that two cores never write to one cache line
        facing=np.empty((workers, len(proxy.faces)), np.uint8),
        outline=np.empty((workers, len(proxy.edges) + 1), np.uint32),
        counts=np.zeros((workers, SIZE, PLANES), np.uint64),
        rows=np.empty((workers, SIZE), np.uint64),
    )
    SEARCH.run(job, workers, device)
    return job.poses, job.costs

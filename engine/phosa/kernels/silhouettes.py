"""Poses the proxies of a category's exemplars, and draws their silhouettes as bit rows.

A pose is a row of numbers: a rotation row by row, the origin in the camera's frame, the hinge's turn from its usual
angle, and the coefficients. The last two are in standard deviations.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from phosa.kernels.bit_rows import PLANES, SIZE, add_edge, flatten
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.flexing import hinges
from phosa.model.posing import pose_bones
from phosa.model.shape import Shape

ORIGIN, HINGE, COEFFICIENTS = 9, 12, 13  # where each starts in a pose


class Proxies(NamedTuple):
    """A row for each exemplar, padded to the largest. Point 0 is on the hinge's line, and the vertices follow."""

    counts: np.ndarray  # of points, faces and edges
    points_m: np.ndarray  # x, y and z, each in a row of its own, which the processor takes several at a time
    directions_m: np.ndarray
    swings: np.ndarray  # how much each point follows the hinge
    hinge_turns_rad: np.ndarray  # the rotation vector of one standard deviation
    faces: np.ndarray
    edges: np.ndarray  # from, to, the face on the left, the face on the right


class Canvases(NamedTuple):
    """Scratch space, a row for each worker."""

    points: np.ndarray  # x and y in pixels, and depth
    facing: np.ndarray
    outline: np.ndarray
    counts: np.ndarray
    rows: np.ndarray

    @classmethod
    def for_drawing(cls, proxies: Proxies, workers: int) -> "Canvases":
        return cls(
            np.empty((workers, *proxies.points_m.shape[1:])),
            np.empty((workers, proxies.faces.shape[1]), np.uint8),
            np.empty((workers, proxies.edges.shape[1] + 1), np.uint32),
            np.zeros((workers, SIZE, PLANES), np.uint64),
            np.empty((workers, SIZE), np.uint64),
        )


def _proxy(shape: Shape) -> Proxies:
    proxy, skeleton = shape.proxy, shape.skeleton
    joint, following, turn_rad = 0, np.zeros(len(skeleton.names)), np.zeros(3)
    for hinge in hinges(shape)[:1]:
        joint, following[hinge.joint] = hinge.joint, 1.0
        for child in range(joint + 1, len(following)):
            following[child] = following[skeleton.parents[child]]
        bones = pose_bones(skeleton, np.zeros(len(proxy.directions_m)), skeleton.relaxed_rad)
        turn_rad = bones.rotations[joint, :, 0] * skeleton.spread_rad[joint, 0]
    return Proxies(
        np.array([1 + len(proxy.vertices_m), len(proxy.faces), len(proxy.edges)]),
        np.vstack([skeleton.joints_m[joint], proxy.vertices_m]).T,
        np.concatenate([skeleton.directions_m[:, joint, None], proxy.directions_m], axis=1).mT,
        np.append(0.0, proxy.weights @ following),
        turn_rad,
        (proxy.faces + 1).astype(np.uint32),
        (proxy.edges + np.array([1, 1, 0, 0])).astype(np.uint32),
    )


def _stacked(arrays: tuple[np.ndarray, ...]) -> np.ndarray:
    stack = np.zeros((len(arrays), *np.max([each.shape for each in arrays], axis=0)), arrays[0].dtype)
    for row, each in zip(stack, arrays, strict=True):
        row[tuple(map(slice, each.shape))] = each
    return stack


@lru_cache(maxsize=24)
def proxies_of(shapes: tuple[Shape, ...]) -> Proxies:
    return Proxies(*map(_stacked, zip(*map(_proxy, shapes), strict=True)))


@register_jitable
def _swing(points: np.ndarray, count: int, swings: np.ndarray, turn_rad: np.ndarray, amount: float) -> None:
    """Rodrigues' formula, about the line through point 0."""
    xs, ys, zs = points[0], points[1], points[2]
    spread_rad = math.sqrt(turn_rad[0] ** 2 + turn_rad[1] ** 2 + turn_rad[2] ** 2)
    a, b, c = turn_rad[0] / spread_rad, turn_rad[1] / spread_rad, turn_rad[2] / spread_rad
    sine, versine = math.sin(amount * spread_rad), 1 - math.cos(amount * spread_rad)
    pivot_x, pivot_y, pivot_z = xs[0], ys[0], zs[0]
    for point in range(count):
        x, y, z = xs[point] - pivot_x, ys[point] - pivot_y, zs[point] - pivot_z
        p, q, r = b * z - c * y, c * x - a * z, a * y - b * x
        xs[point] += swings[point] * (sine * p + versine * (b * r - c * q))
        ys[point] += swings[point] * (sine * q + versine * (c * p - a * r))
        zs[point] += swings[point] * (sine * r + versine * (a * q - b * p))


@register_jitable
def project(
    proxies: Proxies, exemplar: int, pose: np.ndarray, intrinsics: tuple[float, float, float, float], points: np.ndarray
) -> bool:
    """Fills `points`. False if any is behind the camera."""
    count = proxies.counts[exemplar, 0]
    for axis in range(3):
        shaped_m, rest_m = points[axis], proxies.points_m[exemplar, axis]
        for point in range(count):
            shaped_m[point] = rest_m[point]
        for direction in range(proxies.directions_m.shape[1]):
            amount, along_m = pose[COEFFICIENTS + direction], proxies.directions_m[exemplar, direction, axis]
            for point in range(count if amount else 0):
                shaped_m[point] += amount * along_m[point]
    if pose[HINGE]:
        _swing(points, count, proxies.swings[exemplar], proxies.hinge_turns_rad[exemplar], pose[HINGE])
    xs, ys, zs = points[0], points[1], points[2]
    fx, fy, cx, cy = intrinsics
    xx, xy, xz, yx, yy, yz, zx, zy, zz = pose[0], pose[1], pose[2], pose[3], pose[4], pose[5], pose[6], pose[7], pose[8]
    origin_x, origin_y, origin_z, behind = pose[ORIGIN], pose[ORIGIN + 1], pose[ORIGIN + 2], 0
    for point in range(count):
        x, y, z = xs[point], ys[point], zs[point]
        depth_m = zx * x + zy * y + zz * z + origin_z
        behind += depth_m < NEAR_PLANE_M
        per_m = 1.0 / depth_m
        xs[point] = fx * (xx * x + xy * y + xz * z + origin_x) * per_m + cx
        ys[point] = fy * (yx * x + yy * y + yz * z + origin_y) * per_m + cy
        zs[point] = depth_m
    return behind == 0


@register_jitable
def bounds(points: np.ndarray, count: int) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of the projected vertices."""
    xs, ys = points[0], points[1]
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for point in range(1, count):
        left, top, right, bottom = (
            min(left, xs[point]), min(top, ys[point]), max(right, xs[point]), max(bottom, ys[point])
        )  # fmt: skip
    return left, top, right, bottom


@register_jitable
def draw(proxies: Proxies, exemplar: int, canvases: Canvases, worker: int) -> tuple[float, float, float, float]:
    """From the worker's projected points into its rows. Returns the silhouette's left, top, right and bottom."""
    xs, ys, faces, edges = (
        canvases.points[worker, 0], canvases.points[worker, 1], proxies.faces[exemplar], proxies.edges[exemplar]
    )  # fmt: skip
    facing, outline, counts = canvases.facing[worker], canvases.outline[worker], canvases.counts[worker]
    for face in range(proxies.counts[exemplar, 1]):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        facing[face] = (xs[b] - xs[a]) * (ys[c] - ys[a]) < (ys[b] - ys[a]) * (xs[c] - xs[a])
    found = np.uint64(0)
    for edge in range(proxies.counts[exemplar, 2]):  # without a branch, which would be mispredicted at every find
        outline[found] = edge
        found += np.uint64(facing[edges[edge, 2]] != facing[edges[edge, 3]])
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for index in range(np.int64(found)):
        edge = outline[index]
        seen = facing[edges[edge, 2]]
        start, end = edges[edge, seen], edges[edge, seen ^ np.uint8(1)]
        add_edge(counts, xs[start], ys[start], xs[end], ys[end])
        left, top, right, bottom = min(left, xs[end]), min(top, ys[end]), max(right, xs[end]), max(bottom, ys[end])
    flatten(counts, canvases.rows[worker])
    return left, top, right, bottom

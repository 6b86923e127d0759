"""The chain rule from skinned points to their instance's parameters."""

from typing import NamedTuple

import numpy as np

from phosa.kernels.compiling import compiled


class Motion(NamedTuple):
    """How one instance's points move with each entry of its vector."""

    twists: np.ndarray  # entries, 6: the w and v with which a point p that follows the entry moves by w x p + v
    joints: np.ndarray  # entries: the joint that a point must hang from to follow it
    parents: np.ndarray  # joints
    growth: int  # the entry that scales points about the camera; the shape's coefficients come next
    turns: np.ndarray  # joints, 3, 3: each bone's rotation and scale, into the camera's frame
    offset_directions_m: np.ndarray  # directions, joints, 3, in the camera's frame


@compiled(nogil=True, fastmath=True)
def chain(
    slopes: np.ndarray,  # n, width, 3
    points_m: np.ndarray,  # n, 3
    vertices: np.ndarray,  # n, k: each point is these vertices, in these shares
    shares: np.ndarray,
    weights: np.ndarray,  # vertices, joints
    directions_m: np.ndarray,  # directions, vertices, 3
    motion: tuple,  # a `Motion`; Numba takes a plain tuple far faster
    entries: np.ndarray,
) -> np.ndarray:  # n, width, entries
    """Exact for a point that follows one bone, and close enough for a step where several share it."""
    twists, joints, parents, growth, turns, offset_directions_m = motion
    chained = np.zeros((len(slopes), slopes.shape[1], len(entries)))
    own, following, velocity = np.empty(len(parents)), np.empty(len(parents)), np.empty(3)
    for row in range(len(slopes)):
        x, y, z = points_m[row]
        own[:] = 0.0
        for corner in range(vertices.shape[1]):
            for joint in range(len(parents)):
                own[joint] += shares[row, corner] * weights[vertices[row, corner], joint]
        following[:] = own
        for joint in range(len(parents) - 1, 0, -1):
            following[parents[joint]] += following[joint]
        for column, entry in enumerate(entries):
            if entry == growth:
                velocity[:] = x, y, z
            elif growth < entry <= growth + len(directions_m):
                direction, rest_x, rest_y, rest_z = entry - growth - 1, 0.0, 0.0, 0.0
                for corner in range(vertices.shape[1]):
                    rest_x += shares[row, corner] * directions_m[direction, vertices[row, corner], 0]
                    rest_y += shares[row, corner] * directions_m[direction, vertices[row, corner], 1]
                    rest_z += shares[row, corner] * directions_m[direction, vertices[row, corner], 2]
                velocity[:] = 0.0
                for joint in range(len(parents)):
                    if own[joint] == 0:
                        continue
                    for axis in range(3):
                        turned = turns[joint, axis, 0] * rest_x + turns[joint, axis, 1] * rest_y
                        turned += turns[joint, axis, 2] * rest_z
                        velocity[axis] += own[joint] * (turned + offset_directions_m[direction, joint, axis])
            elif following[joints[entry]] != 0:
                share = following[joints[entry]]
                velocity[0] = share * (twists[entry, 1] * z - twists[entry, 2] * y + twists[entry, 3])
                velocity[1] = share * (twists[entry, 2] * x - twists[entry, 0] * z + twists[entry, 4])
                velocity[2] = share * (twists[entry, 0] * y - twists[entry, 1] * x + twists[entry, 5])
            else:
                continue
            for part in range(slopes.shape[1]):
                for axis in range(3):
                    chained[row, part, column] += slopes[row, part, axis] * velocity[axis]
    return chained

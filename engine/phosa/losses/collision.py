"""The collision term: how deep each instance's surface lies inside another.

The paper tests only triangles that cross, which leaves a thing that is wholly inside another at rest. The distance to
the other's surface always points out.
"""

from collections.abc import Iterator
from typing import Final

import numpy as np

from phosa.kernels.probes import closest, pierce
from phosa.losses.layout import Layout
from phosa.losses.rows import Anchors, Column, Penalty, Points, Rows, log_scale_of

_GIVE_M: Final = 0.01  # flesh and clothes yield this much for free
_DEPTH_M: Final = 0.015
_SAMPLE_WEIGHT: Final = 0.4
_PENALTY: Final = Penalty(power=1.0, knee=6.0)
_MOST_SAMPLES: Final = 40  # of a deep overlap, this many stand for the rest


def penetration_residuals(inside_m: Points, surface_m: Points, log_scale: Column, outward: Points) -> Column:
    depth_m = ((surface_m - inside_m) * outward).sum(axis=-1, keepdims=True) / np.exp(log_scale)
    return np.maximum(depth_m - _GIVE_M, 0) / _DEPTH_M


def penetrations(layout: Layout) -> Iterator[tuple[Anchors, Anchors, float]]:
    """For each pair: points of one inside the other, their ways out, and how many samples each stands for."""
    for guest, host in layout.overlapping():
        if guest.bounds[1, 2] < host.bounds[0, 2] or host.bounds[1, 2] < guest.bounds[0, 2]:
            continue
        points_m = guest.points_m(guest.rig.surface_samples)
        projected = np.column_stack([guest.camera.project(points_m), points_m[:, 2]])
        inside = np.flatnonzero(pierce(projected, host.projected, host.proxy.faces)[1] > 0)
        if not inside.size:
            continue
        samples = Anchors.at_vertices(guest, guest.rig.surface_samples, inside[:: -(-inside.size // _MOST_SAMPLES)])
        exits = closest(samples.values, host.points_m(host.proxy), host.proxy.faces)
        yield samples, Anchors.at_hits(host, host.proxy, exits), inside.size / len(exits.faces)


def rows(layout: Layout) -> Iterator[Rows]:
    for inside, surface, samples_each in penetrations(layout):
        outward = surface.values - inside.values
        outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
        scale = log_scale_of(surface.owner if surface.owner.instance.is_person else inside.owner, len(outward))
        yield Rows(penetration_residuals, (inside, surface, scale), (outward,), _SAMPLE_WEIGHT * samples_each, _PENALTY)

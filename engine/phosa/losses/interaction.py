"""The interaction term: the paper's pull between centres (equations 6 and 7), or ours between surfaces."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.kernels.probes import closest
from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rows import LINEAR, Anchors, Column, Points, Rows, axis_of, log_scale_of, unit
from phosa.model.category import WHOLE_SURFACE
from phosa.model.observation import left_and_right

_CENTRE_GAP_M: Final = 0.1
_COARSE_WEIGHT: Final = 0.3
_SURFACE_GAP_M: Final = 0.02
_OFF_MIDDLE_M: Final = 0.04
_LEG_CLEARANCE_M: Final = 0.08
_DEPTH_DISCOUNT, _SPOT_M, _MOST_FACES = 0.3, 0.2, 200
_PINNED_ATTITUDE: Final = 3.0  # the user has said that they ride, so no guess of the network should outweigh it
_TOUCHING_SHARE: Final = 0.3  # of a body part's points
# Sliding along a surface costs nothing, but a step should not count on the surface going on for ever.
_SLIDING_STIFFNESS: Final = 0.3


def gap_residuals(body_m: Points, object_m: Points, log_scale: Column, per_m: Float[np.ndarray, "3 3"]) -> Points:
    return (body_m - object_m) @ per_m / np.exp(log_scale)


def alignment_residuals(
    pelvis_m: Points, along_body_m: Points, origin_m: Points, along_object_m: Points, spread_rad: float
) -> Points:
    return (unit(along_body_m - pelvis_m) - unit(along_object_m - origin_m)) / spread_rad


def astride_residuals(
    points_m: Points, origin_m: Points, left_m: Points, least_m: np.ndarray, most_m: np.ndarray
) -> Column:
    """How far each point is outside its range of distances to the left of the object's middle plane."""
    leftward_m = ((points_m - origin_m) * unit(left_m - origin_m)).sum(axis=-1, keepdims=True)
    return (leftward_m - leftward_m.clip(least_m, most_m)) / _OFF_MIDDLE_M


def _astride(person: Posed, thing: Posed) -> Rows:
    """The hips are in the middle, and each leg is on its own side. Collision alone would trap both on one."""
    joints = np.array(
        [left_and_right("hip"), *([each, each] for each in left_and_right("knee") + left_and_right("ankle"))]
    )
    points = Anchors(person, person.rig.landmarks, joints, np.full(joints.shape, 0.5))
    ranges_m = np.array([(0.0, 0.0), *[(_LEG_CLEARANCE_M, np.inf), (-np.inf, -_LEG_CLEARANCE_M)] * 2])
    plane = (each[np.zeros(len(joints), int)] for each in axis_of(thing, 0))
    return Rows(astride_residuals, (points, *plane), (ranges_m[:, :1], ranges_m[:, 1:]), 1.0, LINEAR)


def _between_centres(layout: Layout, link: Link) -> Iterator[Rows]:
    person, thing = layout.posed[link.person], layout.posed[link.object]
    centres = (
        Anchors.at_middle(person, person.rig.part_points[link.pair.body_part]),
        Anchors.at_middle(thing, thing.rig.part_points[link.pair.part]),
    )
    weight = _COARSE_WEIGHT if link.pair.body_part == WHOLE_SURFACE else 1.0
    yield Rows(gap_residuals, (*centres, log_scale_of(person)), (np.eye(3) / _CENTRE_GAP_M,), weight, LINEAR)


def meeting_points(layout: Layout, link: Link) -> tuple[Anchors, Anchors]:
    """The middle of the side of the body's part that faces the object's, and the closest point to it there."""
    person, thing = layout.posed[link.person], layout.posed[link.object]
    body_m, surface = person.part_m(link.pair.body_part), thing.rig.part_surfaces[link.pair.part]
    middle_m, surface_m = body_m.mean(axis=0), thing.points_m(surface)
    # Of two grips, the hand is on the one that the photo shows it on, even if its guessed depth is nearer the other's.
    offsets_m = surface_m - middle_m
    along_sight_m = offsets_m @ middle_m / np.linalg.norm(middle_m)
    spot_m = surface_m[((offsets_m**2).sum(axis=1) - (1 - _DEPTH_DISCOUNT**2) * along_sight_m**2).argmin()]
    faces = surface.faces[
        (np.linalg.norm(surface_m - spot_m, axis=1) < _SPOT_M * person.instance.scale)[surface.faces].any(axis=1)
    ]

    nearness = closest(body_m, surface_m, faces[:: -(-len(faces) // _MOST_FACES)]).distances_m.argsort()
    touching = nearness[: int(np.ceil(_TOUCHING_SHARE * len(body_m)))]
    on_body = Anchors.at_middle(person, person.rig.part_points[link.pair.body_part], touching)
    hits = closest(on_body.values, surface_m, faces)
    return on_body, Anchors(thing, surface, faces[hits.faces], hits.weights)


def _between_surfaces(layout: Layout, link: Link) -> Iterator[Rows]:
    on_body, on_object = meeting_points(layout, link)
    gap_m = (on_body.values - on_object.values)[0]
    across = np.outer(gap_m, gap_m) / (gap_m @ gap_m + 1e-12)
    per_m = (across + _SLIDING_STIFFNESS * (np.eye(3) - across)) / _SURFACE_GAP_M
    yield Rows(gap_residuals, (on_body, on_object, log_scale_of(on_body.owner)), (per_m,), 1.0, LINEAR)


def _attitude(layout: Layout, link: Link) -> Iterator[Rows]:
    person, thing, pair = layout.posed[link.person], layout.posed[link.object], link.pair
    weight = _PINNED_ATTITUDE if link.pin else 1.0
    if pair.aligns:
        axes = (*axis_of(person, pair.aligned_axis), *axis_of(thing, pair.aligned_axis))
        yield Rows(alignment_residuals, axes, (np.radians(pair.spread_deg),), weight, LINEAR)
    if pair.astride:
        yield replace(_astride(person, thing), weights=weight)


def rows(layout: Layout) -> Iterator[Rows]:
    for link in layout.free_links():
        if not link.pin:
            yield from (_between_centres if layout.recipe.contact == "centres" else _between_surfaces)(layout, link)
        if layout.recipe.contact == "surfaces":
            yield from _attitude(layout, link)

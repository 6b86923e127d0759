"""The interaction term: the paper's pull between centres (equations 6 and 7), or ours between surfaces."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.kernels.probes import closest
from phosa.losses.layout import Layout, Link
from phosa.losses.rows import LINEAR, Anchors, Column, Points, Rows, log_scale_of
from phosa.losses.stance import stance_rows
from phosa.model.category import WHOLE_SURFACE

_CENTRE_GAP_M: Final = 0.1
_COARSE_WEIGHT: Final = 0.3
_SURFACE_GAP_M: Final = 0.02
_DEPTH_DISCOUNT, _SPOT_M, _MOST_FACES = 0.3, 0.2, 200
_TOUCHING_SHARE: Final = 0.3  # of a body part's points
# Sliding along a surface costs nothing, but a step should not count on the surface going on for ever.
_SLIDING_STIFFNESS: Final = 0.3


def gap_residuals(body_m: Points, object_m: Points, log_scale: Column, per_m: Float[np.ndarray, "3 3"]) -> Points:
    return (body_m - object_m) @ per_m / np.exp(log_scale)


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


def between_surfaces(layout: Layout, link: Link) -> Iterator[Rows]:
    on_body, on_object = meeting_points(layout, link)
    gap_m = (on_body.values - on_object.values)[0]
    across = np.outer(gap_m, gap_m) / (gap_m @ gap_m + 1e-12)
    per_m = (across + _SLIDING_STIFFNESS * (np.eye(3) - across)) / _SURFACE_GAP_M
    yield Rows(gap_residuals, (on_body, on_object, log_scale_of(on_body.owner)), (per_m,), 1.0, LINEAR)


def rows(layout: Layout) -> Iterator[Rows]:
    on_surfaces, couples = layout.recipe.contact == "surfaces", defaultdict(list)
    for link in layout.free_links():
        couples[link.person, link.object].append(link)
        if not link.pin:
            yield from (between_surfaces if on_surfaces else _between_centres)(layout, link)
    if on_surfaces:
        for (person, thing), links in couples.items():
            yield from stance_rows(layout, layout.posed[person], layout.posed[thing], links)

"""The ground term: people and standing things share one level ground, unless the photo shows that they do not."""

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np

from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import LINEAR, Anchors, Column, Penalty, Points, Rows, axis_of, unit
from phosa.model.shape import Mesh

FEET: Final = ("left_foot", "right_foot")
_SOLE_M: Final = 0.025
# A foot near the ground is drawn onto it. One on a pedal, or dangling, is beyond this penalty's reach.
_NEARLY_STANDING: Final = Penalty(power=-2.0, knee=3.0)
# Jumps, stands and waves put people above the ground, and only slopes and steps put them below it.
ABOVE: Final = Penalty(power=-2.0, knee=2.5)
BELOW: Final = Penalty(power=0.1, knee=2.0)
_FOOTING_M, _UNSEEN_FOOTING_M, _UNEVENNESS = 0.04, 0.25, 0.008  # the last for each metre from the camera
_LEVEL_RAD, _RIDDEN_LEAN_RAD = 0.05, 0.2
_TIPPED: Final = Penalty(power=0.1, knee=2.0)


class Footing(NamedTuple):
    """Where an instance would meet the ground."""

    point: Anchors
    spread_m: float


def height_residuals(foot_m: Points, base_m: Points, up: np.ndarray) -> Column:
    return np.vecdot(foot_m - base_m, up)[..., None] / _SOLE_M


def footing_residuals(point_m: Points, up: np.ndarray, camera_height_m: float, spread_m: float) -> Column:
    return (np.vecdot(point_m, up)[..., None] + camera_height_m) / spread_m


def level_residuals(origin_m: Points, along_m: Points, up: np.ndarray, spreads_rad: np.ndarray) -> Column:
    return np.vecdot(unit(along_m - origin_m), up)[..., None] / spreads_rad


def _lowest(posed: Posed, mesh: Mesh, up: np.ndarray, count: int) -> Anchors:
    return Anchors.at_middle(posed, mesh, (posed.points_m(mesh) @ up).argsort()[:count])


def footing(layout: Layout, posed: Posed) -> Footing | None:
    """None for a thing that does not stand, and for someone whom a thing bears."""
    if not posed.instance.is_person:
        stands, unseen = layout.category(posed).grounded, 0.0
    else:
        stands = not any(link.person == posed.id and link.pair.body_part in (*FEET, "seat") for link in layout.links)
    if not stands:
        return None
    point = _lowest(posed, posed.proxy, layout.up, count=1)
    if posed.instance.is_person:
        unseen = 1 - posed.confidence(posed.proxy)[point.vertices[0, 0]]
    errors_m = _FOOTING_M, unseen**2 * _UNSEEN_FOOTING_M, _UNEVENNESS * point.values[0, 2]
    return Footing(point, float(np.linalg.norm(errors_m)))


def _beside_what_they_use(layout: Layout, person: Posed, thing: Posed) -> Iterator[Rows]:
    """This holds wherever the two are: on a slope, a platform or a ramp."""
    base = _lowest(thing, thing.proxy, layout.up, count=1)
    borne = {link.pair.body_part for link in layout.links if link.person == person.id}
    for foot in (each for each in FEET if each in person.rig.parts and each not in borne):
        sole = _lowest(person, person.rig.part_points[foot], layout.up, count=4)
        above = (sole.values - base.values)[0] @ layout.up > 0
        yield Rows(height_residuals, (sole, base), (layout.up,), 1.0, _NEARLY_STANDING if above else LINEAR)


def _on_the_ground(layout: Layout, posed: Posed, camera_height_m: float) -> Iterator[Rows]:
    if (found := footing(layout, posed)) is None:
        return
    above = found.point.values[0] @ layout.up + camera_height_m > 0
    constants = layout.up, camera_height_m, found.spread_m
    yield Rows(footing_residuals, (found.point,), constants, 1.0, ABOVE if above else BELOW)
    category = layout.category(posed)
    if category.upright and layout.freedom[posed.id] > Freedom.SIZE:
        origin, _ = axis_of(posed, 0)
        across_and_along = Anchors.at_vertices(posed, origin.mesh, [1, 3])
        lean_rad = _RIDDEN_LEAN_RAD if any(pair.astride for pair in category.pairs) else _LEVEL_RAD
        spreads_rad = np.array([[lean_rad], [_LEVEL_RAD]])
        yield Rows(
            level_residuals, (origin[np.zeros(2, int)], across_and_along), (layout.up, spreads_rad), 1.0, _TIPPED
        )


def rows(layout: Layout) -> Iterator[Rows]:
    for person_id, object_id in dict.fromkeys(link[:2] for link in layout.free_links()):
        if layout.category(thing := layout.posed[object_id]).grounded:
            yield from _beside_what_they_use(layout, layout.posed[person_id], thing)
    if layout.camera_height_m is not None:
        for posed in layout.free():
            yield from _on_the_ground(layout, posed, layout.camera_height_m)

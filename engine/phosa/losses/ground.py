"""The ground term: people and standing things share one level ground, unless the photo shows that they do not."""

from collections.abc import Iterator
from itertools import product
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float

from phosa.losses.gravity import camera_height_of, up_of
from phosa.losses.layout import USUAL_UP, Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.rows import LINEAR, Anchors, Column, Penalty, Points, Rows, unit
from phosa.losses.support import support_of
from phosa.model.shape import Mesh

_FEET: Final = ("left_foot", "right_foot")
_SOLE_M: Final = 0.025
# A foot near the ground is drawn onto it. One on a pedal, or dangling, is beyond this penalty's reach.
_NEARLY_STANDING: Final = Penalty(power=-2.0, knee=3.0)
# Jumps, stands and waves put people above the ground, and only slopes and steps put them below it.
ABOVE: Final = Penalty(power=-2.0, knee=2.5)
BELOW: Final = Penalty(power=0.1, knee=2.0)
_PARKED: Final = Penalty(power=0.4, knee=2.0)  # a bench or a car that nobody uses does not jump
_PERHAPS_LIFTED: Final = Penalty(power=-0.5, knee=2.0)  # a cup in a hand may be above its table
_IN_THE_FOREGROUND: Final = 0.3  # of `Posed.prominence`; farther off, the ground may well be another
_FOOTING_M, _UNSEEN_FOOTING_M, _UNEVENNESS = 0.03, 0.25, 0.005  # the last for each metre from the camera
_LEVEL_RAD, _RIDDEN_LEAN_RAD, _CARRIED_RAD = 0.05, 0.2, 0.15
_NEARLY_FLAT: Final = Penalty(power=-2.0, knee=3.0)
_LOOSE_THING_TRUST: Final = 0.8  # a board or a ball is often in the air
_SUREST_LANDMARKS: Final = 6
# How photos are taken: tilts across the photo and into it, and heights.
CAMERA_TILT_RAD: Final = np.array([0.06, 0.21])
USUAL_HEIGHT_M, HEIGHT_SPREAD_M = 1.5, 0.6
UNUSUAL: Final = Penalty(power=0.1, knee=2.0)


class Footing(NamedTuple):
    """Where an instance would meet the ground."""

    point: Anchors
    spread_m: float
    trust: float


def height_residuals(foot_m: Points, base_m: Points, up: Points) -> Column:
    return np.vecdot(foot_m - base_m, up)[..., None] / _SOLE_M


def footing_residuals(point_m: Points, up: Points, camera_height_m: Column, spread_m: float) -> Column:
    return (np.vecdot(point_m, up)[..., None] + camera_height_m) / spread_m


def level_residuals(origin_m: Points, along_m: Points, up: Points, spreads_rad: np.ndarray) -> Column:
    return np.vecdot(unit(along_m - origin_m), up)[..., None] / spreads_rad


def tilt_residuals(up: Points) -> Float[np.ndarray, "*n 2"]:
    return (up - USUAL_UP)[..., ::2] / CAMERA_TILT_RAD


def camera_height_residuals(camera_height_m: Column) -> Column:
    return (camera_height_m - USUAL_HEIGHT_M) / HEIGHT_SPREAD_M


def _lowest(posed: Posed, mesh: Mesh, up: np.ndarray, count: int) -> Anchors:
    return Anchors.at_middle(posed, mesh, (posed.points_m(mesh) @ up).argsort()[:count])


def borne(layout: Layout, person: Posed) -> set[str]:
    """The body's parts that rest on some object."""
    return {link.pair.body_part for link in layout.links if link.person == person.id and link.pair.bears}


def footing(layout: Layout, posed: Posed) -> Footing | None:
    """None for someone whom a thing bears, and for a thing that stands on other things, as a cup does."""
    person, category = posed.instance.is_person, layout.category(posed)
    if borne(layout, posed) if person else (category.upright and not category.grounded) or support_of(layout, posed):
        return None
    # A foot that shows is a better guide than a hidden one that was guessed a little lower.
    unseen_m = (1 - posed.confidence(posed.proxy)) ** 2 * _UNSEEN_FOOTING_M
    lowest = int((posed.points_m(posed.proxy) @ layout.up + unseen_m).argmin())
    point = Anchors.at_vertices(posed, posed.proxy, [lowest])
    errors_m = _FOOTING_M, unseen_m[lowest], _UNEVENNESS * point.values[0, 2]
    trust = 1.0 if person or category.grounded else _LOOSE_THING_TRUST
    if person and (seen := posed.instance.observation.landmarks):  # an arm at the photo's edge gets a whole body too
        trust = float(np.sort(seen.confidence)[-_SUREST_LANDMARKS:].mean()) ** 4
    return Footing(point, float(np.linalg.norm(errors_m)), trust)


def _feet(layout: Layout, person: Posed) -> Iterator[Rows]:
    """They are level with the base of what the person uses, or with each other: on a slope or a stage too."""
    free = [foot for foot in _FEET if foot in person.rig.parts and foot not in borne(layout, person)]
    soles = [_lowest(person, person.rig.part_points[foot], layout.up, count=4) for foot in free]
    used = dict.fromkeys(layout.posed[link.object] for link in layout.links if link.person == person.id)
    bases = [_lowest(thing, thing.proxy, layout.up, count=1) for thing in used if layout.category(thing).grounded]
    for sole, base in product(soles, bases):
        above = (sole.values - base.values)[0] @ layout.up > 0
        yield Rows(height_residuals, (sole, base, up_of(layout)), (), 1.0, _NEARLY_STANDING if above else LINEAR)
    if len(soles) == 2 and not bases:
        yield Rows(height_residuals, (*soles, up_of(layout)), (), 1.0, _NEARLY_STANDING)


def _level(layout: Layout, thing: Posed, trust: float) -> Iterator[Rows]:
    """Upright things stand level. Others lie flat or stand on end, and a carried one keeps its length that way."""
    category, links = layout.category(thing), [link.pair for link in layout.links if link.object == thing.id]
    axes, spreads_rad = [0, 2], [_LEVEL_RAD, _LEVEL_RAD]  # those that lie across up
    if any(pair.astride for pair in category.pairs):
        spreads_rad[0] = _RIDDEN_LEAN_RAD
    elif any(pair.aligns == "grip" for pair in links):
        return
    elif not category.upright and abs(thing.instance.rotation[:, 2] @ layout.up) > np.sqrt(0.5):
        axes, spreads_rad = [0, 1], [_CARRIED_RAD, _CARRIED_RAD]
    elif not category.upright and links and not any(pair.bears for pair in links):
        axes, spreads_rad = [2], [_CARRIED_RAD]
    ends = (Anchors.at_vertices(thing, thing.rig.axes, each) for each in (np.zeros_like(axes), np.add(axes, 1)))
    penalty = UNUSUAL if category.upright else _NEARLY_FLAT
    yield Rows(level_residuals, (*ends, up_of(layout)), (np.array(spreads_rad)[:, None],), trust, penalty)


def on_the_ground(layout: Layout, posed: Posed) -> Iterator[Rows]:
    if layout.camera_height_m is None or (found := footing(layout, posed)) is None:
        return
    above = found.point.values[0] @ layout.up + layout.camera_height_m > 0
    inputs = found.point, up_of(layout), camera_height_of(layout)
    is_thing = not posed.instance.is_person
    unused = is_thing and all(link.object != posed.id for link in layout.links)
    parked = unused and layout.category(posed).grounded and posed.prominence > _IN_THE_FOREGROUND
    yield Rows(
        footing_residuals, inputs, (found.spread_m,), found.trust, _PARKED if parked else ABOVE if above else BELOW
    )
    if is_thing:
        yield from _level(layout, posed, found.trust)


def _on_furniture(layout: Layout, thing: Posed) -> Iterator[Rows]:
    if support := support_of(layout, thing):
        used = any(link.object == thing.id for link in layout.links)
        inputs = _lowest(thing, thing.proxy, layout.up, count=1), support, up_of(layout)
        yield Rows(height_residuals, inputs, (), 1.0, _PERHAPS_LIFTED if used else _PARKED)


def rows(layout: Layout) -> Iterator[Rows]:
    users = (layout.posed[link.person] for link in layout.free_links())
    for posed in dict.fromkeys((*layout.free(Freedom.POSE), *users)):
        if posed.instance.is_person:
            yield from _feet(layout, posed)
    for posed in layout.free():
        yield from on_the_ground(layout, posed)
        yield from _on_furniture(layout, posed)
    if layout.ground_moves:
        yield Rows(tilt_residuals, (up_of(layout),), (), 1.0, UNUSUAL)
        yield Rows(camera_height_residuals, (camera_height_of(layout),), (), 1.0, UNUSUAL)

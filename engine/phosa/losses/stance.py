"""What a way of use says of the user's stance. These rows belong to the interaction term."""

from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np

from phosa.losses.layout import Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.rows import LINEAR, Anchors, Column, Penalty, Points, Rows, axis_of, unit
from phosa.model.category import Category, PartPair
from phosa.model.observation import left_and_right

_PINNED_WEIGHT: Final = 3.0  # the user has said that they ride, so no guess of the network should outweigh it
_OUT_OF_RANGE_M: Final = 0.04
_PERCH_M, _PAST_THE_EDGE_M = 0.08, 0.08
_UNDER_THIGHS: Final = 0.28  # of a seat's depth, at least
_FLANK_M, _BALANCED_M = np.array([0.18, 0.26]), np.array([-0.15, 0.15])
_HALF_LEG_M, _LEG_REACH_M = 0.04, 0.35
_HIPS, _KNEES, _ANKLES = map(left_and_right, ("hip", "knee", "ankle"))
# Where the left and right thighs, then shins, point in the object's frame, and their spreads.
_SITTING: Final = np.array([(0.15, -0.1, 1), (-0.15, -0.1, 1), (0, -1, 0.1), (0, -1, 0.1)]), (0.35, 0.35, 0.55, 0.55)
_RIDING: Final = np.array([(0.3, -0.6, 0.75), (-0.3, -0.6, 0.75), (0, -1, -0.3), (0, -1, -0.3)]), (0.45,) * 4
_TRUNK: Final = np.array(_HIPS + left_and_right("shoulder"))
# A handle crosses the palm on a slant. These are shares of the wrist, and of the index and little fingers' knuckles.
_HANDS: Final = np.transpose([left_and_right(name) for name in ("wrist", "index", "pinky")])
_HEEL_OF_HAND, _PAST_THE_INDEX = np.array([[0.6, 0.0, 0.4]]), np.array([[0.0, 1.3, -0.3]])
_UNUSUAL_GRIP: Final = Penalty(power=0.3, knee=1.5)
_UNUSUAL_LEGS: Final = Penalty(power=0.5, knee=2.0)


def alignment_residuals(
    pelvis_m: Points, along_body_m: Points, origin_m: Points, along_object_m: Points, spread_rad: float
) -> Points:
    return (unit(along_body_m - pelvis_m) - unit(along_object_m - origin_m)) / spread_rad


def range_residuals(points_m: Points, origin_m: Points, along_m: Points, least_m: Column, most_m: Column) -> Column:
    """How far each point is outside its range of distances along an axis of the object."""
    distance_m = np.vecdot(points_m - origin_m, unit(along_m - origin_m))[..., None]
    return (distance_m - distance_m.clip(least_m, most_m)) / _OUT_OF_RANGE_M


def body_axis(person: Posed, pair: PartPair) -> tuple[Anchors, Anchors]:
    """Two points of the body, the way between which the pair aligns with the object's axis."""
    landmarks = person.rig.landmarks
    if pair.flanks:
        origin, leftward = axis_of(person, 0)
        return (leftward, origin) if pair.body_part.startswith("left") else (origin, leftward)
    if pair.aligns == "up":  # a rider balances over their feet
        return Anchors.at_middle(person, landmarks, np.array(_ANKLES)), Anchors.at_middle(person, landmarks, _TRUNK)
    if pair.aligns == "grip":
        hand = _HANDS[[int(pair.body_part.startswith("right"))]]
        return Anchors(person, landmarks, hand, _HEEL_OF_HAND), Anchors(person, landmarks, hand, _PAST_THE_INDEX)
    return axis_of(person, 0)


def _astride(person: Posed, thing: Posed, category: Category, weight: float) -> Rows:
    """The hips are in the middle, and a leg is on each side of any saddle. Collision alone would trap both on one."""
    joints, ranges_m = [_HIPS], [(0.0, 0.0)]
    if saddle := next((each.part for each in category.pairs if each.seats and each.part in thing.rig.parts), None):
        clear_m = thing.instance.scale * thing.rig.part_points[saddle].vertices_m[:, 0].max() + _HALF_LEG_M
        joints += ([each, each] for each in _KNEES + _ANKLES)
        ranges_m += [(clear_m, clear_m + _LEG_REACH_M), (-clear_m - _LEG_REACH_M, -clear_m)] * 2
    points = Anchors(person, person.rig.landmarks, np.array(joints), np.full((len(joints), 2), 0.5))
    plane = (each[np.zeros(len(joints), int)] for each in axis_of(thing, 0))
    return Rows(range_residuals, (points, *plane), tuple(np.transpose(ranges_m)[..., None]), weight, LINEAR)


def _over_the_seat(person: Posed, thing: Posed, part: str) -> Rows:
    """Touching its edge from outside is not sitting on it."""
    seat_m = thing.instance.scale * thing.rig.part_points[part].vertices_m[:, ::2]
    inset_m = np.minimum(_PERCH_M, np.ptp(seat_m, axis=0) / 2)
    hips = Anchors(person, person.rig.landmarks, np.array([_HIPS, _HIPS]), np.full((2, 2), 0.5))
    axes = (Anchors.at_vertices(thing, thing.rig.axes, each) for each in ([0, 0], [1, 3]))
    front_m = np.maximum(inset_m, np.ptp(seat_m, axis=0) * (0, _UNDER_THIGHS))
    ranges_m = (seat_m.min(axis=0) + inset_m)[:, None], (seat_m.max(axis=0) - front_m)[:, None]
    return Rows(range_residuals, (hips, *axes), ranges_m, 1.0, LINEAR)


def _knees_over_the_edge(person: Posed, thing: Posed, part: str) -> Rows:
    """Collision alone would leave a shin in a thin seat, which it pushes equally from all sides."""
    edge_m = thing.points_m(thing.rig.part_points[part]) - thing.instance.translation_m
    least_m = (edge_m @ thing.instance.rotation[:, 2]).max() + _PAST_THE_EDGE_M
    knees = Anchors.at_vertices(person, person.rig.landmarks, _KNEES)
    forward = (each[np.zeros(2, int)] for each in axis_of(thing, 2))
    return Rows(range_residuals, (knees, *forward), (least_m, np.inf), 1.0, _UNUSUAL_LEGS)


def _beside_the_hips(person: Posed, thing: Posed) -> Rows:
    """The board lies between the trunk and the arm, and is carried near its middle, where it balances."""
    hips = Anchors(person, person.rig.landmarks, np.array([_HIPS, _HIPS]), np.full((2, 2), 0.5))
    axes = (Anchors.at_vertices(thing, thing.rig.axes, each) for each in ([0, 0], [2, 3]))
    own_m = thing.instance.scale * thing.proxy.vertices_m
    deck_m, middle_m = np.median(own_m[:, 1]), (own_m[:, 2].min() + own_m[:, 2].max()) / 2
    ranges_m = np.array([deck_m + person.instance.scale * _FLANK_M, middle_m + _BALANCED_M])
    return Rows(range_residuals, (hips, *axes), tuple(ranges_m.T[..., None]), 1.0, LINEAR)


def _seated_legs(person: Posed, thing: Posed, astride: bool) -> Rows:
    """This bends legs that are hidden, and counts against seating someone whom the photo shows standing."""
    directions, spreads = _RIDING if astride else _SITTING
    legs = (Anchors.at_vertices(person, person.rig.landmarks, ends) for ends in (_HIPS + _KNEES, _KNEES + _ANKLES))
    origin = axis_of(thing, 0)[0][np.zeros(4, int)]
    shares = np.column_stack([1 - directions.sum(axis=1), directions])
    usual = Anchors(thing, origin.mesh, np.tile(np.arange(4), (4, 1)), shares)
    return Rows(alignment_residuals, (*legs, origin, usual), (np.array(spreads)[:, None],), 1.0, _UNUSUAL_LEGS)


def stance_rows(layout: Layout, person: Posed, thing: Posed, links: Sequence[Link]) -> Iterator[Rows]:
    """For all the links between the two. What several of them say counts once."""
    pinned, pairs = any(link.pin for link in links), [link.pair for link in links]
    weight = _PINNED_WEIGHT if pinned else 1.0
    loosest_first = sorted((pair for pair in pairs if pair.aligns), key=lambda pair: -pair.spread_deg)
    for pair in {pair.body_part if pair.aligns == "grip" else pair.aligns: pair for pair in loosest_first}.values():
        axes = (*body_axis(person, pair), *axis_of(thing, pair.aligned_axis))
        penalty = _UNUSUAL_GRIP if pair.aligns == "grip" else LINEAR
        yield Rows(alignment_residuals, axes, (np.radians(pair.spread_deg),), weight, penalty)
    astride = any(pair.astride for pair in pairs)
    if astride:
        yield _astride(person, thing, layout.category(thing), weight)
    if any(pair.flanks for pair in pairs):
        yield _beside_the_hips(person, thing)
    for seat in [pair for pair in pairs if pair.seats][:1]:
        yield _seated_legs(person, thing, astride)
        if not (astride or pinned):
            yield _over_the_seat(person, thing, seat.part)
            if layout.category(thing).grounded:
                yield _knees_over_the_edge(person, thing, seat.part)

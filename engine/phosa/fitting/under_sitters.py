"""Poses of a seat that start from its sitter. Most photos show too little of one to find it by its outline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Final

import numpy as np
from jaxtyping import Float

from phosa.fitting.links import possible_links
from phosa.fitting.people import with_hidden_legs_seated
from phosa.fitting.solver import State, solve
from phosa.losses.layout import Freedom, Layout, Link
from phosa.losses.posed import Posed
from phosa.losses.posture import is_seated
from phosa.losses.rig import rig_of
from phosa.losses.rows import unit
from phosa.model.posing import rotation_matrices
from phosa.model.recipe import Recipe
from phosa.model.scene import Instance

_TURNS: Final = rotation_matrices(np.outer(np.radians([-30, 0, 30]), (0, 1, 0)))
_PLACE_M: Final = 0.5  # the width that one person takes
_FORWARD: Final = 0.45  # where they sit, as a share of the seat's depth
_REACH_M: Final = 0.6  # from a sitter's hips to whatever shows of their seat, across the photo
_MOST_SITTERS, _KEPT_FOR_EACH, _STEPS = 2, 3, 3


def level_rotation(left: Float[np.ndarray, "3"], up: Float[np.ndarray, "3"]) -> Float[np.ndarray, "3 3"]:
    forward = unit(np.cross(left, up))
    return np.column_stack([np.cross(up, forward), up, forward])


def _apart_m(sitter: Posed, thing: Instance) -> float:
    hips_m, box = sitter.part_m("seat").mean(axis=0), thing.observation.mask.box
    outside_px = np.maximum(abs(sitter.camera.project(hips_m) - box.centre) - np.divide(box[2:], 2), 0)
    return float(np.linalg.norm(outside_px) * hips_m[2] / sitter.camera.fx)


def _beneath(usual: Instance, part: str, sitter: Posed, up: Float[np.ndarray, "3"]) -> Iterator[Instance]:
    """Upright and facing about their way, with each of its places under them in turn."""
    seat_m = usual.scale * rig_of(usual.shape).part_points[part].vertices_m
    low_m, size_m, hips_m = seat_m.min(axis=0), np.ptp(seat_m, axis=0), sitter.part_m("seat").mean(axis=0)
    places = max(round(size_m[0] / _PLACE_M), 1)
    for rotation, place in product(level_rotation(sitter.instance.rotation[:, 0], up) @ _TURNS, range(places)):
        spot_m = low_m + size_m * ((place + 0.5) / places, 1, _FORWARD)
        yield replace(usual, rotation=rotation, translation_m=hips_m - rotation @ spot_m)


def under_sitters(around: Layout, alone: Layout, usuals: Sequence[Instance]) -> Iterator[Instance]:
    """The best few beneath each who may be sitting on it. `alone` fits it to the photo; `around` has the people."""
    camera, seats = around.evidence.camera, list[tuple[Link, Instance]]()
    for usual in usuals:
        links = possible_links(around, Posed(usual, camera), rig_of(usual.shape))
        seats += [(link, usual) for link in links if link.pair.seats and not link.pair.astride]
    people = (around.posed[name] for name in dict.fromkeys(link.person for link, _ in seats))
    sitters = (each if is_seated(each.instance) else with_hidden_legs_seated(each) for each in people)
    near = sorted((each for each in sitters if each), key=lambda each: _apart_m(each, usuals[0]))[:_MOST_SITTERS]
    rigid = dict.fromkeys(alone.freedom, Freedom.PLACE)  # or it would shrink about them to suit a scrap of mask
    held = replace(alone, freedom=rigid, recipe=Recipe({**alone.recipe.weights, "interaction": 1.0}))
    for sitter in (each for each in near if _apart_m(each, usuals[0]) < _REACH_M):
        bests = []
        for link, usual in (each for each in seats if each[0].person == sitter.id):
            starts = (Posed(each, camera) for each in _beneath(usual, link.pair.part, sitter, around.up))
            bests.append((min((State(alone.with_posed([each])) for each in starts), key=lambda each: each.cost), link))
        for start, link in sorted(bests, key=lambda each: each[0].cost)[:_KEPT_FOR_EACH]:
            together = replace(held, links=(link,)).with_posed([sitter, *start.layout.free()])
            yield solve(together, _STEPS).layout.posed[link.object].instance

"""Cars, chairs and couches of every usual build, for the shape models and the keypoint network to learn from."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Final, TypeVar

import numpy as np
from numpy.random import Generator

from phosa.shapes import car, chair, couch
from phosa.shapes.design import Design

_Kind = TypeVar("_Kind", car.Car, chair.DiningChair, chair.OfficeChair, couch.Couch)
_CAR_SHARES: Final = {"saloon": 0.24, "hatchback": 0.26, "estate": 0.15, "suv": 0.17, "van": 0.11, "pickup": 0.07}
_BACKS: Final = (  # rails and spindles
    *((((0.88, 0.08),), count) for count in (1, 3, 5)),
    *((rails, 0) for rails in (chair.DiningChair.rails, ((0.8, 0.17),), ((0.68, 0.27),), ((0.52, 0.4),))),
)


def _jittered(design: _Kind, random: Generator, spread: float, **spreads: float) -> _Kind:
    """Each length and angle strays by its own share of itself, or else by `spread`, and by no more than twice that."""
    changes: dict[str, Any] = {}
    for field in fields(design):
        if field.name.endswith(("_m", "_deg")):
            usual = getattr(design, field.name)
            strayed = usual * (1 + spreads.get(field.name, spread) * random.normal(size=np.shape(usual)).clip(-2, 2))
            changes[field.name] = tuple(strayed.tolist()) if isinstance(usual, tuple) else float(strayed)
    return replace(design, **changes)


def _car(random: Generator) -> Design:
    kind = random.choice(list(_CAR_SHARES), p=list(_CAR_SHARES.values()))
    loose = {"bonnet_m": 0.08, "windscreen_m": 0.13, "rear_window_m": 0.18, "boot_m": 0.1, "clearance_m": 0.1}
    lamps = {"tail_light_m": 0.2, "headlight_m": 0.15}
    design = _jittered(car.EXEMPLARS[kind], random, 0.022, length_m=0.045, overhangs_m=0.06, **loose, **lamps)
    design = replace(design, spokes=int(random.choice([5, 5, 6, 7, 10, 14])))
    if kind == "van" and random.random() < 0.4:  # for goods
        return replace(design, side_windows=1, glazed_share=0.27, height_m=design.height_m * random.uniform(1, 1.2))
    return design


def _upholstered(design: couch.Couch, random: Generator) -> Design:
    loose = {"seat_width_m": 0.1, "back_height_m": 0.06, "arm_width_m": 0.3, "recline_deg": 0.15}
    design = _jittered(design, random, 0.06, **loose)
    return replace(design, arm_height_m=design.seat_height_m - 0.02) if random.random() < 0.12 else design


def _chair(random: Generator) -> Design:
    kind = random.choice(["dining", "garden", "office", "arm"], p=[0.42, 0.22, 0.17, 0.19])
    design = chair.EXEMPLARS[kind]
    if isinstance(design, couch.Couch):
        return _upholstered(design, random)
    assert isinstance(design, chair.DiningChair | chair.OfficeChair)
    loose = {"back_length_m": 0.17, "recline_deg": 0.35, "leg_m": 0.25, "arm_height_m": 0.03, "seat_height_m": 0.04}
    if isinstance(design, chair.OfficeChair):
        return replace(_jittered(design, random, 0.07, **loose), arms=random.random() < 0.7)
    rails, spindles = _BACKS[random.integers(len(_BACKS))]
    return replace(_jittered(design, random, 0.07, **loose), rails=rails, spindles=spindles)


def _couch(random: Generator) -> Design:
    return _upholstered(couch.Couch(seats=int(random.choice([2, 3, 4], p=[0.42, 0.52, 0.06]))), random)


VARIED: Final[dict[str, Callable[[Generator], Design]]] = {"car": _car, "chair": _chair, "couch": _couch}

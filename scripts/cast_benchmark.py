"""Makes the synthetic benchmark's own shapes. Running it again makes a new benchmark; see docs/synthetic.md."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np

from phosa.evaluation.synthetic.cast import SHAPES_PER_CATEGORY, shape_files
from phosa.library.atomic import write_atomically
from phosa.library.library import Library
from phosa.library.shape_files import encode_arrays, encode_labels
from phosa.model.shape import Shape
from phosa.shapes.baseball_bat import BaseballBat
from phosa.shapes.bench import Bench
from phosa.shapes.bicycle import Bicycle
from phosa.shapes.design import Design
from phosa.shapes.kit import Kit
from phosa.shapes.laptop import Laptop
from phosa.shapes.motorcycle import Motorcycle
from phosa.shapes.scooter import Scooter
from phosa.shapes.skateboard import Skateboard
from phosa.shapes.solid import Solid
from phosa.shapes.surfboard import Surfboard
from phosa.shapes.tennis_racket import TennisRacket

_RANDOM: Final = np.random.default_rng(2020)
_between: Final = _RANDOM.uniform


@dataclass(frozen=True)
class _SteeredBicycle(Bicycle):
    steered_deg: float = 0.0

    def pieces(self, kit: Kit) -> Iterator[Solid]:
        low_m, high_m = self._on_steerer_m(0.0), self._on_steerer_m(1.0)
        axis = (high_m - low_m) / np.linalg.norm(high_m - low_m)
        for piece in super().pieces(kit):
            _, height_m, ahead_m = piece.vertices_m.mean(axis=0)
            steers = ahead_m > self._on_steerer_m(height_m)[2] - 0.1
            yield piece.moved(-low_m).turned(axis, self.steered_deg).moved(low_m) if steers else piece


# `kind` runs from 0 to 3, through the kinds of each thing that are commonly met.
def _bat(kind: int) -> Design:
    length_m = _between(0.68, 0.78) if kind == 0 else _between(0.78, 0.87)
    return BaseballBat(
        length_m, _between(0.056, 0.07), _between(0.12, 0.3), _between(0.022, 0.028), _between(0.2, 0.28)
    )


def _bench(kind: int) -> Design:
    return Bench(
        length_m=_between(*((1.2, 1.6), (1.5, 1.9), (1.4, 2.2), (1.8, 2.5))[kind]), seat_height_m=_between(0.4, 0.48),
        seat_depth_m=_between(0.36, 0.5), seat_slats=int(_between(2, 7)), back_height_m=_between(0.74, 0.98),
        back_slats=0 if kind == 2 else int(_between(2, 6)), recline_deg=_between(4, 22),
        arm_height_m=_between(0.6, 0.68) if _between() < 0.55 else None, slat_thickness_m=_between(0.025, 0.06),
        overhang_m=_between(0.02, 0.25), solid_legs=_between() < 0.3,
    )  # fmt: skip


def _bicycle(kind: int) -> Design:
    small, racing = kind == 0, kind == 1
    radius_m = _between(0.26, 0.31) if small else _between(0.33, 0.37)
    saddle_m, head_m = radius_m + _between(0.5, 0.62) - 0.06 * small, 2 * radius_m + _between(0.17, 0.24)
    return _SteeredBicycle(
        wheel_radius_m=radius_m, tyre_width_m=_between(0.025, 0.035) if racing else _between(0.035, 0.06),
        wheelbase_m=2 * radius_m + _between(0.34, 0.45), chainstay_m=radius_m + _between(0.07, 0.11),
        bracket_height_m=_between(0.26, 0.31), saddle_height_m=saddle_m, seat_post_m=_between(0.14, 0.28),
        seat_angle_deg=_between(70, 75), head_angle_deg=_between(68, 74), head_height_m=head_m,
        head_tube_m=_between(0.11, 0.14), bar_height_m=head_m + (0.05 if racing else _between(0.06, 0.22)),
        bar_width_m=_between(0.4, 0.45) if racing else _between(0.56, 0.74), stem_m=_between(0.05, 0.11),
        drop_bar=racing, crank_angle_deg=_between(0, 360), steered_deg=_RANDOM.normal(0, 12),
    )  # fmt: skip


def _motorcycle(kind: int) -> Design:
    if kind == 0:
        return Scooter(
            wheelbase_m=_between(1.24, 1.45), wheel_radius_m=_between(0.22, 0.27), rear_tyre_m=0.13, wire_spokes=False,
            rake_deg=_between(21, 26), head_height_m=_between(0.9, 1.0), seat_height_m=(seat_m := _between(0.73, 0.81)),
            seat_place_m=_between(0.32, 0.42), pillion_height_m=seat_m + _between(0.02, 0.08), bar_height_m=1.08,
            bar_width_m=_between(0.64, 0.74), bar_setback_m=_between(0.06, 0.14), body_width_m=_between(0.36, 0.5),
        )  # fmt: skip
    sport, cruiser = kind == 1, kind == 3
    seat_m, head_m = _between(0.68, 0.76) if cruiser else _between(0.77, 0.86), _between(0.88, 1.0)
    return Motorcycle(
        wheelbase_m=_between(1.52, 1.72) if cruiser else _between(1.34, 1.52), wheel_radius_m=_between(0.29, 0.34),
        front_tyre_m=_between(0.09, 0.13), rear_tyre_m=_between(0.13, 0.2), wire_spokes=_between() < 0.4,
        rake_deg=_between(23, 28) + 5 * cruiser, head_height_m=head_m, seat_height_m=seat_m,
        seat_place_m=_between(0.42, 0.5) + 0.08 * cruiser, pillion_height_m=seat_m + _between(0.02, 0.14),
        bar_height_m=head_m + (_between(0.0, 0.06) if sport else _between(0.07, 0.2)),
        bar_width_m=_between(0.66, 0.78) + 0.1 * cruiser, bar_setback_m=_between(0.04, 0.14) + 0.1 * cruiser,
        clearance_m=_between(0.13, 0.22), tank_width_m=_between(0.28, 0.38),
        footrest_place_m=_between(0.8, 1.05) if cruiser else _between(0.44, 0.62),
        footrest_height_m=_between(0.28, 0.37), fairing=sport,
    )  # fmt: skip


def _laptop(kind: int) -> Design:
    width_m = _between(0.29, 0.4)
    lid_deg = _between(85 + 14 * kind, 99 + 14 * kind)
    return Laptop(lid_deg, width_m, width_m * _between(0.65, 0.78), _between(0.013, 0.032), _between(0.005, 0.012))


def _skateboard(kind: int) -> Design:
    length_m = _between(*((0.62, 0.76), (0.76, 0.84), (0.76, 0.84), (0.85, 1.08))[kind])
    return Skateboard(
        length_m, _between(0.18, 0.24), _between(0.09, 0.125), length_m * _between(0.48, 0.6), _between(0.09, 0.17),
        _between(0.01, 0.055), _between(0.05, 0.068), _between(0.03, 0.045),
    )  # fmt: skip


def _surfboard(kind: int) -> Design:
    length_m = _between(*((1.65, 1.85), (1.8, 2.05), (2.0, 2.4), (2.4, 2.9))[kind])
    return Surfboard(
        length_m, _between(0.46, 0.53) + 0.025 * kind, _between(0.055, 0.08), _between(0.1, 0.26),
        _between(0.0, 0.4) + 0.2 * kind, _between(0.08, 0.15), _between(0.03, 0.08), _between(0.1, 0.18), kind < 3,
    )  # fmt: skip


def _racket(kind: int) -> Design:
    length_m = _between(0.58, 0.66) if kind == 0 else _between(0.675, 0.71)
    head_m = length_m * _between(0.47, 0.53)
    return TennisRacket(length_m, head_m, head_m * _between(0.73, 0.82), _between(0.019, 0.028), _between(0.16, 0.2))


def _save(shape: Shape) -> None:
    arrays, labels = shape_files(shape.category, shape.name)
    write_atomically(arrays, encode_arrays(shape))
    write_atomically(labels, encode_labels(shape))


if __name__ == "__main__":
    _save(Library().body)
    draw: Callable[[int], Design]
    for draw in (_bat, _bench, _bicycle, _laptop, _motorcycle, _skateboard, _surfboard, _racket):
        for split in ("tuning", "report"):
            for kind in range(SHAPES_PER_CATEGORY):
                _save(draw(kind).shape(f"{split}-{kind}"))

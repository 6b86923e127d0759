"""The built-in library, as generators' settings."""

from dataclasses import replace
from typing import Final

from phosa.model.shape import Shape
from phosa.shapes import (
    backpack,
    baseball_bat,
    bench,
    bicycle,
    car,
    cell_phone,
    chair,
    couch,
    dining_table,
    drinkware,
    frisbee,
    laptop,
    motorcycle,
    skateboard,
    snow,
    sports_ball,
    suitcase,
    surfboard,
    tennis_racket,
    umbrella,
)
from phosa.shapes.design import Design
from phosa.shapes.shape_model import modelled

_MODULES: Final = (
    backpack, baseball_bat, bench, bicycle, car, cell_phone, chair, couch, dining_table, drinkware, frisbee,
    laptop, motorcycle, skateboard, snow, sports_ball, suitcase, surfboard, tennis_racket, umbrella,
)  # fmt: skip
# How common an exemplar's kind is in photos, beside the commonest of its category. These are estimates.
_PREVALENCES: Final = {
    "baseball bat": {"youth": 0.4},
    "bench": {
        "two_seater": 0.6,
        "long": 0.6,
        "park_long": 0.4,
        "backless": 0.6,
        "stone_ends": 0.4,
        "stone_plank": 0.3,
        "picnic": 0.2,
        "bleachers": 0.15,
        "block": 0.08,
    },
    "bicycle": {"road": 0.7, "city": 0.6, "bmx": 0.2, "child": 0.03},
    "car": {"estate": 0.6, "suv": 0.6, "van": 0.3, "pickup": 0.15},
    "chair": {"office": 0.4, "typist": 0.25, "arm": 0.08},
    "dining table": {"coffee": 0.2},
    "laptop": {"lid_0": 0.1},
    "motorcycle": {"cruiser": 0.7, "dirt": 0.5, "sport": 0.5},
    "skateboard": {"cruiser": 0.4, "longboard": 0.15},
    "surfboard": {"longboard": 0.5},
    "tennis racket": {"junior": 0.15},
}
DESIGNS: Final[tuple[tuple[str, Design], ...]] = tuple(
    sorted((named for module in _MODULES for named in module.EXEMPLARS.items()), key=lambda named: named[1].category)
)


def built(name: str, design: Design) -> Shape:
    return replace(modelled(design.shape(name)), prevalence=_PREVALENCES.get(design.category, {}).get(name, 1.0))

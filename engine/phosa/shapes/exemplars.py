"""The built-in library, as generators' settings."""

from typing import Final

from phosa.shapes import (
    backpack,
    baseball_bat,
    bench,
    bicycle,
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

_MODULES: Final = (
    backpack, baseball_bat, bench, bicycle, cell_phone, chair, couch, dining_table, drinkware, frisbee,
    laptop, motorcycle, skateboard, snow, sports_ball, suitcase, surfboard, tennis_racket, umbrella,
)  # fmt: skip
DESIGNS: Final[tuple[tuple[str, Design], ...]] = tuple(
    sorted((named for module in _MODULES for named in module.EXEMPLARS.items()), key=lambda named: named[1].category)
)

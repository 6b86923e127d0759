"""The built-in library, as generators' settings."""

from typing import Final

from phosa.shapes import baseball_bat, bench, bicycle, laptop, motorcycle, skateboard, surfboard, tennis_racket
from phosa.shapes.design import Design

DESIGNS: Final[tuple[tuple[str, Design], ...]] = tuple(
    named
    for module in (baseball_bat, bench, bicycle, laptop, motorcycle, skateboard, surfboard, tennis_racket)
    for named in module.EXEMPLARS.items()
)

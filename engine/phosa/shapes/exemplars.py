"""The built-in library, as generators' settings."""

from collections.abc import Iterator

from phosa.model.shape import Shape
from phosa.shapes import baseball_bat, bench, bicycle, laptop, motorcycle, skateboard, surfboard, tennis_racket


def built_in_exemplars() -> Iterator[Shape]:
    for module in (baseball_bat, bench, bicycle, laptop, motorcycle, skateboard, surfboard, tennis_racket):
        yield from (design.shape(name) for name, design in module.EXEMPLARS.items())

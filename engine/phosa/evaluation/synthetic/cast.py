"""The people and things of the synthetic scenes. Their shapes are files of their own, which the library never sees."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Final, Literal, TypeAlias

import numpy as np
from numpy.random import Generator

from phosa.library.resources import resources_folder
from phosa.library.shape_files import decode_shape
from phosa.model.observation import PERSON
from phosa.model.scene import Instance
from phosa.model.shape import Mesh, Shape
from phosa.shapes.observing import unobserved

Split: TypeAlias = Literal["tuning", "report"]

SHAPES_PER_CATEGORY: Final = 4  # in each split
_BODY_STATURE_M: Final = 1.7
_CHILD_BUILD: Final = np.array([0.6, 0.8, -1.2, -1.2, 1.0, 0, 0, 0, 0, 0])  # a larger head, and slighter limbs


def shape_files(category: str, name: str) -> tuple[Path, Path]:
    stem = resources_folder() / "benchmark" / category.replace(" ", "_") / name
    return stem.with_suffix(".npz"), stem.with_suffix(".json")


@cache
def _shape(category: str, name: str) -> Shape:
    return decode_shape(category, name, *(file.read_bytes() for file in shape_files(category, name)))


def draw_person(random: Generator, instance_id: str, child: bool) -> Instance:
    body = _shape(PERSON, "body")
    stature_m = random.uniform(1.15, 1.5) if child else np.clip(random.normal(1.71, 0.095), 1.5, 2.0)
    build = random.normal(0, 0.6 if child else 0.9, len(_CHILD_BUILD)).clip(-2, 2) + child * _CHILD_BUILD
    return replace(unobserved(instance_id, body), scale=float(stature_m / _BODY_STATURE_M), coefficients=build)


def draw_thing(random: Generator, category: str, split: Split, kind: int) -> Instance:
    """Standing on the origin, a little larger or smaller each way than it was made."""
    shape, stretch = _shape(category, f"{split}-{kind}"), np.exp(random.normal(0, 0.02) + random.normal(0, 0.02, 3))
    display, proxy = (Mesh.rigid(mesh.vertices_m * stretch, mesh.faces) for mesh in (shape.display, shape.proxy))
    thing = unobserved(f"{category.replace(' ', '-')}-1", replace(shape, display=display, proxy=proxy))
    return replace(thing, translation_m=np.array([0, -display.vertices_m[:, 1].min(), 0]))

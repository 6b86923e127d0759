"""The figures, and the cases that each is the mean of. docs/evaluation.md defines them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean
from typing import Final


class Figure(StrEnum):
    FOUND = "found"
    PHANTOM = "phantom"
    IOU = "iou"
    PCK = "pck"
    CONTACT = "contact"
    PLACED = "placed"
    APART = "apart"
    FACING = "facing"
    SIZE = "size"
    STATURE = "stature"
    JOINTS = "joints"
    LIMBS = "limbs"


BODY_FIGURES: Final = (Figure.STATURE, Figure.JOINTS, Figure.LIMBS)
POOR: Final = 0.6  # of one photo's or one instance's figure


@dataclass(frozen=True)
class Case:
    """One label, instance, joint or pair."""

    figure: Figure
    category: str
    subject: str  # the label's id, or for `phantom` the instance's
    value: float  # 1 or 0 for yes or no; for `iou`, anything between
    measured: Mapping[str, float] = field(default_factory=dict)  # what decided it; empty if the instance is missing
    instance: str | None = None  # the id of the one that it judges; of a pair, the object
    confidence: float | None = None  # that instance's own


@dataclass(frozen=True)
class Mean:
    value: float
    count: int


def means(cases: Iterable[Case]) -> dict[Figure, Mean]:
    """Of each figure that has a case."""
    values: dict[Figure, list[float]] = {figure: [] for figure in Figure}
    for case in cases:
        values[case.figure].append(case.value)
    return {figure: Mean(fmean(each), len(each)) for figure, each in values.items() if each}

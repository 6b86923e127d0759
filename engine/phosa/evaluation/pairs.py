"""The figures about a photo's main pair: `contact`, `apart`, `placed` and `facing`."""

from collections.abc import Iterator
from typing import Final

import numpy as np
from trimesh.transformations import angle_between_vectors

from phosa.evaluation.exported import ExportedInstance
from phosa.evaluation.figures import Case, Figure
from phosa.evaluation.gap import least_signed_distance_m, surface_samples_m
from phosa.evaluation.labels import Pair

_DEEPEST_CONTACT_M: Final = -0.05
_WIDEST_CONTACT_M: Final = 0.03
_HELD: Final = ("baseball bat", "tennis racket")
_WRIST_REACH_M: Final = 0.15
_OFF_MIDDLE_M: Final = 0.12
_FACING_DEG: Final = 45


def pair_cases(pair: Pair, person: ExportedInstance | None, thing: ExportedInstance | None) -> Iterator[Case]:
    measured = _measure(person, thing) if person and thing and (pair.touching is not None or pair.riding) else {}

    def case(figure: Figure, quantity: str, least: float, most: float) -> Case:
        if not measured:
            return Case(figure, pair.object.category, pair.object.id, 0.0)
        passed = least <= measured[quantity] <= most
        return Case(figure, pair.object.category, pair.object.id, float(passed), {quantity: measured[quantity]})

    if pair.touching:
        yield case(Figure.CONTACT, "gap_m", _DEEPEST_CONTACT_M, _WIDEST_CONTACT_M)
        if pair.object.category in _HELD:
            yield case(Figure.PLACED, "to_wrist_m", 0, _WRIST_REACH_M)
    if pair.touching is False:
        yield case(Figure.APART, "gap_m", _WIDEST_CONTACT_M, np.inf)
    if pair.riding:
        yield case(Figure.PLACED, "off_middle_m", 0, _OFF_MIDDLE_M)
        yield case(Figure.FACING, "turn_deg", 0, _FACING_DEG)


def _measure(person: ExportedInstance, thing: ExportedInstance) -> dict[str, float]:
    samples_m, things_left = surface_samples_m(thing.vertices_m, thing.faces), thing.rotation[:, 0]
    wrists_m, hips_m, shoulders_m = (
        np.array([person.keypoints_m[f"{side}_{joint}"] for side in ("left", "right")])
        for joint in ("wrist", "hip", "shoulder")
    )
    persons_left = hips_m[0] - hips_m[1] + shoulders_m[0] - shoulders_m[1]
    return {
        "gap_m": least_signed_distance_m(person.vertices_m, person.faces, samples_m),
        "to_wrist_m": float(np.linalg.norm(samples_m - wrists_m[:, None], axis=2).min()),
        "off_middle_m": float(abs(hips_m.mean(axis=0) @ things_left - thing.bounds_m[:, 0].mean())),
        "turn_deg": float(np.degrees(angle_between_vectors(persons_left, things_left))),
    }

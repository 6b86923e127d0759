"""How well the instances' confidence puts the failures first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from phosa.evaluation.figures import BODY_FIGURES, POOR, Case, Figure


@dataclass(frozen=True)
class Ranking:
    auroc: float  # the chance that a failure is less confident than a success: 0.5 by luck
    failures: int
    count: int


def ranking(photos: Iterable[Sequence[Case]]) -> Ranking | None:
    """Over the instances that have a confidence and a verdict. None without both failures and successes."""
    judged = [each for cases in photos for each in _verdicts(cases)]
    failures, successes = ([confidence for confidence, failed in judged if failed == each] for each in (True, False))
    if not (failures and successes):
        return None
    auroc = (1 + np.sign(np.subtract.outer(successes, failures)).mean()) / 2
    return Ranking(float(auroc), len(failures), len(judged))


def _verdicts(cases: Sequence[Case]) -> list[tuple[float, bool]]:
    """Each instance's confidence, and whether any of its figures is poor."""
    values: dict[tuple[str, float], dict[Figure, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        # Being found, or being no phantom, says nothing of whether the fit is right.
        silent = case.figure in (Figure.FOUND, *BODY_FIGURES) or (case.figure is Figure.PHANTOM and not case.value)
        if case.instance and case.confidence is not None and not silent:
            value = 0.0 if case.figure is Figure.PHANTOM else case.value
            values[case.instance, case.confidence][case.figure].append(value)
    return [(confidence, min(map(fmean, each.values())) < POOR) for (_, confidence), each in values.items()]

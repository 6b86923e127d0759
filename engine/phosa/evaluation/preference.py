"""The paper's Table 1: how often people preferred one run's result, an equal one counting half."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Final, NamedTuple

from phosa.formats.choices import Choice, Key, Outcome, Trial

_SCORES: Final = {Outcome.BETTER: 1.0, Outcome.EQUAL: 0.5, Outcome.WORSE: 0.0}
_Z: Final = NormalDist().inv_cdf(0.975)


class Preference(NamedTuple):
    """Shares from 0 to 1, with a 95% interval."""

    share: float
    low: float
    high: float
    photos: int


class Row(NamedTuple):
    by_category: dict[str, Preference]
    average: Preference | None  # of the categories, each weighing the same, as in the paper
    overall: Preference | None  # of the photos


def preferences(trials: Sequence[Trial], choices: Mapping[Key, Choice]) -> Row:
    """Of one comparison. A photo counts for each of its categories."""
    judged = [(each.categories, _SCORES[choices[each.key].outcome]) for each in trials if each.key in choices]
    scores = defaultdict(list)
    for categories, score in judged:
        for name in categories:
            scores[name].append(score)
    weighted = [(score, sum(1 / len(scores[name]) for name in names)) for names, score in judged if names]
    return Row(
        {name: _wilson([(score, 1.0) for score in scores[name]]) for name in scores},
        _wilson(weighted) if weighted else None,
        _wilson([(score, 1.0) for _, score in judged]) if judged else None,
    )


def _wilson(weighted: Sequence[tuple[float, float]]) -> Preference:
    """Wilson's interval, at Kish's effective number of photos. Ties vary less than it assumes, so it errs wide."""
    total = sum(weight for _, weight in weighted)
    share = min(sum(score * weight for score, weight in weighted) / total, 1.0)
    pull = _Z**2 * sum(weight**2 for _, weight in weighted) / total**2
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + sign * reach) / (1 + pull) for sign in (-1, 1))
    return Preference(share, max(low, 0.0), min(high, 1.0), len(weighted))

"""Recipes: settings of the one solver, over the one table of terms."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, Self

from phosa.model.settings import RecipeName, Settings
from phosa.model.terms import TERM_NAMES


@dataclass(frozen=True)
class Recipe:
    weights: Mapping[str, float]  # by term; a term that is absent is off
    arranges: bool = True
    # The paper draws centres together wherever boxes overlap. Ours joins surfaces that the photo shows together.
    contact: Literal["centres", "surfaces"] = "surfaces"
    trials: int = 1  # how many of an object's poses and ways of use are tried against its users
    limbs_move: bool = False  # of the people who use something, or whose feet show the ground
    snugness: float = 1.0  # multiplies the silhouette term of objects
    # For the terms that a user wrote: what stands in for the `rows(layout)` of a module in `phosa.losses`.
    own: Mapping[str, Callable[[Any], Iterable[Any]]] = field(default_factory=dict)

    def without(self, terms: Collection[str]) -> Self:
        return replace(self, weights={name: weight for name, weight in self.weights.items() if name not in terms})

    def weighing(self, term: str, factor: float) -> Self:
        if not factor or term not in self.weights:
            return self.without([term])
        return replace(self, weights={**self.weights, term: factor * self.weights[term]})

    @staticmethod
    def chosen_by(settings: Settings) -> "Recipe":
        recipe, factors = RECIPES[settings.recipe].without(settings.without), dict(settings.weights)
        return replace(recipe, weights={name: each * factors.get(name, 1.0) for name, each in recipe.weights.items()})


# Both tuned on the synthetic benchmark's tuning scenes.
_DEFAULT_WEIGHTS: Final = dict.fromkeys(TERM_NAMES, 1.0) | {
    "interaction": 1.5,
    "depth": 1.3,
    "collision": 1.4,
    "flexing": 1.3,
}
_PAPER_WEIGHTS: Final = {
    "silhouette": 1.0,
    "interaction": 1.0,
    "scale": 4.0,
    "depth": 0.3,
    "collision": 0.03,
    "pins": 1.0,
}
RECIPES: Final[Mapping[RecipeName, Recipe]] = {
    "default": Recipe(_DEFAULT_WEIGHTS, trials=8, limbs_move=True, snugness=1.7),
    "paper": Recipe(_PAPER_WEIGHTS, contact="centres"),
    "independent": Recipe({}, arranges=False),
}

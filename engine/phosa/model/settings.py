"""What a user chooses about one reconstruction."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from operator import index
from pathlib import Path
from typing import Any, Final, Literal, NamedTuple, TypeAlias, get_args

from phosa.model.category import Category
from phosa.model.errors import PhosaError, require_among, require_within, shown
from phosa.model.paths import optional_path
from phosa.model.terms import TERM_NAMES

RecipeName: TypeAlias = Literal["default", "paper", "independent"]
DeviceName: TypeAlias = Literal["auto", "cpu", "cuda"]
SegmenterName: TypeAlias = Literal["builtin", "detectron2"]
RendererName: TypeAlias = Literal["builtin", "pytorch3d"]
WEIGHT_RANGE: Final = (0.01, 100.0)


def check_weight(term: str, factor: float) -> None:
    require_within(f"The weight of {term}", factor, *WEIGHT_RANGE)


class Size(NamedTuple):
    """What to expect of a category, in place of the library's values of the same names."""

    category: str
    length_m: float
    spread: float

    def applied_to(self, category: Category) -> Category:
        return replace(category.resized(self.length_m), spread=self.spread)


def _names(given: Any) -> tuple[str, ...]:
    """One, or several."""
    return (given,) if isinstance(given, str) else tuple(sorted(set(given)))


def _point(given: Any) -> tuple[float, float]:
    x, y = given
    return float(x), float(y)


def _factors(given: Any) -> tuple[tuple[str, float], ...]:
    return tuple(sorted((name, float(factor)) for name, factor in dict(given).items()))


def _sizes(given: Any) -> tuple[Size, ...]:
    by_name = {name: Size(name, float(length_m), float(spread)) for name, length_m, spread in given}
    return tuple(sorted(by_name.values()))


# What a field must be, and what makes the one form of it that is compared and saved.
_FORMS: Final[Mapping[str, tuple[str, Callable[[Any], Any]]]] = {
    "without": ("the names of terms", _names),
    "seed": ("a whole number", index),
    "focal_px": ("a number of pixels", lambda given: given if given is None else float(given)),
    "principal_px": ("two numbers of pixels", lambda given: given if given is None else _point(given)),
    "weights": ("terms with their factors, such as {'collision': 2}", _factors),
    "sizes": ("what phosa.read_sizes gives", _sizes),
    "detectron2_config": ("a path", optional_path),
    "detectron2_weights": ("a path", optional_path),
}


def formed(field: str, given: Any) -> Any:
    wanted, form = _FORMS[field]
    try:
        return form(given)
    except (TypeError, ValueError):
        raise PhosaError(f"{field} must be {wanted}, not {shown(given)}.") from None


@dataclass(frozen=True)
class Settings:
    recipe: RecipeName = "default"
    without: tuple[str, ...] = ()  # terms left out of the arrangement
    seed: int = 0
    device: DeviceName = "auto"
    focal_px: float | None = None
    principal_px: tuple[float, float] | None = None
    weights: tuple[tuple[str, float], ...] = ()  # terms, and what to multiply their weights in the arrangement by
    sizes: tuple[Size, ...] = ()
    segmenter: SegmenterName = "builtin"
    renderer: RendererName = "builtin"  # of the silhouette and depth terms
    body: str | None = None  # a licensed body model's name, never its path; None for the built-in body
    # Files of this machine, so no project saves them.
    detectron2_config: Path | None = None
    detectron2_weights: Path | None = None

    def __post_init__(self) -> None:
        for field in _FORMS:
            object.__setattr__(self, field, formed(field, getattr(self, field)))
        self._check()
        object.__setattr__(self, "weights", tuple(each for each in self.weights if each[1] != 1))

    def _check(self) -> None:
        require_among("recipe", self.recipe, get_args(RecipeName))
        require_among("device", self.device, get_args(DeviceName))
        require_among("segmenter", self.segmenter, get_args(SegmenterName))
        require_among("renderer", self.renderer, get_args(RendererName))
        for name in *self.without, *dict(self.weights):
            require_among("term", name, TERM_NAMES)
        for name, factor in self.weights:
            check_weight(name, factor)
        if not isinstance(self.body, str | None):
            raise PhosaError(f"body must be a name that phosa.add_body gave, not {shown(self.body)}.")
        if (self.detectron2_config or self.detectron2_weights) and self.segmenter != "detectron2":
            raise PhosaError("A config and weights are for Detectron2. Choose it as the segmenter too.")
        if self.seed < 0:
            raise PhosaError(f"The seed must be 0 or more, not {self.seed}.")
        if self.focal_px is not None and not 0 < self.focal_px < math.inf:
            raise PhosaError(f"The focal length must be a positive number of pixels, not {self.focal_px}.")
        if not all(map(math.isfinite, self.principal_px or ())):
            raise PhosaError(f"The principal point must be two numbers of pixels, not {self.principal_px}.")
        for category, length_m, spread in self.sizes:
            if not (0 < length_m < math.inf and 0 < spread < math.inf):
                raise PhosaError(f"The length and spread of {category} must be positive, not {length_m} and {spread}.")

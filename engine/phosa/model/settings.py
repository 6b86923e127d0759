"""What a user chooses about one reconstruction."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Literal, NamedTuple, TypeAlias, get_args

from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.terms import TERM_NAMES

RecipeName: TypeAlias = Literal["default", "paper", "independent"]
DeviceName: TypeAlias = Literal["auto", "cpu", "cuda"]
SegmenterName: TypeAlias = Literal["builtin", "detectron2"]
RendererName: TypeAlias = Literal["builtin", "pytorch3d"]
WEIGHT_RANGE: Final = (0.01, 100.0)


def check_weight(term: str, factor: float) -> None:
    least, most = WEIGHT_RANGE
    if not least <= factor <= most:
        raise PhosaError(f"The weight of {term} must be from {least:g} to {most:g}, not {factor}.")


class Size(NamedTuple):
    """What to expect of a category, in place of the library's values of the same names."""

    category: str
    length_m: float
    spread: float

    def applied_to(self, category: Category) -> Category:
        return replace(category.resized(self.length_m), spread=self.spread)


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
        for what, chosen, known in (
            ("recipe", (self.recipe,), get_args(RecipeName)),
            ("device", (self.device,), get_args(DeviceName)),
            ("segmenter", (self.segmenter,), get_args(SegmenterName)),
            ("renderer", (self.renderer,), get_args(RendererName)),
            ("term", (*self.without, *dict(self.weights)), TERM_NAMES),
        ):
            for name in chosen:
                if name not in known:
                    raise PhosaError(f"There is no {what} {name!r}. Choose from {', '.join(known)}.")
        for name, factor in self.weights:
            check_weight(name, factor)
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
        object.__setattr__(self, "sizes", tuple(sorted({each[0]: Size(*each) for each in self.sizes}.values())))
        object.__setattr__(self, "without", tuple(sorted(set(self.without))))
        object.__setattr__(self, "weights", tuple(sorted(each for each in dict(self.weights).items() if each[1] != 1)))

"""What a user chooses about one reconstruction."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from phosa.model.errors import PhosaError
from phosa.model.terms import TERM_NAMES

RecipeName: TypeAlias = Literal["default", "paper", "independent"]
DeviceName: TypeAlias = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Settings:
    recipe: RecipeName = "default"
    without: tuple[str, ...] = ()  # terms left out of the arrangement
    seed: int = 0
    device: DeviceName = "auto"
    focal_px: float | None = None
    principal_px: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        for what, chosen, known in (
            ("recipe", (self.recipe,), get_args(RecipeName)),
            ("device", (self.device,), get_args(DeviceName)),
            ("term", self.without, TERM_NAMES),
        ):
            for name in chosen:
                if name not in known:
                    raise PhosaError(f"There is no {what} {name!r}. Choose from {', '.join(known)}.")
        if self.seed < 0:
            raise PhosaError(f"The seed must be 0 or more, not {self.seed}.")
        if self.focal_px is not None and not 0 < self.focal_px < math.inf:
            raise PhosaError(f"The focal length must be a positive number of pixels, not {self.focal_px}.")
        if not all(map(math.isfinite, self.principal_px or ())):
            raise PhosaError(f"The principal point must be two numbers of pixels, not {self.principal_px}.")
        object.__setattr__(self, "without", tuple(sorted(set(self.without))))

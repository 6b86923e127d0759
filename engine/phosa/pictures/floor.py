"""The ground under the subjects: a grid in metres, and their soft shadows."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from phosa.kernels.raster import rasterise
from phosa.pictures.surfaces import Surface

_SHADOW_CELLS: Final = 128
# Each shadow's darkness, the height over which it fades, and its blur: a tight one where things touch, and a wide one.
_SHADOWS: Final = ((0.5, 0.08, 0.025), (0.34, 1.6, 0.09))
_LINE_DARKNESS: Final = 0.17


def round_length_m(at_most_m: float) -> float:
    """The longest of 1, 2 and 5 times a power of ten that fits."""
    power = 10.0 ** np.floor(np.log10(at_most_m))
    return float(max(step * power for step in (1, 2, 5) if step * power <= at_most_m * (1 + 1e-9)))


class Floor(NamedTuple):
    """A disc about the origin of a level frame, at y = 0."""

    radius_m: float
    step_m: float  # between the grid's lines
    shadows: Float[np.ndarray, "z x"]

    @classmethod
    def under(cls, surface: Surface, radius_m: float, step_m: float) -> "Floor":
        cells_per_m = _SHADOW_CELLS / (2 * radius_m)
        plan_px = (surface.vertices_m[:, ::2] + radius_m) * cells_per_m
        from_below = rasterise(
            plan_px, surface.vertices_m[:, 1], surface.faces, _SHADOW_CELLS, _SHADOW_CELLS, perspective=False
        )
        heights_m = np.maximum(from_below.depths_m, 0)
        layers = [
            darkness * ndimage.gaussian_filter(np.exp(-heights_m / fade_m), blur_m * cells_per_m, mode="constant")
            for darkness, fade_m, blur_m in _SHADOWS
        ]
        return cls(radius_m, step_m, np.sum(layers, axis=0))

    def darkness(self, x_m: Float[np.ndarray, "columns"], z_m: Float[np.ndarray, "rows"]) -> Float[np.ndarray, "z x"]:
        """From 0 to 1, at each point of an evenly spaced lattice."""
        lines = np.maximum.outer(self._lines(z_m), self._lines(x_m))
        fading = np.clip(2.5 * (1 - np.add.outer(z_m**2, x_m**2) / self.radius_m**2), 0, 1)
        shadows = self._resampling(z_m) @ self.shadows @ self._resampling(x_m).T
        return fading * (0.045 + _LINE_DARKNESS * lines + shadows)

    def _lines(self, positions_m: np.ndarray) -> np.ndarray:
        """How much of each pixel a line of one pixel's width covers."""
        to_line_m = abs(positions_m - self.step_m * np.round(positions_m / self.step_m))
        return np.maximum(1 - to_line_m / abs(positions_m[1] - positions_m[0]), 0)

    def _resampling(self, positions_m: np.ndarray) -> np.ndarray:
        """The matrix that blends the shadows' cells linearly at each position."""
        cells = (positions_m / self.radius_m + 1) * _SHADOW_CELLS / 2 - 0.5
        return np.maximum(1 - abs(np.subtract.outer(cells, np.arange(_SHADOW_CELLS))), 0).astype(np.float32)

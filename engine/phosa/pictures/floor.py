"""The ground under the subjects: a grid in metres, and their soft shadows."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from PIL import Image
from scipy import ndimage

from phosa.formats.geometry.surface import Surface
from phosa.kernels.raster import rasterise

_SHADOW_CELLS: Final = 128
_SHADOW_TEXELS: Final = 768  # so fine that the nearest one will do for any pixel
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
        smooth = Image.fromarray(np.sum(layers, axis=0, dtype=np.float32)).resize((_SHADOW_TEXELS, _SHADOW_TEXELS))
        return cls(radius_m, step_m, np.asarray(smooth))

    def darkness(self, x_m: Float[np.ndarray, "h w"], z_m: Float[np.ndarray, "h w"]) -> Image.Image:
        """A mask for the ink, from the point of the floor that each pixel shows."""
        lines = np.maximum(self._lines(x_m), self._lines(z_m))
        fading = np.clip(2.5 - (x_m * x_m + z_m * z_m) * (2.5 / self.radius_m**2), 0, 1)
        shadows = self.shadows.take(self._texels(z_m) * _SHADOW_TEXELS + self._texels(x_m))
        return Image.fromarray((255 * fading * (0.045 + _LINE_DARKNESS * lines + shadows)).astype(np.uint8))

    def _lines(self, positions_m: Float[np.ndarray, "h w"]) -> Float[np.ndarray, "h w"]:
        """How much of each pixel a line of one pixel's width covers."""
        steps = positions_m / self.step_m
        down, across = np.gradient(steps)
        return np.maximum(1 - abs(steps - np.rint(steps)) / np.sqrt(down * down + across * across), 0)

    def _texels(self, positions_m: Float[np.ndarray, "h w"]) -> Int[np.ndarray, "h w"]:
        texels = (positions_m + self.radius_m) * (_SHADOW_TEXELS / (2 * self.radius_m))
        return texels.clip(0, _SHADOW_TEXELS - 1).astype(np.int32)

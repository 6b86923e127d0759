"""A photo at every halving of its size, so that it draws quickly and without aliasing at any zoom."""

from typing import Final

import numpy as np
from jaxtyping import UInt8
from PIL import Image
from PySide6.QtGui import QImage

from phosa.model.photo import Photo

Pixels = UInt8[np.ndarray, "height width 3"]

_SMALLEST_SIDE_PX: Final = 256
_STRIP_PIXELS: Final = 100_000  # Pillow keeps the GIL while it copies or frees, so a whole photo would stall the window


class Pyramid:
    def __init__(self, photo: Photo) -> None:
        self._levels = [np.ascontiguousarray(photo.pixels)]
        while max(self._levels[-1].shape[:2]) >= 2 * _SMALLEST_SIDE_PX:
            self._levels.append(_halved(self._levels[-1]))

    @property
    def small(self) -> Pixels:
        """With a longer side under four times the smallest."""
        return self._levels[-2:][0]

    def at_least(self, width_px: float) -> QImage:
        """The smallest level that is this wide, or else the photo itself. It shares the pyramid's memory."""
        pixels = next((level for level in reversed(self._levels) if level.shape[1] >= width_px), self._levels[0])
        height, width, _ = pixels.shape
        return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)


def _halved(pixels: Pixels) -> Pixels:
    height, width = (max(side // 2, 1) for side in pixels.shape[:2])
    half, rows = np.empty((height, width, 3), np.uint8), 1 + _STRIP_PIXELS // width
    for top in range(0, height, rows):
        bottom = min(top + rows, height)
        strip = Image.fromarray(pixels[top * len(pixels) // height : bottom * len(pixels) // height])
        half[top:bottom] = strip.resize((width, bottom - top), Image.Resampling.BOX)
    return half

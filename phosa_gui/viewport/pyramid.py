"""A photo at every halving of its size, so that it draws quickly and without aliasing at any zoom."""

from typing import Final

import numpy as np
from jaxtyping import UInt8
from PIL import Image
from PySide6.QtGui import QImage

from phosa.model.photo import Photo

Pixels = UInt8[np.ndarray, "height width 3"]

_SMALLEST_SIDE_PX: Final = 256
_STRIP_ROWS: Final = 256  # Pillow keeps the GIL while it copies an array, so a whole photo would stall the window


class Pyramid:
    def __init__(self, photo: Photo) -> None:
        self._levels = [np.ascontiguousarray(photo.pixels)]
        image = Image.new("RGB", (photo.width, photo.height), None)
        for top in range(0, photo.height, _STRIP_ROWS):
            image.paste(Image.fromarray(photo.pixels[top : top + _STRIP_ROWS]), (0, top))
        while max(image.size) >= 2 * _SMALLEST_SIDE_PX:
            image = image.resize((max(image.width // 2, 1), max(image.height // 2, 1)), Image.Resampling.BOX)
            self._levels.append(np.asarray(image))

    @property
    def small(self) -> Pixels:
        """With a longer side under four times the smallest."""
        return self._levels[-2:][0]

    def at_least(self, width_px: float) -> QImage:
        """The smallest level that is this wide, or else the photo itself. It shares the pyramid's memory."""
        pixels = next((level for level in reversed(self._levels) if level.shape[1] >= width_px), self._levels[0])
        height, width, _ = pixels.shape
        return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)

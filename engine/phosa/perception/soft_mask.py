"""A segmenter's answer before it is cut to a mask."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from phosa.model.mask import Box
from phosa.model.value import Value


@dataclass(frozen=True, eq=False)
class SoftMask(Value):
    """A grid of logits stretched over a box: positive on the instance."""

    box: Box
    logits: Float[np.ndarray, "rows columns"]

    def at(self, points_px: Float[np.ndarray, "*n 2"]) -> Float[np.ndarray, "*n"]:
        rows, columns = self.logits.shape
        row = (points_px[..., 1] - self.box.y) * (rows / self.box.height) - 0.5
        column = (points_px[..., 0] - self.box.x) * (columns / self.box.width) - 0.5
        return ndimage.map_coordinates(self.logits, [row, column], order=1, mode="nearest")

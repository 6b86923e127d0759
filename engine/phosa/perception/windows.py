"""The part of a photo that a network needs to see."""

from collections.abc import Sequence

import numpy as np

from phosa.model.mask import Box
from phosa.model.photo import Photo


def window_around(boxes: Sequence[Box], margin_share: float, photo: Photo) -> Box:
    """The whole pixels of the photo that hold every box, each grown by that share of its longer side."""
    grown = np.array([box.grown(margin_share * box.longer_side) for box in boxes])
    corners = np.concatenate([np.floor(grown[:, :2]), np.ceil(grown[:, :2] + grown[:, 2:])]).astype(int)
    return Box.around(corners).intersection(Box(0, 0, photo.width, photo.height))

"""The square views of one person that the landmark network is shown."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from jaxtyping import Bool, Float, UInt8
from PIL import Image, ImageFilter

from phosa.model.mask import Box, Mask
from phosa.model.photo import Photo

_PERSON_CELLS: Final = 224  # about the size of a person in a crop, so that cutting one needs no further smoothing
_BACKGROUND_BRIGHTNESS = 0.4
_HALO_CELLS = 3


@dataclass(frozen=True)
class Crop:
    centre_px: Float[np.ndarray, "2"]
    side_px: float
    turn_rad: float = 0.0  # clockwise, from the photo's up to the crop's
    mirrored: bool = False

    @property
    def photo_from_crop(self) -> Float[np.ndarray, "2 2"]:
        """Turns directions; a reflection if mirrored."""
        cos, sin = np.cos(self.turn_rad), np.sin(self.turn_rad)
        return np.array([[cos, -sin], [sin, cos]]) * (-1 if self.mirrored else 1, 1)

    def to_photo(self, points: Float[np.ndarray, "*n 2"]) -> Float[np.ndarray, "*n 2"]:
        """From the crop's own coordinates, which run from 0 to 1."""
        return self.centre_px + self.side_px * (points - 0.5) @ self.photo_from_crop.T

    def from_photo(self, points_px: Float[np.ndarray, "*n 2"]) -> Float[np.ndarray, "*n 2"]:
        return (points_px - self.centre_px) @ self.photo_from_crop / self.side_px + 0.5


class Portrait:
    """A person's surroundings at a fixed resolution, dimmed so that the network knows who is meant."""

    def __init__(self, photo: Photo, mask: Mask) -> None:
        near = mask.box.grown(0.6 * mask.box.longer_side).intersection(Box(0, 0, photo.width, photo.height))
        left, top, right, bottom = map(round, (near.x, near.y, near.x + near.width, near.y + near.height))
        self._box = Box(left, top, right - left, bottom - top)
        scale = _PERSON_CELLS / mask.box.longer_side
        size = max(round(self._box.width * scale), 1), max(round(self._box.height * scale), 1)
        image = Image.fromarray(photo.pixels[top:bottom, left:right]).resize(size, Image.Resampling.BICUBIC, None, 3)
        inside: Bool[np.ndarray, "rows columns"] = mask.contains(self._box.cell_centres(*size))
        blurred = Image.fromarray(inside).convert("L").filter(ImageFilter.GaussianBlur(_HALO_CELLS))
        lit = blurred.point(lambda level: min(2 * level, 255))
        self._image = Image.composite(image, image.point(lambda level: level * _BACKGROUND_BRIGHTNESS), lit)

    def cut(self, crop: Crop, side: int) -> UInt8[np.ndarray, "side side 3"]:
        """Black beyond the photo's edge."""
        cells_per_px = np.array(self._image.size) / self._box[2:]
        axes = cells_per_px[:, None] * crop.photo_from_crop * crop.side_px / side
        origin = cells_per_px * (crop.to_photo(np.zeros(2)) - self._box[:2])
        matrix = np.column_stack([axes, origin]).ravel().tolist()
        return np.asarray(self._image.transform((side, side), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR))

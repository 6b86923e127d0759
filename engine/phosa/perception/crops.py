"""The square views of one person that the landmark network is shown."""

from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float, UInt8
from PIL import Image, ImageFilter

from phosa.model.mask import Box, Mask
from phosa.model.photo import Photo

_PERSON_CELLS: Final = 224  # about the size of a person in a crop, so that cutting one needs no further smoothing
_SURROUNDINGS: Final = 0.25  # kept on each side, as a share of the person's size


class Backdrop(NamedTuple):
    """What takes the place of everything but the person."""

    level: int  # of grey
    photo_share: float = 0.0  # how much of the photo shows through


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


class Portrait:
    """A person cut out of the photo at a fixed resolution, so that the network knows who is meant."""

    def __init__(self, photo: Photo, mask: Mask) -> None:
        near = mask.box.grown(_SURROUNDINGS * mask.box.longer_side).intersection(Box(0, 0, photo.width, photo.height))
        left, top, right, bottom = map(round, (near.x, near.y, near.x + near.width, near.y + near.height))
        self._box = Box(left, top, right - left, bottom - top)
        scale = _PERSON_CELLS / mask.box.longer_side
        size = max(round(self._box.width * scale), 1), max(round(self._box.height * scale), 1)
        self._image = Image.fromarray(photo.pixels[top:bottom, left:right]).resize(size, reducing_gap=3)
        inside = Image.fromarray(mask.on_grid(self._box, *size)).convert("L")
        # A soft edge that lies outside the mask, which often shaves a little off the person.
        self._cover = inside.filter(ImageFilter.GaussianBlur(1)).point(lambda level: min(2 * level, 255))

    def cut(self, crop: Crop, backdrop: Backdrop, side: int) -> UInt8[np.ndarray, "side side 3"]:
        grey = (backdrop.level,) * 3
        behind = Image.new("RGB", self._image.size, grey)
        if backdrop.photo_share:
            behind = Image.blend(behind, self._image, backdrop.photo_share)
        cells_per_px = np.array(self._image.size) / self._box[2:]
        axes = cells_per_px[:, None] * crop.photo_from_crop * crop.side_px / side
        origin = cells_per_px * (crop.to_photo(np.zeros(2)) - self._box[:2])
        matrix = np.column_stack([axes, origin]).ravel().tolist()
        staged = Image.composite(self._image, behind, self._cover)
        return np.asarray(
            staged.transform((side, side), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor=grey)
        )

"""The network cannot read legs without a body, so where the photo's top edge cuts that off, we draw one."""

from typing import Final

import numpy as np
from jaxtyping import UInt8
from PIL import Image, ImageDraw

from phosa.model.mask import Mask
from phosa.model.photo import Photo
from phosa.perception.crops import Backdrop, Crop, Portrait

# Lengths are in statures, and points are across and up from the hips.
_HIPS_HEIGHT, _CROP_SIDE = 0.52, 1.3
_WAIST: Final = ((0.095, 0.04), (-0.095, 0.04))
_TRUNK: Final = (*_WAIST, (-0.085, 0.15), (-0.115, 0.31), (0.115, 0.31), (0.085, 0.15))
_ARM: Final = ((0.105, 0.29), (0.16, 0.13), (0.19, -0.02))
_NECK: Final = ((0.0, 0.31), (0.0, 0.38))
_HEAD: Final = ((-0.048, 0.48), (0.048, 0.35))
_LIMB_WIDTH: Final = 0.05
_SKIN, _SHIRT, _HAIR = (205, 160, 135), (60, 90, 160), (50, 35, 25)
_CUT_SHARE: Final = 0.04  # of the mask's rows: those that say where the edge cuts it


class CompletedLegs(Portrait):
    """A portrait with a plain figure's upper body above the photo. Its crops must come from `crop_for`."""

    def __init__(self, photo: Photo, mask: Mask) -> None:
        super().__init__(photo, mask)
        box, (rows, columns) = mask.box, mask.cells.shape
        cut = np.flatnonzero(mask.cells[mask.cells.any(axis=1)][: int(_CUT_SHARE * rows) + 1].any(axis=0))
        across_px = box.x + (cut + 0.5) * box.width / columns
        self._cut_px = np.column_stack([across_px[[0, -1]], [box.y, box.y]])
        self._soles_px = box.y + box.height
        colours = photo.pixels[max(int(box.y), 0), across_px.astype(int).clip(0, photo.width - 1)]
        self._trousers = tuple(np.median(colours, axis=0).astype(int).tolist())

    def crop_for(self, stature_px: float) -> Crop:
        hips_px = np.array([self._cut_px[:, 0].mean(), self._soles_px - _HIPS_HEIGHT * stature_px])
        return Crop(hips_px, _CROP_SIDE * stature_px)

    def cut(self, crop: Crop, backdrop: Backdrop, side: int) -> UInt8[np.ndarray, "side side 3"]:
        def at(points: tuple[tuple[float, float], ...], way: int = 1) -> list[float]:
            return (side * (0.5 + np.array(points) * (way, -1) / _CROP_SIDE)).ravel().tolist()

        legs = super().cut(crop, backdrop, side)
        figure, width = Image.fromarray(legs), round(side * _LIMB_WIDTH / _CROP_SIDE)
        draw = ImageDraw.Draw(figure)
        cut = side * (0.5 + (self._cut_px - crop.centre_px) / crop.side_px)
        draw.polygon([*cut.ravel().tolist(), *at(_WAIST)], self._trousers)
        draw.polygon(at(_TRUNK), _SHIRT)
        for limb in (at(_ARM), at(_ARM, -1), at(_NECK)):
            draw.line(limb, _SKIN, width, "curve")
        draw.ellipse(at(_HEAD), _SKIN)
        draw.chord(at(_HEAD), 200, 340, _HAIR)
        return np.where(np.arange(side)[:, None, None] <= cut[0, 1], np.asarray(figure), legs)

"""What the keypoint network is told of an object, whether in a photo or in a render."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int, UInt8
from PIL import Image
from torch import Tensor
from torch.nn import functional

from phosa.model.mask import Box, Mask
from phosa.model.topology import TOPOLOGIES
from phosa.perception.dino import PATCH_PX, Dino
from phosa.perception.network_input import standardised

SIDE: Final = 8  # patches
MASK_CELLS: Final = 4  # along a patch's side
_SIDE_PX: Final = SIDE * PATCH_PX
_MARGIN: Final = 1.2
_NARROWEST: Final = 0.6  # of the longer side: a window is stretched to a square, but only so far


class Crop(NamedTuple):
    category: str
    window: Box
    pixels: UInt8[np.ndarray, "side side 3"]  # black beyond the photo
    mask: Mask


class Features(NamedTuple):
    tokens: Float[Tensor, "batch 1+patches channels"]
    masks: Float[Tensor, "batch patches cells"]  # which tell the object from others of its kind
    categories: Int[Tensor, "batch"]  # places in `TOPOLOGIES`
    windows_px: Float[Tensor, "batch 4"]


def crop(pixels: UInt8[np.ndarray, "height width 3"], category: str, mask: Mask) -> Crop:
    size_px = _MARGIN * np.maximum(mask.box[2:], _NARROWEST * mask.box.longer_side)
    window = Box(*(mask.box.centre - size_px / 2).tolist(), *size_px.tolist())
    # Skipping pixels down to thrice the size spares a copy of a huge photo, and leaves plenty to average.
    stride = max(int(size_px.min()) // _SIDE_PX // 3, 1)
    left, top, right, bottom = np.array([*window[:2], *(window[:2] + size_px)]) / stride
    x, y, columns, rows = int(np.floor(left)), int(np.floor(top)), int(right - left) + 2, int(bottom - top) + 2
    inside = Image.fromarray(pixels[::stride, ::stride][max(y, 0) : y + rows, max(x, 0) : x + columns])
    padded = inside.crop((min(x, 0), min(y, 0), min(x, 0) + columns, min(y, 0) + rows))
    square = padded.resize((_SIDE_PX, _SIDE_PX), Image.Resampling.BILINEAR, (left - x, top - y, right - x, bottom - y))
    return Crop(category, window, np.asarray(square), mask)


def mirrored(seen: Crop) -> Crop:
    """About the middle of its window, which is that of its mask."""
    return seen._replace(pixels=seen.pixels[:, ::-1], mask=Mask(seen.mask.box, seen.mask.cells[:, ::-1].copy()))


def features(dino: Dino, crops: Sequence[Crop], device: str) -> Features:
    fine = 2 * SIDE * MASK_CELLS
    cells = torch.from_numpy(np.array([each.mask.on_grid(each.window, fine, fine) for each in crops], np.float32))
    masks = functional.pixel_unshuffle(functional.avg_pool2d(cells[:, None], 2), MASK_CELLS).flatten(2).mT
    return Features(
        dino(standardised(np.array([each.pixels for each in crops])).to(device)).bfloat16(),
        masks.to(device, torch.bfloat16),
        torch.tensor([list(TOPOLOGIES).index(each.category) for each in crops], device=device),
        torch.tensor([each.window for each in crops], device=device),
    )

"""A photo, or a part of it, as DETR, SAM and DINOv2 take it."""

import math
from typing import Final

import numpy as np
import torch
from jaxtyping import UInt8
from PIL import Image

from phosa.model.mask import Box
from phosa.model.photo import Photo
from phosa.perception.layers import Grid

_IMAGENET_MEAN: Final = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_SPREAD: Final = np.array([0.229, 0.224, 0.225], np.float32)


def size_in_steps(window: Box, area_px: float, step_px: int) -> tuple[int, int]:
    """A width and height of about that area and the window's proportions, in whole steps."""
    steps = area_px / step_px**2
    # However thin the window, one side has a step and the other no more than all of them.
    width, height = (math.sqrt(steps * ratio) for ratio in (window.width / window.height, window.height / window.width))
    return round(np.clip(width, 1, steps)) * step_px, round(np.clip(height, 1, steps)) * step_px


def network_input(photo: Photo, window: Box, width: int, height: int) -> Grid:
    """`window` lies in the photo, on whole pixels."""
    left, top, wide, high = map(int, window)
    # Skipping pixels down to thrice the size spares a copy of a huge photo, and leaves plenty to average.
    stride = max(min(wide // width, high // height) // 3, 1)
    image = Image.fromarray(photo.pixels[top : top + high : stride, left : left + wide : stride])
    return standardised(np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))[None])


def standardised(images: UInt8[np.ndarray, "batch rows columns 3"]) -> Grid:
    return torch.from_numpy((images / np.float32(255) - _IMAGENET_MEAN) / _IMAGENET_SPREAD)

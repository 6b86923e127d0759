"""A picture as a JPEG with no tags."""

import io

import numpy as np
from PIL import Image


def jpeg_bytes(pixels: np.ndarray, longest_side_px: int, quality: int) -> bytes:
    """Scaled down, if it is longer than that."""
    picture = Image.fromarray(pixels)
    picture.thumbnail((longest_side_px, longest_side_px))
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()

"""The font and colours that every picture's text and background share."""

from functools import cache
from typing import Final

from PIL import ImageFont

PAPER: Final = (247, 248, 250)
INK: Final = (38, 44, 54)
FAINT_INK: Final = (112, 120, 132)


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own, so that pictures look the same on every machine."""
    return ImageFont.load_default(size_px)

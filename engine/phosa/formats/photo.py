"""Reads a photo's file: upright, in sRGB, with the focal length that its EXIF gives."""

import hashlib
import io
import math
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.ExifTags import IFD, Base

from phosa.model.errors import PhosaError
from phosa.model.photo import FILM_DIAGONAL_MM, Photo

_FORMATS: Final = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
PHOTO_SUFFIXES: Final = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif"})
MAX_PIXELS: Final = 120_000_000

_MM_BY_RESOLUTION_UNIT: Final = {2: 25.4, 3: 10.0, 4: 1.0}
# In diagonals of the photo: lenses of about 9 to 2,200 mm on 35 mm film.
_FOCAL_RANGE: Final = (0.2, 50.0)


def read_photo(path: Path) -> Photo:
    try:
        # Pillow warns of damaged EXIF, which we do without, and of sizes below our own limit.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            focal_px = _focal_px(image.getexif().get_ifd(IFD.Exif), image.size)
            ImageOps.exif_transpose(image, in_place=True)
            pixels = np.asarray(_in_srgb(image))
            file.seek(0)
            return Photo(path.name, pixels, hashlib.file_digest(file, "sha256").hexdigest(), focal_px)
    except Image.DecompressionBombError:
        raise PhosaError(f"{path} has more than {MAX_PIXELS // 10**6} megapixels. Scale it down.") from None
    except UnidentifiedImageError:
        found = "not an image that can be read" if path.stat().st_size else "empty"
        raise PhosaError(f"{path} is {found}. Use a JPEG, PNG, WebP, AVIF, TIFF, BMP or GIF photo.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise PhosaError(f"Cannot read {path}: {error.strerror}.") from None
        raise PhosaError(f"{path} is damaged or cut off. Copy or save the photo again.") from error


def _in_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # deep grey, which Pillow's own conversion would clip to white
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0).clip(0)
        white = 65535 if image.mode.startswith("I;16") else max(levels.max(), 1)
        image = Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        colours = "L" if image.mode in ("L", "LA") else "RGB"
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA")).convert(colours)
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # Viewers too show a photo whose profile is damaged, or is for other channels, without it.
    return image if image.mode == "RGB" else image.convert("RGB")


def _focal_px(tags: Mapping[int, Any], size_px: tuple[int, int]) -> float | None:
    """None unless the tags still describe this picture: scaling keeps the field of view, cropping does not."""

    def number(tag: int) -> float:
        try:
            return value if 0 < (value := float(tags[tag])) < math.inf else 0.0
        except (KeyError, TypeError, ValueError):
            return 0.0

    short_px, long_px = sorted(size_px)
    shot_short_px, shot_long_px = sorted((number(Base.ExifImageWidth), number(Base.ExifImageHeight)))
    if shot_short_px and not math.isclose(long_px / short_px, shot_long_px / shot_short_px, rel_tol=0.02):
        return None
    diagonal_px = math.hypot(*size_px)
    if equivalent_mm := number(Base.FocalLengthIn35mmFilm):
        focal_px = equivalent_mm * diagonal_px / FILM_DIAGONAL_MM
    else:
        unit_mm = _MM_BY_RESOLUTION_UNIT.get(int(number(Base.FocalPlaneResolutionUnit)), 25.4)
        px_per_mm = number(Base.FocalPlaneXResolution) / unit_mm
        # Editors that scale a photo often update its size but not this resolution, which then implies a tiny sensor.
        if not px_per_mm or not 4 < shot_long_px / px_per_mm < 60:
            return None
        focal_px = number(Base.FocalLength) * px_per_mm * long_px / shot_long_px
    return focal_px if _FOCAL_RANGE[0] < focal_px / diagonal_px < _FOCAL_RANGE[1] else None

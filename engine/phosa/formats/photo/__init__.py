"""Reads a photo's file: upright, in sRGB, with the focal length that its EXIF gives."""

import hashlib
import io
import math
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Final

import numpy as np
from jaxtyping import UInt8
from PIL import Image, ImageCms, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import TiffImageFile

from phosa.formats.limited import read_limited
from phosa.formats.photo.focal import exif_focal_px
from phosa.formats.photo.heic import Heic, is_heic
from phosa.formats.photo.quiet import without_warnings
from phosa.model.errors import PhosaError
from phosa.model.photo import Photo

_FORMATS: Final = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
PHOTO_SUFFIXES: Final = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".hif", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif"}
)
MAX_PIXELS: Final = 120_000_000
MAX_FILE_BYTES: Final = 10**9
_STRIP_PIXELS: Final = 250_000
_DAMAGE: Final = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    ArithmeticError,
    struct.error,
)
# By EXIF orientation. `ImageOps.exif_transpose` also rewrites the tags, and fails on one of the wrong type.
_TURNS: Final[Mapping[Any, Image.Transpose]] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow takes a PNG for damaged if a profile or an editor's history unpacks to over 1 MB. Its limit on their sum stays.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY)


def read_photo(path: Path) -> Photo:
    return decode_photo(read_photo_file(path), path)


def read_photo_file(path: Path) -> bytes:
    return read_limited(path, MAX_FILE_BYTES, "Save it as a JPEG or a PNG.")


def decode_photo(content: bytes, path: Path) -> Photo:
    """`path` only names it."""
    with refusing_damage(path):
        image = _heic(content).decode(str(path), MAX_PIXELS) if is_heic(content) else _opened(content, path)
        return photo_from(image, path.name, hashlib.sha256(content).hexdigest())


def photo_from(image: Image.Image, name: str, sha256: str) -> Photo:
    tags = _tags(image)
    image.load()
    turn = None if image.format == "TIFF" else _TURNS.get(tags.get(Base.Orientation))  # Pillow turns a TIFF itself
    upright = image if turn is None else image.transpose(turn)
    return Photo(name, _pixels(_in_srgb(upright)), sha256, exif_focal_px(tags, image.size))


def upright_size(content: bytes, path: Path) -> tuple[int, int]:
    """The width and height that `decode_photo` would give, from the file's header."""
    with refusing_damage(path):
        if is_heic(content):
            return _heic(content).size_px
        image = _opened(content, path)
        # Pillow has turned a TIFF's size already.
        on_its_side = image.format != "TIFF" and _tags(image).get(Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if on_its_side else image.size


@contextmanager
def refusing_damage(name: Path | str) -> Iterator[None]:
    try:
        # Pillow warns of damaged EXIF, which we do without, and of sizes below our own limit.
        with without_warnings():
            yield
    except Image.DecompressionBombError:
        raise PhosaError(f"{name} has more than {MAX_PIXELS // 10**6} megapixels. Scale it down.") from None
    except _DAMAGE as error:
        raise PhosaError(f"{name} is damaged or cut off. Copy or save the photo again.") from error


def _opened(content: bytes, path: Path) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except UnidentifiedImageError:
        found = "not an image that can be read, or is cut off" if content else "empty"
        raise PhosaError(f"{path} is {found}. Use a JPEG, PNG, HEIC, WebP, AVIF, TIFF, BMP or GIF photo.") from None
    _check_size(image.size)
    # DNG, NEF and ARW are TIFFs whose first picture is marked as a preview, and may be a mere thumbnail.
    if isinstance(image, TiffImageFile) and image.tag_v2.get(Base.NewSubfileType, 0) & 1:
        raise PhosaError(f"{path} is a raw file, of which only a preview can be read. Export it as a JPEG or a TIFF.")
    if isinstance(image, TiffImageFile) and _is_misread(image):
        raise PhosaError(f"{path} keeps its 16-bit channels apart. Save it with interleaved pixels, or compressed.")
    return image


def _is_misread(tiff: TiffImageFile) -> bool:
    """Pillow's own decoder takes such planes for 8-bit ones, and says nothing."""
    bits, planar = tiff.tag_v2.get(Base.BitsPerSample, ()), tiff.tag_v2.get(Base.PlanarConfiguration) == 2
    return planar and len(bits) > 1 and bits[0] > 8 and tiff.info["compression"] == "raw"


def _heic(content: bytes) -> Heic:
    _check_size((heic := Heic.read(content)).size_px)
    return heic


def _check_size(size_px: tuple[int, int]) -> None:
    if math.prod(size_px) > MAX_PIXELS:
        raise Image.DecompressionBombError


def _tags(image: Image.Image) -> dict[Any, Any]:
    """As many as can be read: damaged EXIF is no reason to refuse a photo."""
    tags: dict[Any, Any] = {}
    with suppress(*_DAMAGE):
        tags[Base.Orientation] = (exif := image.getexif()).get(Base.Orientation)
        tags = exif.get_ifd(IFD.Exif) | tags
    return tags


def _pixels(image: Image.Image) -> UInt8[np.ndarray, "height width 3"]:
    """In strips: Pillow would copy the whole of it twice, and keep the GIL from a window's thread meanwhile."""
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), 1 + _STRIP_PIXELS // image.width
    for top in range(0, image.height, rows):
        pixels[top : top + rows] = np.asarray(image.crop((0, top, image.width, min(top + rows, image.height))))
    return pixels


def _in_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # deep grey, which Pillow's own conversion would clip to white
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0).clip(0)
        white = 65535 if image.mode.startswith("I;16") else max(levels.max(), 1)
        image = Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        colours = "L" if image.mode in ("L", "LA") else "RGB"
        image = image.convert("RGBA")
        if image.getbbox():  # an alpha that is zero everywhere is a spare byte, as in Windows' bitmaps
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
        image = image.convert(colours)
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # Viewers too show a photo whose profile is damaged, or is for other channels, without it.
    return image if image.mode == "RGB" else image.convert("RGB")

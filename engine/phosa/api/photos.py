"""A photo from a path, an array or a Pillow image."""

import hashlib
import io
import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from phosa.api.arrays import as_array
from phosa.formats.photo import MAX_PIXELS, photo_from, read_photo, refusing_damage
from phosa.model.errors import PhosaError
from phosa.model.paths import AnyPath, as_path
from phosa.model.photo import Photo

AnyPhoto: TypeAlias = AnyPath | Image.Image | ArrayLike


def as_photo(given: AnyPhoto) -> Photo:
    if isinstance(given, str | os.PathLike):
        return read_photo(as_path(given))
    if given is None or isinstance(given, bytes | io.IOBase):
        raise PhosaError(f"The photo must be a path, a Pillow image or an array, not {type(given).__name__}.")
    image = given if isinstance(given, Image.Image) else Image.fromarray(_pixels(given))
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise PhosaError(f"The photo must have from 1 to {MAX_PIXELS:,} pixels, not {image.width} x {image.height}.")
    name = Path(os.fsdecode(getattr(image, "filename", "")) or "photo.png").name
    with refusing_damage(name):  # Pillow reads a file's pixels only when they are first needed
        photo = photo_from(image, name, "")
        return replace(photo, sha256=hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest())


def _pixels(given: ArrayLike) -> np.ndarray:
    array = as_array("The photo", given)
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        hint = " Put its channels last." if array.ndim == 3 and len(array) <= 4 else ""
        raise PhosaError(f"The photo must have the shape (height, width, 3), in RGB, not {array.shape}.{hint}")
    if array.dtype.kind == "f" and array.min() >= 0 and array.max() <= 1:
        array = np.rint(255 * array).astype(np.uint8)
    if array.dtype != np.uint8:
        found = f"{array.dtype} from {array.min():g} to {array.max():g}"
        raise PhosaError(f"The photo must be uint8, or floats from 0 to 1, not {found}.")
    return array[..., 0] if array.shape[2:] == (1,) else array

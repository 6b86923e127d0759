"""The files beside a mesh, and the texture that its materials make."""

import io
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Final, NamedTuple
from urllib.parse import unquote

import numpy as np
from jaxtyping import Float, Int
from PIL import Image, ImageChops

from phosa.formats.mesh_readers.raw import MOST_BYTES
from phosa.model.appearance import Colour
from phosa.model.texture import LARGEST_SIDE_PX, Texture

WHITE: Final = (255, 255, 255)
GREY: Final = (200, 200, 200)
# Pillow hands some other formats to other programs.
_IMAGE_FORMATS: Final = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF")
_MOST_PIXELS: Final = 8192**2


class Folder:
    """A mesh's own folder and those inside it. No name or link leads out of it. Also serves as trimesh's resolver."""

    def __init__(self, mesh_path: Path) -> None:
        self._root = mesh_path.parent.resolve()
        self.missing: list[str] = []

    def get(self, name: str) -> bytes:
        # Exporters often write a path on the author's own machine.
        written = PureWindowsPath(name)
        for place in (written.as_posix(), unquote(name), written.name, f"textures/{written.name}"):
            if PureWindowsPath(place).anchor:  # even looking for a network share would touch the network
                continue
            path = (self._root / place).resolve()
            if path.is_relative_to(self._root) and path.is_file() and path.stat().st_size <= MOST_BYTES:
                return path.read_bytes()
        self.missing.append(written.name)
        raise FileNotFoundError(written.name)

    __getitem__ = get

    def picture(self, name: str) -> Image.Image | None:
        try:
            return Image.open(io.BytesIO(self.get(name)), formats=_IMAGE_FORMATS)
        except (OSError, ValueError, Image.DecompressionBombError):
            self.missing.append(PureWindowsPath(name).name)
            return None


class Material(NamedTuple):
    colour: Colour = GREY  # it tints the picture
    picture: Image.Image | None = None

    def encoded(self) -> bytes:
        """Written anew, so that none of the picture's tags go with it."""
        image, picture = Image.new("RGB", (1, 1), self.colour), self.picture
        if picture and picture.format in _IMAGE_FORMATS and picture.width * picture.height <= _MOST_PIXELS:
            try:
                kept = picture.convert("RGB")
            except (OSError, SyntaxError):  # a picture that is cut off is as good as missing
                return self._replace(picture=None).encoded()
            kept.thumbnail((LARGEST_SIDE_PX, LARGEST_SIDE_PX))
            image = ImageChops.multiply(image.resize(kept.size), kept)
        kind = "JPEG" if picture and picture.format == "JPEG" else "PNG"
        image.save(buffer := io.BytesIO(), kind, quality=95, compress_level=3)
        return buffer.getvalue()


def texture_of(
    materials: Sequence[Material], face_materials: Int[np.ndarray, "faces"], uvs: Float[np.ndarray, "faces 3 2"]
) -> Texture | None:
    """`uvs` start at the bottom-left corner, as OBJ's and trimesh's do. None, if no face has a material."""
    used, face_images = np.unique(face_materials, return_inverse=True)
    if all(materials[each].picture is None and materials[each].colour == GREY for each in used):
        return None
    images = tuple(materials[each].encoded() for each in used)
    return Texture(images, face_images, np.nan_to_num(uvs, posinf=0, neginf=0) * (1, -1) + (0, 1))


def as_bytes(shares: np.ndarray) -> np.ndarray:
    """Colours from 0 to 1, or from 0 to 255 if any is above 1."""
    shares = np.nan_to_num(shares)
    return np.rint(shares * (255 if shares.max(initial=0) <= 1.001 else 1)).clip(0, 255).astype(np.uint8)

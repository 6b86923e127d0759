"""The pictures on a display mesh. Coordinates belong to corners, so a seam never repeats or renumbers a vertex."""

import io
from dataclasses import dataclass, replace
from typing import Final, Self

import numpy as np
from jaxtyping import Float, Int, UInt8
from PIL import Image

from phosa.model.value import Value

LARGEST_SIDE_PX: Final = 4096
_SAMPLED_SIDE_PX: Final = 512  # about as fine as the vertices of the densest mesh
_INSET: Final = 0.05  # towards the face's middle, since what lies beyond a seam is another part of the picture


@dataclass(frozen=True, eq=False)
class Texture(Value):
    images: tuple[bytes, ...]  # PNG or JPEG files; a plain material is a single pixel
    face_images: Int[np.ndarray, "faces"]
    uvs: Float[np.ndarray, "faces 3 2"]  # from the image's top-left corner, as in glTF; it repeats beyond 0 and 1

    def of_faces(self, chosen: np.ndarray) -> Self:
        return replace(self, face_images=self.face_images[chosen], uvs=self.uvs[chosen])

    def sampled(self, faces: Int[np.ndarray, "faces 3"], vertex_count: int) -> UInt8[np.ndarray, "vertices 3"]:
        """Each vertex's colour, averaged over the corners that meet there."""
        corners = np.zeros((len(faces), 3, 3))
        uvs = ((1 - _INSET) * self.uvs + _INSET * self.uvs.mean(axis=1, keepdims=True)) % 1
        for index, content in enumerate(self.images):
            image = opened(content)
            image.thumbnail((_SAMPLED_SIDE_PX, _SAMPLED_SIDE_PX))
            chosen = self.face_images == index
            places_px = (uvs[chosen] * image.size).astype(int) % image.size
            corners[chosen] = np.asarray(image.convert("RGB"))[places_px[..., 1], places_px[..., 0]]
        sums = [np.bincount(faces.ravel(), channel, vertex_count) for channel in corners.reshape(-1, 3).T]
        counts = np.bincount(faces.ravel(), minlength=vertex_count).clip(1)
        return np.rint(np.column_stack(sums) / counts[:, None]).astype(np.uint8)


def opened(content: bytes) -> Image.Image:
    """One of a texture's images, not yet decoded. Raises `ValueError` for anything else."""
    try:
        image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError("a texture is no PNG or JPEG") from error
    if max(image.size) > LARGEST_SIDE_PX:
        raise ValueError("a texture is too large")
    return image


def image_kind(content: bytes) -> str:
    """Of one of a texture's images, as both its extension and its media type name it."""
    return "png" if content.startswith(b"\x89PNG") else "jpeg"

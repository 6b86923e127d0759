"""Instances as lit, coloured triangles, and those triangles as pixels."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final

import numpy as np
from jaxtyping import Float, Int
from PIL import Image

from phosa.formats.geometry.surface import Surface
from phosa.kernels.painting import painted
from phosa.model.appearance import Colour, colours
from phosa.model.scene import Instance, Scene

# Towards each light, as the viewer sees it: x right, y down, z away.
_KEY_LIGHT: Final = np.array([-0.42, -0.64, -0.64])
_FILL_LIGHT: Final = np.array([0.8, 0.0, -0.6])
_HIGHLIGHT: Final = np.array([-0.23, -0.35, -0.908])  # halfway between the key light and the viewer


def lit_colours(surface: Surface) -> Float[np.ndarray, "vertices 3"]:
    """Under lights that move with the viewer, in whose frame the surface must be."""
    key, fill, gloss = (np.maximum(surface.normals @ light, 0) for light in (_KEY_LIGHT, _FILL_LIGHT, _HIGHLIGHT))
    # Skin that turns away grows darker, which outlines a limb in front of its own body.
    facing = np.sqrt(abs(surface.normals[:, 2]))
    brightness = 0.34 + 0.5 * key + 0.12 * fill + 0.2 * facing
    return np.minimum(surface.colours * brightness[:, None] + 26 * gloss[:, None] ** 16, 255)


@lru_cache(maxsize=1)
def _instance_surfaces(instances: tuple[Instance, ...], palette: tuple[Colour, ...]) -> tuple[Surface, ...]:
    return tuple(map(Surface.of, instances, palette))


def surfaces(scene: Scene) -> tuple[Surface, ...]:
    """One for each instance, in the camera's frame. The overlay and the views of a scene share them."""
    palette = colours(scene)
    return _instance_surfaces(scene.instances, tuple(palette[instance.id] for instance in scene.instances))


def joined(parts: Sequence[Surface]) -> Surface:
    firsts = np.cumsum([0, *(len(part.vertices_m) for part in parts[:-1])])
    renumbered = (part._replace(faces=part.faces + first) for part, first in zip(parts, firsts, strict=True))
    return Surface(*map(np.concatenate, zip(*renumbered, strict=True)))


def window(points_px: Float[np.ndarray, "n 2"], size_px: tuple[int, int]) -> list[int]:
    """The left, top, right and bottom of the picture's pixels that the points span."""
    spans_px = np.array([(np.floor(axis.min()), np.ceil(axis.max())) for axis in points_px.T])
    return spans_px.T.clip(0, size_px).astype(int).ravel().tolist()


def paint(
    vertices_px: Float[np.ndarray, "vertices 2"],
    depths_m: Float[np.ndarray, "vertices"],
    faces: Int[np.ndarray, "faces 3"],
    vertex_colours: Float[np.ndarray, "vertices 3"],
    size_px: tuple[int, int],
    *,
    perspective: bool,
    samples: int = 2,
) -> Image.Image:
    """The faces on a clear ground, from `samples` by `samples` points in each pixel."""
    fine_px = size_px[0] * samples, size_px[1] * samples
    pixels = painted(vertices_px * samples, depths_m, vertex_colours, faces, fine_px, perspective=perspective)
    # Mapped as RGBX, so that it is not copied, and averaged with its colours still multiplied by its opacity.
    coarse = Image.frombuffer("RGBX", fine_px, pixels, "raw", "RGBX", 0, 1).reduce(samples)
    return Image.frombytes("RGBa", size_px, coarse.tobytes()).convert("RGBA")

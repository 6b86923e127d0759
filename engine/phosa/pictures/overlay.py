"""The photo with its meshes drawn over it, and an outline around whatever has none."""

import math
from typing import Final

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from phosa.model.appearance import OCCLUDER_COLOUR
from phosa.model.mask import Box, Mask
from phosa.model.photo import Photo
from phosa.model.scene import Scene
from phosa.pictures.clipping import clip_to_near_plane
from phosa.pictures.surfaces import joined, lit_colours, paint, surfaces, window

_OPACITY: Final = 0.92
_BAND_PIXELS: Final = 1_000_000  # drawn at once, which bounds the memory whatever the photo's size
_MAX_SUPERSAMPLED_PIXELS: Final = 16_000_000  # in a larger picture, one pixel's step does not show
_OUTLINE_SHARE: Final = 1 / 500  # of the picture's longer side


def draw_overlay(photo: Photo, scene: Scene, longest_side_px: int | None = None) -> Image.Image:
    """At the photo's own size, unless `longest_side_px` asks for a smaller one."""
    picture = Image.fromarray(photo.pixels)
    if longest_side_px:
        picture.thumbnail((longest_side_px, longest_side_px))
    zoom = np.divide(picture.size, (photo.width, photo.height))
    for occluder in scene.occluders:
        _outline(picture, occluder.observation.mask, zoom)
    if scene.instances:
        _draw_meshes(picture, scene, zoom)
    return picture


def _outline(picture: Image.Image, mask: Mask, zoom: np.ndarray) -> None:
    width_px = max(1.5, _OUTLINE_SHARE * max(picture.size))
    box = Box(*(np.tile(zoom, 2) * mask.box).tolist()).grown(3 * width_px)
    left, top, columns, rows = map(math.ceil, box)
    inside = mask.on_grid(Box(*((left, top, columns, rows) / np.tile(zoom, 2)).tolist()), columns, rows)
    blurred = Image.fromarray(inside).convert("L").filter(ImageFilter.GaussianBlur(width_px))
    # The blur is halfway at the mask's edge. A dark rim keeps the line plain on any background.
    nearness = ImageChops.darker(blurred, ImageChops.invert(blurred))
    picture.paste((30, 32, 36), (left, top), nearness.point(lambda level: min(3 * level, 130)))
    picture.paste(OCCLUDER_COLOUR, (left, top), nearness.point(lambda level: min(max(7 * (level - 60), 0), 255)))


def _draw_meshes(picture: Image.Image, scene: Scene, zoom: np.ndarray) -> None:
    surface = joined(surfaces(scene))
    vertices, faces = clip_to_near_plane(np.hstack([surface.vertices_m, lit_colours(surface)]), surface.faces)
    vertices_px = zoom * scene.camera.project(vertices[:, :3])
    samples = 2 if picture.width * picture.height <= _MAX_SUPERSAMPLED_PIXELS else 1
    band_rows = math.ceil(_BAND_PIXELS / picture.width)
    left, first, right, last = window(vertices_px, picture.size)
    for top in range(first, last if right > left else first, band_rows):
        low_px, size_px = (left, top), (right - left, min(band_rows, last - top))
        layer = paint(
            vertices_px - low_px,
            vertices[:, 2],
            faces,
            vertices[:, 3:],
            size_px,
            perspective=True,
            samples=samples,
        )
        picture.paste(layer, low_px, layer.getchannel("A").point(lambda alpha: round(_OPACITY * alpha)))

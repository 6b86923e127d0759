"""Draw every built-in exemplar into `docs/images/library.png`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation

from phosa.formats.geometry.normals import smooth_normals
from phosa.formats.geometry.surface import Surface
from phosa.library.library import Library
from phosa.library.resources import resources_folder
from phosa.model.shape import Shape
from phosa.pictures.lettering import INK, PAPER, font
from phosa.pictures.surfaces import lit_colours, paint
from phosa.shapes.exemplars import DESIGNS

COLUMNS = 6
CELL_PX = (200, 140)
CAPTION_PX = 26
# Yaw and pitch in degrees, for the objects that the usual three-quarter view does not suit.
VIEWS_DEG = {
    **dict.fromkeys(("bench", "chair", "couch", "dining table", "snowboard"), (30, 18)),
    **dict.fromkeys(("backpack", "cup"), (115, 18)),
    **dict.fromkeys(("cell phone", "laptop"), (150, 25)),
    **dict.fromkeys(("frisbee", "skis", "surfboard"), (50, 40)),
    "car": (50, 14),
    "tennis racket": (125, 50),
}


def thumbnail(shape: Shape) -> Image.Image:
    yaw_deg, pitch_deg = VIEWS_DEG.get(shape.category, (58, 18))
    rotation = Rotation.from_euler("yx", (yaw_deg, 180 + pitch_deg), degrees=True).as_matrix()
    vertices_m, faces = shape.display.vertices_m @ rotation.T, shape.display.faces
    surface = Surface(vertices_m, faces, smooth_normals(vertices_m, faces), np.asarray(shape.colours, float))
    low_m, high_m = vertices_m[:, :2].min(axis=0), vertices_m[:, :2].max(axis=0)
    px_per_m = 0.9 * min(CELL_PX / (high_m - low_m))
    vertices_px = (vertices_m[:, :2] - (low_m + high_m) / 2) * px_per_m + np.divide(CELL_PX, 2)
    return paint(vertices_px, vertices_m[:, 2], faces, lit_colours(surface), CELL_PX, perspective=False, samples=4)


def main() -> None:
    library, width, height = Library(resources_folder()), CELL_PX[0], CELL_PX[1] + CAPTION_PX
    gallery = Image.new("RGB", (COLUMNS * width, -(-len(DESIGNS) // COLUMNS) * height), PAPER)
    for place, (name, design) in enumerate(DESIGNS):
        left, top = place % COLUMNS * width, place // COLUMNS * height
        picture = thumbnail(library.exemplar(design.category, name))
        gallery.paste(picture, (left, top), picture)
        caption_px = (left + width / 2, top + CELL_PX[1])
        ImageDraw.Draw(gallery).text(caption_px, f"{design.category}: {name}", INK, font(13), anchor="ma")
    file = Path(__file__).parents[1] / "docs" / "images" / "library.png"
    file.parent.mkdir(parents=True, exist_ok=True)
    gallery.save(file, optimize=True)


if __name__ == "__main__":
    main()

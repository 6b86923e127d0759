"""The example photo in other forms, with no annotations, against the scene that the clean one gives."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

import phosa
from phosa.model.mask import Box
from phosa.model.scene import Instance, Scene
from sections.measuring import Options, Row

_STRIP_PX: Final = 128  # of the photo's edge, which shows only the park
_STRIPS: Final = 16  # on each side of a panorama, which is then six times as wide as it is high
_MATCH_IOU: Final = 0.4


class _Form(NamedTuple):
    name: str
    suffix: str = ".jpg"
    mode: str = "RGB"
    zoom: float = 1.0
    panorama: bool = False
    on_its_side: bool = False
    lens_mm: int | None = None  # in its EXIF; the picture's own is 36


_FORMS: Final = (
    _Form("A thumbnail of 240 px", zoom=240 / 1280),
    _Form("48 megapixels", zoom=6.63),
    _Form("A panorama", zoom=2, panorama=True),
    _Form("CMYK, on its side", ".tif", "CMYK", on_its_side=True),
    _Form("Grey", ".png", "L"),
    _Form("A palette", ".bmp", "P"),
    _Form("A stale focal length of 13 mm", lens_mm=13),
    _Form("A stale focal length of 600 mm", lens_mm=600),
    _Form("An absurd focal length of 60,000 mm", lens_mm=60_000),
)


def _written(form: _Form, folder: Path) -> Path:
    picture = Image.open(phosa.example_files()[0])
    if form.panorama:
        pixels = np.asarray(picture)
        park = np.hstack([pixels[:, :_STRIP_PX], pixels[:, _STRIP_PX - 1 :: -1]] * (_STRIPS // 2))
        picture = Image.fromarray(np.hstack([park, pixels, park]))
    picture = picture.resize([round(form.zoom * side) for side in picture.size]).convert(form.mode)
    (tags := Image.Exif())[Base.Orientation] = 6 if form.on_its_side else 1
    if form.lens_mm:
        tags.get_ifd(IFD.Exif)[Base.FocalLengthIn35mmFilm] = form.lens_mm
    picture = picture.transpose(Image.Transpose.ROTATE_90) if form.on_its_side else picture
    picture.save(path := folder / f"photo{form.suffix}", exif=tags)
    return path


def _counterparts(clean: Scene, scene: Scene, form: _Form) -> dict[str, Instance]:
    """By the clean scene's ids."""
    left_px = form.panorama * _STRIPS * _STRIP_PX

    def same(known: Instance, other: Instance) -> bool:
        box = Box(*(np.divide(other.observation.mask.box, form.zoom) - (left_px, 0, 0, 0)))
        return other.category == known.category and box.iou(known.observation.mask.box) > _MATCH_IOU

    return {known.id: other for known in clean.instances for other in scene.instances if same(known, other)}


def forms(options: Options) -> Iterator[Row]:
    clean = phosa.reconstruct(phosa.example_files()[0], device=options.device).project.scene
    uses = {(each.person, each.object, each.way) for each in clean.contacts}
    for form in _FORMS[: 1 if options.quick else None]:
        scene = phosa.reconstruct(_written(form, options.scratch), device=options.device).project.scene
        found, its_uses = _counterparts(clean, scene, form), {(c.person, c.object, c.way) for c in scene.contacts}
        kept = [(found[a].id, found[b].id, way) in its_uses for a, b, way in uses if {a, b} <= found.keys()]
        changes = [abs(each.size_m / clean.instance(name).size_m - 1) for name, each in found.items()]
        yield Row(f"{form.name}: the clean photo's instances", len(found), at_least=len(clean.instances))
        yield Row("  those that it adds", len(scene.instances) - len(found))
        yield Row("  its pairs that are used in the same way", sum(kept), at_least=len(uses))
        yield Row("  the largest change in a size", 100 * max(changes, default=0), "%", at_most=15)

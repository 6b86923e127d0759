"""A sheet of the worst synthetic scenes: as the camera saw each, then its truth and its fit from the side."""

import math
from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from phosa.evaluation.benchmark import ScoredScene
from phosa.formats.geometry.surface import Surface
from phosa.model.appearance import colours, world_from_camera
from phosa.model.camera import Camera
from phosa.pictures.lettering import FAINT_INK, INK, PAPER, font
from phosa.pictures.stage import viewer_from_level
from phosa.pictures.surfaces import joined, lit_colours, paint

_SHOWN: Final = 12
_COLUMNS: Final = 2
_PANEL_PX: Final = 260
_CAPTION_PX: Final = 30
_GUTTER_PX: Final = 14
_FILL: Final = 0.88
_TITLES: Final = ("camera", "truth, from the side", "fit, from the side")


def draw_worst(scored: Sequence[ScoredScene]) -> Image.Image:
    worst = sorted(scored, key=lambda each: -each.errors.object_cm)[:_SHOWN]
    wide_px, high_px = 3 * _PANEL_PX + _GUTTER_PX, _PANEL_PX + _CAPTION_PX + _GUTTER_PX
    sheet = Image.new("RGB", (_COLUMNS * wide_px, math.ceil(len(worst) / _COLUMNS) * high_px), "white")
    pen = ImageDraw.Draw(sheet)
    for place, each in enumerate(worst):
        left, top = place % _COLUMNS * wide_px + _GUTTER_PX // 2, place // _COLUMNS * high_px + _CAPTION_PX
        pen.text((left, top - 6), _caption(each), INK, font(17), "ls")
        for column, (title, panel) in enumerate(zip(_TITLES, _panels(each), strict=False)):
            x = left + column * _PANEL_PX
            sheet.paste(PAPER, (x, top, x + _PANEL_PX - 2, top + _PANEL_PX))
            sheet.paste(panel, (x, top), panel)
            pen.text((x + 5, top + 3), title, FAINT_INK, font(14))
    return sheet


def _caption(scored: ScoredScene) -> str:
    scene, (person_cm, object_cm, missing) = scored.scene, scored.errors
    what = f"{scene.thing.category}, {scene.way.replace('_', ' ')}{'' if scene.touching else ' (apart)'}"
    verdict = "not both fitted" if missing else f"person {person_cm:.0f} cm, object {object_cm:.0f} cm"
    return f"#{scene.number}   {what}:   {verdict}"


def _panels(scored: ScoredScene) -> Iterator[Image.Image]:
    truth, palette = scored.scene.truth, colours(scored.scene.truth)
    groups = filter(None, (truth.instances, scored.aligned))
    surfaces = [joined([Surface.of(each, palette[each.id]) for each in group]) for group in groups]
    yield _from_camera(surfaces[0], truth.camera)
    sideways = viewer_from_level(90, 12) @ world_from_camera(truth)[:3, :3]
    surfaces = [each.moved(sideways, np.zeros(3)) for each in surfaces]
    both_m = np.vstack([each.vertices_m[:, :2] for each in surfaces])
    middle_m, px_per_m = (both_m.min(axis=0) + both_m.max(axis=0)) / 2, _FILL * _PANEL_PX / np.ptp(both_m, axis=0).max()
    for each in surfaces:
        vertices_px, size_px = (each.vertices_m[:, :2] - middle_m) * px_per_m + _PANEL_PX / 2, (_PANEL_PX, _PANEL_PX)
        yield paint(vertices_px, each.vertices_m[:, 2], each.faces, lit_colours(each), size_px, perspective=False)


def _from_camera(surface: Surface, camera: Camera) -> Image.Image:
    vertices_m, size_px = surface.vertices_m, (camera.width, camera.height)
    drawn = paint(
        camera.project(vertices_m), vertices_m[:, 2], surface.faces, lit_colours(surface), size_px, perspective=True
    )
    return ImageOps.pad(drawn, (_PANEL_PX, _PANEL_PX))

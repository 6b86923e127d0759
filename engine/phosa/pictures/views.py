"""The scene from the front, the side and above, without perspective and all at one scale."""

from typing import Final, NamedTuple

import numpy as np
from jaxtyping import Float
from PIL import Image, ImageDraw

from phosa.model.appearance import subjects
from phosa.model.scene import Scene
from phosa.pictures.lettering import FAINT_INK, INK, PAPER, font
from phosa.pictures.stage import Stage, viewer_from_level
from phosa.pictures.surfaces import lit_colours, paint, window

_PANEL_PX: Final = 512
_TEXT_PX: Final = 15
_DIVIDER: Final = (218, 222, 228)


class _View(NamedTuple):
    hint: str
    rotation: Float[np.ndarray, "3 3"]


# Even the level views look down a little, so that the ground shows.
_VIEWS: Final = {
    "front": _View("from the camera", viewer_from_level(0, 12)),
    "side": _View("camera to the left", viewer_from_level(90, 12)),
    "top": _View("camera at the bottom", viewer_from_level(0, 90)),
}


def draw_views(scene: Scene) -> Image.Image:
    """Three square panels in a row: front, side and top."""
    stage, picture = _stage(scene), Image.new("RGB", (len(_VIEWS) * _PANEL_PX, _PANEL_PX))
    for place, view in enumerate(_VIEWS):
        picture.paste(_draw(stage, view), (place * _PANEL_PX, 0))
        if place:
            picture.paste(_DIVIDER, (place * _PANEL_PX, 0, place * _PANEL_PX + 1, _PANEL_PX))
    return picture


def warm_up() -> None:
    """Loads the compiled rasteriser, which the first picture would otherwise wait for."""
    paint(np.eye(3, 2), np.ones(3), np.array([[0, 1, 2]]), np.zeros((3, 3)), (1, 1), perspective=False)


def _stage(scene: Scene) -> Stage | None:
    chosen = subjects(scene)
    return Stage.around(scene, chosen, [view.rotation for view in _VIEWS.values()]) if chosen else None


def _draw(stage: Stage | None, name: str) -> Image.Image:
    picture, view = Image.new("RGB", (_PANEL_PX, _PANEL_PX), PAPER), _VIEWS[name]
    pen = ImageDraw.Draw(picture)
    if stage:
        _draw_stage(picture, stage, view)
        _draw_legend(pen, stage)
    else:
        pen.text((_PANEL_PX / 2, _PANEL_PX / 2), "Nothing was reconstructed", FAINT_INK, font(_TEXT_PX), "mm")
    title, title_font = f"{name.capitalize()}  ", font(round(1.25 * _TEXT_PX))
    pen.text((_TEXT_PX, 2 * _TEXT_PX), title, INK, title_font, "ls")
    pen.text((_TEXT_PX + pen.textlength(title, title_font), 2 * _TEXT_PX), view.hint, FAINT_INK, font(_TEXT_PX), "ls")
    return picture


def _draw_stage(picture: Image.Image, stage: Stage, view: _View) -> None:
    px_per_m, framed_m = picture.width / stage.span_m, view.rotation[:2] @ stage.framed_m.T
    corner_m = (framed_m.min(axis=1) + framed_m.max(axis=1) - stage.span_m) / 2

    across_m, down_m = (corner_m[:, None] + (np.arange(picture.width) + 0.5) / px_per_m).astype(np.float32)
    floor_from_panel = np.linalg.inv(view.rotation[:2, ::2]).astype(np.float32)
    # Seen from nearly level, the floor is a narrow band.
    rows = np.flatnonzero(abs(down_m) < stage.floor.radius_m * np.linalg.norm(view.rotation[1, ::2]))
    if len(rows) > 1:
        floor_m = np.tensordot(floor_from_panel, np.meshgrid(across_m, down_m[rows]), 1)
        picture.paste(INK, (0, int(rows[0])), stage.floor.darkness(*floor_m))

    surface = stage.surface.moved(view.rotation, np.zeros(3))
    vertices_px = (surface.vertices_m[:, :2] - corner_m) * px_per_m
    left, top, right, bottom = window(vertices_px, picture.size)
    size_px, depths_m = (right - left, bottom - top), surface.vertices_m[:, 2]
    layer = paint(vertices_px - (left, top), depths_m, surface.faces, lit_colours(surface), size_px, perspective=False)
    picture.paste(layer, (left, top), layer)


def _draw_legend(pen: ImageDraw.ImageDraw, stage: Stage) -> None:
    """The scale bar, which is one square of the grid, and how many instances are not shown."""
    left, base, tick = _TEXT_PX, _PANEL_PX - _TEXT_PX, _TEXT_PX // 3
    right = left + round(stage.floor.step_m * _PANEL_PX / stage.span_m)
    pen.line([(left, base - tick), (left, base), (right, base), (right, base - tick)], INK, 1)
    pen.text((right + 2 * tick, base + 1), f"{stage.floor.step_m:g} m", INK, font(_TEXT_PX), "ls")
    if stage.left_out:
        pen.text(
            (_PANEL_PX - _TEXT_PX, base + 1), f"{stage.left_out} more out of view", FAINT_INK, font(_TEXT_PX), "rs"
        )

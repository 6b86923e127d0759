"""The scene from the front, the side and above, without perspective and all at one scale."""

import math
from typing import Final, Literal, NamedTuple, TypeAlias

import numpy as np
from jaxtyping import Float
from PIL import Image, ImageDraw

from phosa.model.appearance import subjects, world_from_camera
from phosa.model.scene import Scene
from phosa.pictures.floor import Floor, round_length_m
from phosa.pictures.lettering import FAINT_INK, INK, PAPER, font
from phosa.pictures.surfaces import Surface, joined, paint, surfaces

ViewName: TypeAlias = Literal["front", "side", "top"]

_PANEL_PX: Final = 512
_FILL: Final = 0.8  # of a panel, by the subjects
_SMALLEST_SPAN_M: Final = 0.3
_DIVIDER: Final = (218, 222, 228)


class _View(NamedTuple):
    hint: str
    from_right: bool  # of the photographer; otherwise from where they stood
    pitch_deg: float  # a little even in the level views, so that the ground shows

    @property
    def rotation(self) -> Float[np.ndarray, "3 3"]:
        """From the level frame to the viewer's: x right, y down, z away."""
        right, level_away = np.array([(0, 0, -1), (-1, 0, 0)] if self.from_right else [(1, 0, 0), (0, 0, -1)])
        pitch_rad = math.radians(self.pitch_deg)
        away = math.cos(pitch_rad) * level_away - (0, math.sin(pitch_rad), 0)
        return np.array([right, np.cross(away, right), away])


_VIEWS: Final[dict[ViewName, _View]] = {
    "front": _View("from the camera", False, 12),
    "side": _View("camera to the left", True, 12),
    "top": _View("camera at the bottom", False, 90),
}


class _Stage(NamedTuple):
    """What the views show, in a level frame whose origin is on the ground under the subjects."""

    surface: Surface
    floor: Floor
    framed_m: Float[np.ndarray, "n 3"]
    span_m: float  # of a panel
    left_out: int  # instances


def draw_view(scene: Scene, view: ViewName, size_px: int = _PANEL_PX) -> Image.Image:
    return _draw(_stage(scene), view, size_px)


def draw_views(scene: Scene) -> Image.Image:
    """Three square panels in a row: front, side and top."""
    stage, picture = _stage(scene), Image.new("RGB", (len(_VIEWS) * _PANEL_PX, _PANEL_PX))
    for place, view in enumerate(_VIEWS):
        picture.paste(_draw(stage, view, _PANEL_PX), (place * _PANEL_PX, 0))
        if place:
            picture.paste(_DIVIDER, (place * _PANEL_PX, 0, place * _PANEL_PX + 1, _PANEL_PX))
    return picture


def _stage(scene: Scene) -> _Stage | None:
    if not (chosen := subjects(scene)):
        return None
    levelling = world_from_camera(scene)
    level = [surface.moved(levelling[:3, :3], levelling[:3, 3]) for surface in surfaces(scene)]
    framed_m = np.vstack([level[scene.instances.index(subject)].vertices_m for subject in chosen])
    low_m, high_m = framed_m.min(axis=0), framed_m.max(axis=0)
    origin_m = (low_m + high_m) / 2
    origin_m[1] = 0 if scene.ground else low_m[1]
    # The ground stays in the picture under a jump, but not if it would leave the subjects tiny.
    if abs(low_m[1] - origin_m[1]) < (high_m - low_m).max():
        framed_m = np.vstack([framed_m, origin_m])
    widest_m = max(np.ptp(view.rotation[:2] @ framed_m.T, axis=1).max() for view in _VIEWS.values())
    span_m = max(widest_m, _SMALLEST_SPAN_M) / _FILL
    shown = [each for each in level if (abs(each.vertices_m.mean(axis=0) - origin_m)[::2] < span_m / 2).all()]
    surface = joined(shown).moved(np.eye(3), -origin_m)
    floor = Floor.under(surface, 0.75 * span_m, round_length_m(span_m / 4))
    return _Stage(surface, floor, framed_m - origin_m, span_m, len(level) - len(shown))


def _draw(stage: _Stage | None, name: ViewName, size_px: int) -> Image.Image:
    picture, view = Image.new("RGB", (size_px, size_px), PAPER), _VIEWS[name]
    pen, text_px = ImageDraw.Draw(picture), max(size_px // 34, 10)
    if stage:
        _draw_stage(picture, stage, view)
        _draw_legend(pen, stage, size_px, text_px)
    else:
        pen.text((size_px / 2, size_px / 2), "Nothing was reconstructed", FAINT_INK, font(text_px), "mm")
    title, title_font = f"{name.capitalize()}  ", font(round(1.25 * text_px))
    pen.text((text_px, 2 * text_px), title, INK, title_font, "ls")
    pen.text((text_px + pen.textlength(title, title_font), 2 * text_px), view.hint, FAINT_INK, font(text_px), "ls")
    return picture


def _draw_stage(picture: Image.Image, stage: _Stage, view: _View) -> None:
    px_per_m, framed_m = picture.width / stage.span_m, view.rotation[:2] @ stage.framed_m.T
    corner_m = (framed_m.min(axis=1) + framed_m.max(axis=1) - stage.span_m) / 2

    across_m, down_m = (corner_m[:, None] + (np.arange(picture.width) + 0.5) / px_per_m).astype(np.float32)
    nearer_m = down_m / math.sin(math.radians(view.pitch_deg))
    ground = (
        stage.floor.darkness(nearer_m, -across_m).T if view.from_right else stage.floor.darkness(across_m, nearer_m)
    )
    picture.paste(INK, mask=Image.fromarray((255 * ground).astype(np.uint8)))

    surface = stage.surface.moved(view.rotation, np.zeros(3))
    vertices_px = (surface.vertices_m[:, :2] - corner_m) * px_per_m
    layer = paint(
        vertices_px, surface.vertices_m[:, 2], surface.faces, surface.lit_colours(), picture.size, perspective=False
    )
    picture.paste(layer, mask=layer)


def _draw_legend(pen: ImageDraw.ImageDraw, stage: _Stage, size_px: int, text_px: int) -> None:
    """The scale bar, which is one square of the grid, and how many instances are not shown."""
    left, base, tick = text_px, size_px - text_px, text_px // 3
    right = left + round(stage.floor.step_m * size_px / stage.span_m)
    pen.line([(left, base - tick), (left, base), (right, base), (right, base - tick)], INK, max(text_px // 8, 1))
    pen.text((right + 2 * tick, base + 1), f"{stage.floor.step_m:g} m", INK, font(text_px), "ls")
    if stage.left_out:
        pen.text((size_px - text_px, base + 1), f"{stage.left_out} more out of view", FAINT_INK, font(text_px), "rs")

"""The photo's camera in the 3D view: its frustum, with the photo in it."""

from typing import Final

import numpy as np
import pyvista as pv
from jaxtyping import Float
from PIL import Image
from vtkmodules.vtkRenderingCore import vtkActor, vtkRenderer

from phosa.model.camera import NEAR_PLANE_M
from phosa_gui.scene_tools.ink import Line
from phosa_gui.viewport.actors import add_actor, place
from phosa_gui.viewport.guides import Segments, rgb, show_lines
from phosa_gui.viewport.lens import Look, Sight
from phosa_gui.viewport.pyramid import Pixels

_PHOTO_DEPTH: Final = 0.25  # as a share of the nearest subject's
_BACKDROP_STRENGTH: Final = 0.35  # the rest is the background, so that the meshes stand out
_CORNERS: Final = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Frustum:
    def __init__(self, renderer: vtkRenderer) -> None:
        self._quad = pv.PolyData(np.zeros((4, 3)), faces=[4, 0, 1, 2, 3])
        self._quad.active_texture_coordinates = _CORNERS * (1.0, -1.0) + (0, 1)
        self._picture = add_actor(renderer, self._quad)
        self._sight, self._body = (add_actor(renderer, pv.PolyData()) for _ in range(2))
        _keep_behind(self._picture, 0.99998)
        _keep_behind(self._sight, 0.99999)
        self._photo: Pixels | None = None
        self._faded_to: str | None = None

    def show(self, sight: Sight, look: Look, pixel_ratio: float) -> None:
        for actor in (self._picture, self._sight, self._body):
            actor.SetVisibility(look.photo is not None and bool(sight.scene.instances))
        if look.photo is None or not sight.scene.instances:
            return
        camera, level, colours = sight.scene.camera, sight.lens.world_from_camera, look.colours
        corners = camera.rays(_CORNERS * (camera.width, camera.height))
        subjects_m = (look.subjects_m - level[:3, 3]) @ level[:3, :3]
        depths_m = subjects_m[:, 2].clip(NEAR_PLANE_M)
        frame_m, faint = corners * _PHOTO_DEPTH * depths_m.min(), (rgb(colours.accent) + 3 * rgb(colours.canvas)) / 4
        # Through the photo's camera it lines up with the meshes, as a backdrop. From near there it would only confuse.
        backdrop = bool(np.allclose(sight.lens.eye_m, 0, atol=1e-6))
        in_the_way = not sight.lens.faces(frame_m) or _overlap(*map(sight.lens.project, (frame_m, subjects_m)))
        self._picture.SetVisibility(backdrop or not in_the_way)
        self._body.SetVisibility(not in_the_way)
        show_lines(self._body, _pyramid(frame_m), level, rgb(colours.accent), 1.5 * pixel_ratio)
        show_lines(self._sight, _pyramid(corners * depths_m.mean()), level, faint, pixel_ratio)
        self._quad.points = corners * depths_m.mean() if backdrop else frame_m
        place(self._picture, level)
        faded_to = colours.canvas if backdrop else None
        if look.photo is not self._photo or faded_to != self._faded_to:
            self._photo, self._faded_to = look.photo, faded_to
            texture = pv.Texture(_faded(look.photo, faded_to) if faded_to else look.photo)
            texture.SetInterpolate(True)
            texture.SetWrap(texture.ClampToEdge)
            self._picture.SetTexture(texture)


def _keep_behind(actor: vtkActor, depth: float) -> None:
    """Behind everything, from wherever it is seen, so that it never hides a mesh or crosses a face."""
    actor.GetShaderProperty().AddFragmentShaderReplacement(
        "//VTK::Depth::Impl", True, f"gl_FragDepth = {depth};", False
    )


def _overlap(first_px: Line, second_px: Line) -> bool:
    """Of their boxes."""
    return bool((first_px.min(0) < second_px.max(0)).all() and (second_px.min(0) < first_px.max(0)).all())


def _faded(pixels: Pixels, background: str) -> Pixels:
    picture = Image.fromarray(pixels)
    return np.array(Image.blend(Image.new("RGB", picture.size, background), picture, _BACKDROP_STRENGTH))


def _pyramid(base_m: Float[np.ndarray, "4 3"]) -> Segments:
    return np.concatenate([np.stack([base_m, end], axis=1) for end in (np.roll(base_m, 1, axis=0), 0 * base_m)])

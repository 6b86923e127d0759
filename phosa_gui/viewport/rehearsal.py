"""Draws a scene that nobody sees, while the user chooses a photo.

OpenGL compiles its shaders at their first use, which in software takes several times as long as a frame. Left until
the first meshes of a fit, that would be the window's longest stall.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtWidgets import QWidget

from phosa.model.appearance import world_from_camera
from phosa.model.mask import Box, Mask
from phosa.model.observation import Observation
from phosa.model.photo import Photo
from phosa.model.primitives import stand_in
from phosa.model.scene import Ground, Instance, Scene
from phosa_gui.theme import Colours
from phosa_gui.viewport.lens import Lens, Look, Sight
from phosa_gui.viewport.mesh_layer import MeshLayer
from phosa_gui.viewport.scene_renderer import SceneRenderer
from phosa_gui.viewport.viewpoint import Viewpoint


def rehearsal(renderer: SceneRenderer, meshes: MeshLayer, page: QWidget, colours: Colours) -> Iterator[None]:
    """One picture at each step, after which the 3D view is left empty."""
    # A texture whose sides are powers of two would get a shader of its own.
    photo, whole = Photo("", np.zeros((6, 7, 3), np.uint8), ""), Box(0, 0, 7, 6)
    seen = Observation("box", "box", Mask(whole, np.ones((1, 1), bool)))
    box = Instance.relaxed(seen, stand_in("box", "box", (1.0, 1.0, 1.0)), np.eye(3), np.array([0.0, 0.5, 4.0]))
    speck = replace(box, observation=replace(seen, id="speck"), scale=0.001)  # which is drawn by its proxy
    scene = Scene(photo.camera(), (box, speck), ground=Ground((0.0, -1.0, 0.0), 1.0))
    level = world_from_camera(scene)
    points_m = box.vertices_m() @ level[:3, :3].T + level[:3, 3]
    # From far enough that the camera and its photo are in view too.
    viewpoint = Viewpoint.preset("side").framing(np.vstack([points_m, level[:3, 3]]), aspect=1.0)
    lens = Lens(viewpoint, level, QRectF(renderer.canvas.rect()))
    meshes.draw(scene, None, whole, QSize(64, 64), fine=False)
    yield
    page.grab()  # which lays it out, sizes OpenGL's buffers, and leaves its letters and icons in Qt's caches
    for fine in (False, True):
        yield
        renderer.draw([Sight(scene, lens)], [], Look(colours, box.id, points_m, photo.pixels, fine))
        renderer.draw(
            [Sight(replace(scene, instances=()), lens)], [], Look(colours, None, points_m, photo.pixels, False)
        )

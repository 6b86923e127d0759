"""The arithmetic behind the photo's tools and its mismatch layer."""

from dataclasses import replace

import numpy as np
import pytest

from phosa.kernels.raster import rasterise
from phosa.model.camera import Camera
from phosa.model.mask import Box, Mask
from phosa_gui.photo_tools import masking
from phosa_gui.photo_tools.grid import Grid
from phosa_gui.viewport.mismatch import mismatch, silhouette
from scripted_engine import final_scene

CAMERA, HUGE = Camera(640, 480, 640, 640, 320, 240), Camera(8000, 6000, 8000, 8000, 4000, 3000)
WHOLE = Grid(Box(0, 0, 640, 480), 640, 480)


def solid(*box):
    return Mask(Box(*box), np.ones((1, 1), bool))


@pytest.mark.parametrize("shift_m", [0.0, -2.4, 1.7])
def test_the_winding_silhouette_is_the_rasterisers(shift_m):
    for each in final_scene(CAMERA).instances:
        instance = replace(each, translation_m=np.add(each.translation_m, (shift_m, 0.3, 0)))
        vertices_m = instance.vertices_m(proxy := instance.shape.proxy)
        expected = rasterise(CAMERA.project(vertices_m), vertices_m[:, 2], proxy.faces, 640, 480).faces >= 0
        assert expected.any() and (silhouette(instance, CAMERA, WHOLE) != expected).sum() <= 3


def test_a_silhouette_on_anothers_mask_is_no_mismatch():
    scene = final_scene(CAMERA)
    person = scene.instances[0]
    scene = scene.with_instance(replace(person, observation=replace(person.observation, mask=solid(320, 160, 99, 99))))
    _, spilt = mismatch(replace(scene, hidden=frozenset({"bench-1"})), WHOLE)
    assert spilt[270:330].any() and not spilt[335:400].any() and spilt[405:].any()


def test_edit_after_edit_of_a_huge_mask_stays_small_and_shifts_no_edge():
    first = mask = masking.joined(HUGE, solid(1001, 703, 5000, 5290), solid(2000, 2000, 50, 50))
    for step in range(10):
        dab = solid(6100 + 37 * step, 3000, 200, 200)
        mask = masking.without(HUGE, masking.joined(HUGE, mask, dab), Mask(dab.box.grown(20), dab.cells))
    assert max(mask.cells.shape) <= 1024 and mask.box == first.box and mask.cells.all()


def test_a_mask_never_leaves_the_photo():
    assert masking.joined(CAMERA, solid(600, 400, 30, 30), solid(620, 420, 99, 99)).box == Box(600, 400, 40, 80)


def test_a_click_never_floods_the_photo_nor_another_mask():
    scene = final_scene(CAMERA)
    piece = masking.piece_at(scene, "dog-1", solid(0, 0, 640, 480), (130, 350), include=True)
    assert piece.contains(np.array([130, 350])) and piece.box.longer_side < 100
    piece = masking.piece_at(scene, "bench-1", solid(286, 280, 200, 120), (440, 310), include=True)
    assert list(piece.contains(np.array([(440, 310), (400, 310), (300, 310)]))) == [True, False, False]


def test_what_lies_wholly_under_a_stroke_is_kept():
    assert [each.id for each in masking.yielding(final_scene(CAMERA), solid(0, 320, 315, 100), but=None)] == ["bench-1"]

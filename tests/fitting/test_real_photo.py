"""From a real photo alone to a scene, through the real networks."""

import numpy as np
import pytest

from phosa.fitting.pipeline import Engine
from phosa.formats.photo import read_photo
from phosa.model.observation import left_and_right
from phosa.model.settings import Settings


def test_a_standing_cyclist_is_astride_the_bicycle_with_a_foot_on_the_ground(coco_folder):
    *_, last = Engine(print).reconstruct(read_photo(coco_folder / "images" / "000000261888.jpg"), Settings())
    scene = last.scene
    cyclist, bicycle = scene.instance("person-1"), scene.instance("bicycle-1")
    own_m = (cyclist.landmarks_m() - bicycle.translation_m) @ bicycle.rotation
    for joint in ("knee", "ankle"):
        left_m, right_m = own_m[left_and_right(joint), 0]
        assert left_m > 0.03 and right_m < -0.03
    assert cyclist.rotation[:, 2] @ bicycle.rotation[:, 2] > 0.8
    lowest_m = [(each.vertices_m() @ np.array(scene.ground.up)).min() for each in (cyclist, bicycle)]
    assert lowest_m == pytest.approx([-scene.ground.camera_height_m] * 2, abs=0.04)
    assert 1.5 < bicycle.size_m < 2.0 and 1.55 < cyclist.size_m < 1.9

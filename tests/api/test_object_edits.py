"""Objects' keypoints and shape modes, from Python and from `phosa export`."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

import phosa
from phosa import PhosaError, edits
from phosa.cli.app import app
from phosa.model.project import Project
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from planted_scenes import grey_photo
from sighted import CAMERA, sighted, standing


@pytest.fixture
def scene(library):
    car = sighted(standing(library.exemplar("car", "estate"), -30, 10))
    return phosa.Scene(Project(grey_photo(CAMERA), Scene(CAMERA, (car,)), Settings()))


def test_placed_keypoints_turn_a_car_round(scene):
    car = scene["car-1"]
    assert len(car.keypoints_m) == 36 and car.yaw_deg == pytest.approx(-30, abs=1)
    swaps = {"left_rear_wheel": "right_front_wheel", "left_front_wheel": "right_rear_wheel"}
    swaps |= {"right_rear_wheel": "left_front_wheel", "right_front_wheel": "left_rear_wheel"}
    clicks = (edits.SetKeypoint(car.id, name, CAMERA.project(car.keypoints_m[at])) for name, at in swaps.items())
    assert scene.edit(*clicks).refit()[car.id].yaw_deg == pytest.approx(150, abs=8)


def test_a_shape_mode_is_set_and_read(scene):
    assert scene.edit(edits.SetMode("car-1", 1, 2))["car-1"].shape_modes[1] == pytest.approx(2)


@pytest.mark.parametrize(
    "edit",
    [
        edits.SetMode("car-1", 1.0, 2),
        edits.SetMode("car-1", 5, 2),
        edits.SetMode("car-1", 1, "large"),
        edits.SetKeypoint("car-1", "nose", (1, 2)),
        edits.SetKeypoint("car-1", "left_boot", (1, 2, 3)),
    ],
)
def test_bad_edits_are_refused(scene, edit):
    with pytest.raises(PhosaError):
        scene.edit(edit)


def test_the_command_exports_keypoints_and_yaw(scene, tmp_path):
    scene.save(project := tmp_path / "street.phosa")
    out = tmp_path / "street.keypoints.json"
    assert not CliRunner().invoke(app, ["export", str(project), "--out", str(out)], catch_exceptions=False).exit_code
    (car,) = json.loads(out.read_text())["objects"]
    assert car["yaw_deg"] == pytest.approx(scene["car-1"].yaw_deg, abs=0.01)
    np.testing.assert_allclose(car["keypoints"]["left_boot"], scene["car-1"].keypoints_m["left_boot"], atol=1e-4)

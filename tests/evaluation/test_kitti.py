from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from phosa.evaluation.kitti import cases, figures, read_frames
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.scene import Scene
from phosa.shapes.observing import unobserved

LABELS = """Car 0.00 0 0 100 100 200 160 1.5 1.8 4.5 2 1.6 19.5 -1.0
Car 0.00 1 0 300 100 400 160 1.5 1.8 4.5 6 1.6 19.5 0.5
Car 0.20 0 0 500 100 600 160 1.5 1.8 4.5 9 1.6 19.5 0.5
Car 0.00 2 0 700 100 800 160 1.5 1.8 4.5 9 1.6 19.5 0.5
Car 0.00 0 0 900 100 930 120 1.5 1.8 4.5 9 1.6 19.5 0.5
Van 0.00 0 0 950 100 999 160 1.5 1.8 4.5 9 1.6 19.5 0.5
"""


@pytest.fixture
def data(tmp_path):
    calibration = "P2: 700 0 600 300 0 700 180 90 0 0 1 0.5"  # the photo's camera is 0.5 m behind the labels'
    for name, text in {"image_2/1.png": "", "calib/1.txt": calibration, "label_2/1.txt": LABELS}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    return tmp_path


def test_planted_errors_are_measured(data, library):
    def car(left_px, turn_rad, depth_m):
        """KITTI turns a car that faces +X about the camera's Y."""
        rotation = Rotation.from_euler("y", turn_rad).as_matrix() @ [(0, 0, 1), (0, -1, 0), (1, 0, 0)]
        thing = unobserved(f"car-{left_px}", library.exemplar("car", "saloon"))
        seen = replace(thing.observation, mask=Mask(Box(left_px, 100, 100, 60), np.ones((1, 1), bool)))
        return replace(thing, observation=seen, rotation=rotation, translation_m=np.array([0, 0, depth_m]))

    (frame,) = read_frames(data)
    assert (frame.focal_px, frame.principal_px) == (700, (600.5, 180.5))
    scene = Scene(None, (car(100, -1.0, 20.0), car(300, 0.5 + np.radians(174), 18.0), car(560, 0.5, 20.0)))
    expected = {"found": 2 / 3, "back_to_front": 0.5, "yaw_error_deg": 3.0, "depth_error": 0.05}
    assert figures(cases(frame, scene)) == pytest.approx(expected, abs=1e-4)


def test_missing_and_damaged_files_are_named(data):
    (data / "label_2/1.txt").write_text("Car 1 2")
    with pytest.raises(PhosaError, match="not in KITTI's format"):
        read_frames(data)
    (data / "calib/1.txt").unlink()
    with pytest.raises(PhosaError, match=r"1\.txt"):
        read_frames(data)
    with pytest.raises(PhosaError, match="no photos"):
        read_frames(data / "calib")

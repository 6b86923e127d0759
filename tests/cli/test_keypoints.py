"""Training and measuring the keypoint network."""

import json

import pytest
import torch
from typer.testing import CliRunner

from phosa.cli.app import app
from phosa.evaluation.keypoints import TENTH, score
from phosa.model.errors import PhosaError
from phosa.perception.keypoint_network import YAW_BINS, Prediction
from phosa.training.examples import Examples


def phosa(*words):
    return CliRunner().invoke(app, [*map(str, words), "--device", "cpu"], catch_exceptions=False)


def test_planted_errors_are_scored():
    """Two chairs, of 4 points each. The second is truncated, back to front, and has two hidden points 0.15 out."""
    exists, unused = torch.arange(6).expand(2, 6) < 4, torch.zeros(2)
    points_px, skeletons = torch.zeros(2, 6, 2), torch.zeros(2, 6, 3)
    examples = Examples(
        dict.fromkeys(("tokens", "masks", "windows_px", "yaws_rad", "elevations_rad"), unused),
        categories=torch.tensor([1, 1]),
        occlusions=torch.tensor([0, 1]),
        sides_px=torch.tensor([100.0, 200]),
        exists=exists,
        visible=exists & (torch.arange(6) < 2),
        skeletons=skeletons,
        points_px=points_px.clone(),
    )
    points_px[1, 2:, 0] = 29.9
    yaw_logits = 50 * torch.eye(YAW_BINS)[[1, YAW_BINS // 2]]
    scores = score(Prediction(yaw_logits, unused, unused, skeletons + 0.05, points_px, unused, unused), examples)
    assert list(scores) == ["fully visible", "truncated", "all occluded", "chair"]
    assert scores["truncated"].pck_2d[14:16] == [0.5, 1] and scores["truncated"].pck_2d_visible[TENTH] == 1
    assert scores["chair"].pck_2d[TENTH] == 0.75 and scores["chair"].pck_3d[8:10] == [0, 1]
    assert scores["fully visible"].yaw_deg == pytest.approx(15) and scores["chair"].back_to_front == 0.5


@pytest.mark.usefixtures("coco_folder")  # only runs that have the photos download models
def test_a_trained_network_is_measured(tmp_path):
    weights = tmp_path / "new.safetensors"
    phosa("train-keypoints", "--out", weights, "--renders", 4, "--steps", 2, "--heads-at-end")
    printed = phosa("evaluate", "keypoints", "--out", tmp_path, "--weights", weights, "--renders", 5).output
    groups = json.loads((tmp_path / "keypoints.json").read_text())["groups"]
    assert [groups[name]["renders"] for name in ("car", "chair", "couch")] == [2, 2, 1]
    assert groups["car"]["pck_2d"][TENTH] < 0.5  # so these are not the built-in weights
    assert f"{groups['car']['pck_2d'][TENTH]:.3f}" in printed and (tmp_path / "keypoints.png").exists()


def test_other_files_are_neither_replaced_nor_run(tmp_path):
    (path := tmp_path / "notes").write_text("mine")
    with pytest.raises(PhosaError, match="exists already"):
        phosa("train-keypoints", "--out", path)
    with pytest.raises(PhosaError, match="holds no keypoint network"):
        phosa("evaluate", "keypoints", "--out", tmp_path, "--weights", path)
    assert path.read_text() == "mine"

"""The keypoint network on renders whose truth is known. Those that need DINOv2 download it on their first run."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from phosa.library.resources import resources_folder
from phosa.model.mask import Box, Mask
from phosa.model.observation import Observation
from phosa.model.photo import Photo
from phosa.model.topology import TOPOLOGIES
from phosa.perception.keypoint_network import YAW_BINS, likeliest_yaws_rad
from phosa.perception.object_crops import crop
from phosa.perception.perceiver import Perceiver
from phosa.training.renders import renders
from phosa.training.staging import Occlusion

BLANK = Photo("a.jpg", np.zeros((200, 300, 3), np.uint8), "")


def boxed(category, *box):
    return Observation(category, category, Mask(Box(*box), np.ones((1, 1), bool)))


@pytest.mark.parametrize("scale", [1, 12])
@pytest.mark.parametrize("box", [(100, 60, 90, 70), (0, 0, 130, 100), (110, 70, 190, 130)])
def test_a_crop_shows_its_window_even_past_the_edge(box, scale):
    pixels = np.zeros((200 * scale, 300 * scale, 3), np.uint8)
    pixels[80 * scale : 90 * scale, 115 * scale : 125 * scale] = 255
    cropped = crop(pixels, "car", boxed("car", *np.multiply(box, scale)).mask)
    levels = cropped.pixels[..., 0]
    middle_px = np.average(cropped.window.cell_centres(*levels.shape).reshape(-1, 2), axis=0, weights=levels.ravel())
    assert middle_px / scale == pytest.approx((120, 85), abs=0.3)


def test_the_yaw_is_that_of_the_higher_peak():
    logits = torch.full((1, YAW_BINS), -20.0)
    logits[0, [0, -1, YAW_BINS // 2]] = torch.tensor([1, 1, 0.9])
    assert likeliest_yaws_rad(logits).item() == pytest.approx(-np.pi / YAW_BINS, abs=1e-4)


def test_only_objects_that_can_be_read_load_the_network():
    perceiver = Perceiver(print)
    perceiver.networks = None
    crowd = replace(boxed("chair", 0, 0, 90, 90), crowd=True)
    assert not list(perceiver.complete(BLANK, [boxed("car", 0, 0, 20, 9), boxed("bench", 0, 0, 90, 90), crowd]))


def test_without_the_model_the_user_is_told_once_and_the_work_goes_on(tmp_path):
    (tmp_path / "dinov2-small").mkdir()
    reports = []
    perceiver = Perceiver(reports.append, models_folder=tmp_path)
    for _ in range(2):
        assert not list(perceiver.complete(BLANK, [boxed("car", 0, 0, 90, 50)]))
    (notice,) = reports
    assert "masks alone" in notice.text and str(tmp_path / "dinov2-small") in notice.text


def test_the_weights_are_small():
    assert (resources_folder() / "keypoint_network.safetensors").stat().st_size < 10e6


@pytest.mark.usefixtures("coco_folder")  # only runs that have the photos download models
def test_the_keypoints_of_renders_are_found_in_a_photo_of_them_all():
    pictures = list(islice((each for each in renders("held-out") if each.occlusion is Occlusion.NONE), 12))
    pixels, objects = np.zeros((300, 300 * len(pictures), 3), np.uint8), []
    for place, each in enumerate(pictures):
        pixels[: len(each.pixels), 300 * place :][:, : each.pixels.shape[1]] = each.pixels
        mask = Mask(each.mask.box._replace(x=each.mask.box.x + 300 * place), each.mask.cells)
        objects.append(Observation(str(place), each.category, mask))
    perceiver, photo = Perceiver(print), Photo("a.png", pixels, "")
    *_, (progress, seen) = perceiver.complete(photo, objects)

    near, agreed = [], []
    for place, (each, found) in enumerate(zip(pictures, (each.keypoints for each in seen), strict=True)):
        assert found.names == TOPOLOGIES[each.category].names and (found.spread_px > 0).all()
        near.extend(np.linalg.norm(found.points_px - (300 * place, 0) - each.points_px, axis=1) < 0.1 * each.side_px)
        agreed.extend((found.visibility > 0.5) == each.visible)
    assert progress == 1 and np.mean(near) > 0.85 and np.mean(agreed) > 0.8
    assert not list(perceiver.complete(photo, seen))

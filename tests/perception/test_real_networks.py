"""The real models on real photos. The first run downloads them."""

import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Annotation
from phosa.model.photo import Photo
from phosa.perception import detr, sam
from phosa.perception.outlines import cut_out, reach_of
from phosa.perception.perceiver import Perceiver

CYCLIST = "000000261888.jpg"
LIMBS = slice(LANDMARKS.index("left_shoulder"), LANDMARKS.index("right_ankle") + 1)


@pytest.fixture(scope="module")
def perceiver(coco_folder):
    loaded = Perceiver([].append)
    loaded.load()
    return loaded


def labelled(coco_folder, name):
    """The photo, and the largest label of each category."""
    photo = read_photo(path := coco_folder / "images" / name)
    labels = CocoFile.read(coco_folder / "annotations.json").annotations_for(path, photo)
    return photo, {label.category: label for label in sorted(labels, key=lambda label: label.box.area)}


def observed(perceiver, photo):
    *_, (_, _, observations) = perceiver.observe(photo, None)
    return {observation.id: observation for observation in observations}


def cells_of(mask, photo):
    return mask.contains(Box(0, 0, photo.width, photo.height).cell_centres(photo.width, photo.height))


def iou(one, other, photo):
    one, other = cells_of(one, photo), cells_of(other, photo)
    return (one & other).sum() / (one | other).sum()


def share_correct(points_px, label):
    errors_px = np.linalg.norm(points_px - label.landmarks.points_px, axis=1)[LIMBS]
    return (errors_px < 0.1 * label.box.longer_side)[label.landmarks.confidence[LIMBS] > 0].mean()


def test_cyclist_is_seen_alike_in_either_precision(perceiver, coco_folder, monkeypatch):
    photo, labels = labelled(coco_folder, CYCLIST)
    seen = observed(perceiver, photo)
    assert "person-2" not in seen and "bicycle-2" not in seen
    assert iou(seen["person-1"].mask, labels["person"].mask, photo) > 0.7
    assert seen["bicycle-1"].mask.box.iou(labels["bicycle"].box) > 0.8
    assert not (cells_of(seen["person-1"].mask, photo) & cells_of(seen["bicycle-1"].mask, photo)).any()
    assert share_correct(seen["person-1"].landmarks.points_px, labels["person"]) > 0.8
    assert list(perceiver.models_used) == ["detect", "segment", "landmarks"]

    for module in (detr, sam):
        monkeypatch.setattr(module, "fastest_dtype", lambda device: torch.float32)
    # The models are cached by now, so loading them again needs no network.
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("looked up a host"))
    exact = observed(Perceiver([].append), photo)
    for name in ("person-1", "bicycle-1"):
        assert iou(seen[name].mask, exact[name].mask, photo) > 0.93


def test_a_mirrored_look_at_a_window_answers_in_the_photos_pixels(coco_folder, tmp_path):
    photo, labels = labelled(coco_folder, CYCLIST)
    found = detr.Detr(tmp_path, "cpu", print).look(photo, Box(300, 100, 340, 320), 400**2, mirrored=True)
    surest = max((each for each in found if each.category == "bicycle"), key=lambda each: each.score)
    assert surest.box.iou(labels["bicycle"].box) > 0.8


def test_a_close_look_answers_in_the_photos_pixels(perceiver, coco_folder):
    photo, labels = labelled(coco_folder, CYCLIST)
    box = labels["person"].box
    # Against the photo's edge the window is lopsided, so the box must be mirrored with the pixels.
    photo = Photo("", photo.pixels[:, : int(box.x + box.width) + 2], "")
    mask = cut_out(perceiver.networks.segmenter.segment_closely(photo, box), reach_of(box, photo))
    assert mask.box.iou(box) > 0.9 and iou(mask, labels["person"].mask, photo) > 0.5


def test_a_tiny_bicycle_in_a_huge_photo_is_outlined_as_finely(perceiver, coco_folder):
    photo, labels = labelled(coco_folder, CYCLIST)
    pixels = np.zeros((6000, 8000, 3), np.uint8)
    pixels[5000 : 5000 + photo.height, 7000 : 7000 + photo.width] = photo.pixels
    box = Box(*np.add(labels["bicycle"].box, (7000, 5000, 0, 0)))
    *_, (_, _, [seen]) = perceiver.observe(Photo("", pixels, ""), [Annotation("bicycle", box)])
    moved_back = Mask(Box(*np.subtract(seen.mask.box, (7000, 5000, 0, 0))), seen.mask.cells)
    assert iou(moved_back, labels["bicycle"].mask, photo) > 0.6


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000)])
def test_a_sliver_of_a_photo_shows_nothing(perceiver, shape):
    assert not observed(perceiver, Photo("", np.zeros((*shape, 3), np.uint8), ""))


def test_landmarks_turn_with_the_photo(perceiver, coco_folder):
    photo, labels = labelled(coco_folder, CYCLIST)
    mask = labels["person"].mask
    upright = perceiver.networks.landmark_finder.find(photo, mask)
    lying = perceiver.networks.landmark_finder.find(
        Photo("", np.rot90(photo.pixels), ""),
        Mask.cropped_from(np.rot90(cells_of(mask, photo)), Box(0, 0, photo.height, photo.width)),
    )
    back = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    back_px = lying.points_px @ back[:2, :2] + (photo.width, 0)
    assert np.median(np.linalg.norm(back_px - upright.points_px, axis=1)) < 0.03 * mask.box.longer_side
    assert np.median(np.linalg.norm(lying.points_m @ back - upright.points_m, axis=1)) < 0.08
    for axis in (0, 1):
        assert np.corrcoef(upright.points_m[:, axis], upright.points_px[:, axis])[0, 1] > 0.8


def test_given_masks_load_no_torch_and_print_nothing(perceiver, coco_folder):
    script = """
import sys
from pathlib import Path
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.perception.perceiver import Perceiver

masks, path = map(Path, sys.argv[1:])
photo = read_photo(path)
*_, (_, _, seen) = Perceiver([].append).observe(photo, CocoFile.read(masks).annotations_for(path, photo))
assert any(each.landmarks for each in seen) and "torch" not in sys.modules
"""
    paths = coco_folder / "masks.json", coco_folder / "images" / CYCLIST
    run = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


def test_models_count_as_downloaded_only_when_all_are_here(perceiver, tmp_path):
    assert perceiver.downloaded
    assert not Perceiver([].append, models_folder=tmp_path).downloaded


def test_wrong_weights_in_the_models_folder_are_refused(perceiver, tmp_path):
    real, other = (model.folder(tmp_path, [].append) for model in (detr.DETR, sam.SAM))
    (own := tmp_path / "detr-resnet-50").mkdir()
    (own / "config.json").write_bytes((real / "config.json").read_bytes())
    for content, cause in ((b"cut", "damaged"), ((other / "model.safetensors").read_bytes(), "another model")):
        (own / "model.safetensors").write_bytes(content)
        with pytest.raises(PhosaError, match=cause):
            Perceiver([].append, models_folder=tmp_path).load()

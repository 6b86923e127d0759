"""Against the real Detectron2, in its own Python. The weights are random, so its own predictor is the oracle."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from phosa.ecosystem.companion import Companion
from phosa.ecosystem.detectron import DETECTRON2, POINTREND_FILE, Detectron2, model_name
from phosa.library.example import example_files
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.observation import Annotation
from phosa.model.photo import Photo

CONFIG = Path(__file__).with_name("tiny_pointrend.yaml")
CLASSES = ("person", "bicycle", "bench")
PHOTO = Photo("small.png", np.asarray(Image.open(example_files()[0]).resize((192, 128))), "")
BOX = Box(30, 40, 80, 60)


@pytest.fixture(scope="module")
def maker(detectron2_python):
    return Companion(DETECTRON2._replace(adapter=Path(__file__).with_name("make_in_detectron2.py")))


@pytest.fixture(scope="module")
def made(maker, tmp_path_factory):
    folder, corners = tmp_path_factory.mktemp("model"), [30.0, 40.0, 110.0, 100.0]
    found = maker.call("make", config_file=str(CONFIG), folder=str(folder), pixels=PHOTO.pixels, box=corners)
    (folder / "config.yaml").write_text(found["dumped"])
    return SimpleNamespace(folder=folder, **found)


@pytest.fixture(scope="module")
def model(made):
    return Detectron2(CONFIG, made.folder / "model.pkl", "cpu", made.folder)


def painted(mask):
    return mask.on_grid(Box(0, 0, PHOTO.width, PHOTO.height), PHOTO.width, PHOTO.height)


def test_it_finds_what_detectron2s_own_predictor_does(made, model):
    found, kept = model.detect(PHOTO), made.masks.any(axis=(1, 2))
    assert kept.sum() >= 2 and [each.category for each in found] == [CLASSES[kind] for kind in made.classes[kept]]
    assert_allclose([each.score for each in found], made.scores[kept], atol=1e-5)
    assert (np.array([painted(each.mask) for each in found]) == made.masks[kept]).all()


def test_it_outlines_a_users_boxes_and_keeps_their_masks(made, model):
    drawn = Annotation("dog", BOX, Mask(BOX, np.ones((2, 2), bool)))
    kept, outlined = model.outline(PHOTO, [drawn, Annotation("bicycle", BOX)])
    assert kept.mask is drawn.mask and made.outlined.any() and (painted(outlined.mask) != made.outlined).sum() < 5
    with pytest.raises(PhosaError, match="no class 'dog'"):
        model.outline(PHOTO, [Annotation("dog", BOX)])


def test_a_large_photos_masks_are_no_finer_than_the_network_saw(model):
    found = model.detect(Photo("large.png", PHOTO.pixels.repeat(10, axis=0).repeat(10, axis=1), ""))
    assert found and all(each.mask.box.width / each.mask.cells.shape[1] == pytest.approx(8) for each in found)


def test_the_default_is_pointrend_on_cocos_classes_from_the_models_folder(maker, tmp_path):
    maker.call("make_default", path=str(tmp_path / POINTREND_FILE))
    strip = Photo("strip.png", PHOTO.pixels[:10], "")  # so that the network's input is small
    (found,) = Detectron2(None, None, "cpu", tmp_path).outline(strip, [Annotation("bicycle", Box(20, 2, 40, 6))])
    assert found.mask.box == (20, 2, 40, 6) and found.mask.cells.all()


def test_weights_of_another_model_are_refused(made):
    with pytest.raises(PhosaError, match="the weights are not this config's: size mismatch for backbone"):
        Detectron2(None, made.folder / "model.pkl", "cpu", made.folder)


def test_the_command_takes_trainings_files_and_records_them(made, tmp_path):
    Image.fromarray(PHOTO.pixels).save(tmp_path / "small.png")
    config, weights = made.folder / "config.yaml", Path(shutil.copy(made.folder / "model.pth", tmp_path))
    command = [sys.executable, "-m", "phosa", "reconstruct", "small.png", "--out", "out", "--recipe", "independent"]
    command += ["--segmenter", "detectron2", "--detectron2-config", config, "--detectron2-weights", weights]
    subprocess.run(command, cwd=tmp_path, check=True)
    scene = json.loads(text := (tmp_path / "out/small/scene.json").read_text())
    scores = [each["score"] for each in scene["instances"] + scene["occluders"]]
    assert scores and all(np.isclose(score, made.scores, atol=1e-3).any() for score in scores)
    versions, name = scene["provenance"]["versions"], model_name(config, weights)
    assert versions["detect_network"] == versions["segment_network"] == name and str(tmp_path) not in text

    assert subprocess.run(command, cwd=tmp_path).returncode == 0
    weights.write_bytes(b"trained further")
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode and "another segmenter" in " ".join(refused.stderr.split())

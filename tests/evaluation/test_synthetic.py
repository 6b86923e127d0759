"""The synthetic benchmark's scenes: frozen, believable, independent of the fit, and as noisy as the networks."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from trimesh.registration import procrustes

from phosa.evaluation.gap import least_signed_distance_m, surface_samples_m
from phosa.evaluation.synthetic.scenes import CATEGORIES, synthetic_scene
from phosa.model.mask import Box
from phosa.shapes.observing import observed

FINGERPRINTS = Path(__file__).with_name("synthetic_fingerprints.json")
JOINTS = slice(5, 17)


@pytest.fixture(scope="module")
def scenes():
    return [synthetic_scene("report", number) for number in range(40)]


def fingerprint(scene):
    """Metres, and pixels in hundreds."""
    landmarks, people_and_thing = scene.person.observation.landmarks, scene.truth.instances
    means = [np.abs(each.vertices_m()).mean(axis=0) for each in people_and_thing]
    masks = [np.sqrt(each.observation.mask.area_px) / 100 for each in people_and_thing]
    seen = landmarks.points_px.mean(axis=0) / 100, landmarks.confidence.mean(), landmarks.points_m.std(axis=0)
    return np.hstack([*means, *masks, *seen, scene.truth.camera.fx / 100]).round(3).tolist()


def test_scenes_are_frozen(scenes):
    """If this fails, the published figures no longer describe these scenes. Undo the change, or measure all again."""
    for scene, pinned in zip(scenes, json.loads(FINGERPRINTS.read_text()), strict=True):
        assert fingerprint(scene) == pytest.approx(pinned, abs=0.01), (scene.number, scene.way)


def test_generator_loads_neither_the_library_nor_the_fit():
    code = "import sys, phosa.evaluation.synthetic.scenes as s; s.synthetic_scene('tuning', 0); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    barred = ("phosa.fitting", "phosa.losses", "phosa.library.library", "phosa.library.folder", "phosa.shapes.design")
    assert "phosa.shapes.reaching" in loaded
    assert not [name for name in loaded if name.startswith(barred)]


def test_every_category_has_a_fifth_of_its_pairs_apart(scenes):
    for category in CATEGORIES:
        assert sorted(each.touching for each in scenes if each.thing.category == category) == [False, *[True] * 4]


def test_splits_share_no_shape_and_no_scene(scenes):
    tuning = synthetic_scene("tuning", 0)
    assert tuning.thing.shape.name not in {each.thing.shape.name for each in scenes}
    assert fingerprint(tuning) != fingerprint(scenes[0])


def test_bodies_are_believable(scenes):
    for scene in scenes[:20]:
        person, thing, ground = scene.person, scene.thing, scene.truth.ground
        samples_m = surface_samples_m(thing.vertices_m(), thing.shape.display.faces)
        gap_m = least_signed_distance_m(person.vertices_m(), person.shape.display.faces, samples_m)
        assert -0.035 < gap_m < 0.02 if scene.touching else gap_m > 0.05
        skeleton = person.shape.skeleton
        assert ((skeleton.lower_rad <= person.angles_rad) & (person.angles_rad <= skeleton.upper_rad)).all()
        lowest_m = (person.vertices_m() @ ground.up).min() + ground.camera_height_m
        assert -0.02 <= lowest_m < (0.02 if scene.way in ("passing", "pushing", "in_one_hand") else np.inf)


def test_noise_is_as_large_as_the_networks(scenes):
    ious, hits, errors_m = [], [], []
    for scene in scenes:
        camera, noisy, exact = scene.truth.camera, scene.person.observation, observed(scene.truth).observations
        grid = Box(0, 0, camera.width, camera.height), camera.width, camera.height
        given, true = scene.thing.observation.mask.on_grid(*grid), exact[-1].mask.on_grid(*grid)
        ious.append((given & true).sum() / (given | true).sum())
        errors_px = np.linalg.norm(noisy.landmarks.points_px - exact[0].landmarks.points_px, axis=1)
        hits += list(errors_px[JOINTS] < 0.1 * noisy.mask.box.longer_side)
        joints_m = scene.person.landmarks_m()[JOINTS]
        aligned_m = procrustes(noisy.landmarks.points_m[JOINTS], joints_m, reflection=False)[1]
        errors_m.append(np.linalg.norm(aligned_m - joints_m, axis=1).mean())
    assert 0.78 < np.median(ious) < 0.88
    assert 0.76 < np.mean(hits) < 0.88
    assert 0.11 < np.mean(errors_m) < 0.145

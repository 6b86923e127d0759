"""Whole fits, from observations alone."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from layouts import angle_deg, error_m
from phosa.fitting.stages import Fit
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Observation
from phosa.model.scene import Omission, Scene
from phosa.model.settings import Settings
from phosa.model.snapshot import Stage
from phosa.shapes.observing import observed


def fit(library, scene, observations=None, **settings):
    observations = scene.observations if observations is None else observations
    return list(Fit(Scene(scene.camera, pending=tuple(observations)), library, Settings(**settings), "cpu"))


def block(name, category, box, **fields):
    return Observation(name, category, Mask(Box(*box), np.ones((4, 4), bool)), **fields)


def relative_error_m(found, truth, person, thing):
    """Of the object's place, seen from the person and in the person's true size."""
    offsets_m = [
        (scene.instance(thing).translation_m - scene.instance(person).translation_m) / scene.instance(person).scale
        for scene in (found, truth)
    ]
    return np.linalg.norm(offsets_m[0] - offsets_m[1])


@pytest.fixture(scope="module")
def snapshots(library, planted):
    return fit(library, planted)


def test_default_recovers_the_planted_scene(snapshots, planted):
    scene = snapshots[-1].scene
    for truth in planted.instances:
        found = scene.instance(truth.id)
        assert found.shape is truth.shape
        assert error_m(found, truth) < 0.05 * truth.translation_m[2]  # size, and so distance, is known to 5%
        assert angle_deg(found.rotation[:, 2], truth.rotation[:, 2]) < (30 if truth.is_person else 8)
    assert relative_error_m(scene, planted, "person-1", "bicycle-1") < 0.06
    assert relative_error_m(scene, planted, "person-2", "bench-1") < 0.1
    assert angle_deg(np.array(scene.ground.up), np.array(planted.ground.up)) < 4
    assert scene.ground.camera_height_m == pytest.approx(1.5, abs=0.15)


def test_contacts_are_the_planted_ones_and_closed(snapshots):
    contacts = snapshots[-1].scene.contacts
    assert {(each.person, each.body_part, each.part) for each in contacts} == {
        ("person-1", "seat", "seat"),
        ("person-1", "left_palm", "handlebar"),
        ("person-1", "right_palm", "handlebar"),
        ("person-2", "seat", "seat"),
        ("person-2", "back", "backrest"),
    }
    assert max(each.gap_m for each in contacts) < 0.02


def test_snapshots_run_through_the_stages_and_lose_nothing(snapshots, planted):
    order = [(list(Stage).index(each.stage), each.progress) for each in snapshots]
    assert order == sorted(order) and snapshots[-1].stage is Stage.DONE and not snapshots[-1].scene.pending
    for snapshot in snapshots:
        assert sorted(each.id for each in snapshot.scene.observations) == sorted(each.id for each in planted.instances)


def test_joints_stay_within_their_limits(snapshots):
    for instance in snapshots[-1].scene.instances:
        skeleton = instance.shape.skeleton
        assert (skeleton.lower_rad <= instance.angles_rad).all() and (instance.angles_rad <= skeleton.upper_rad).all()


def test_the_same_seed_gives_the_same_scene(snapshots, library, planted):
    again, other = (fit(library, planted, seed=seed)[-1].scene for seed in (0, 1))
    for instance in snapshots[-1].scene.instances:
        assert_array_equal(again.instance(instance.id).vertices_m(), instance.vertices_m())
    assert (other.instance("bicycle-1").rotation != again.instance("bicycle-1").rotation).any()


@pytest.fixture(scope="module")
def small_rider(planted):
    """A rider a seventh smaller than usual on a bicycle of the usual size, so their sizes alone put them apart."""
    bicycle, rider = planted.instance("bicycle-1"), planted.instance("person-1")
    seat_m = rider.vertices_m()[rider.shape.parts["seat"]].mean(axis=0)
    small = replace(rider, scale=0.86, translation_m=seat_m + 0.86 * (rider.translation_m - seat_m))
    return observed(replace(planted, instances=(small, bicycle)))


@pytest.mark.parametrize(
    ("settings", "together"),
    [
        ({"recipe": "default"}, True),
        ({"recipe": "paper"}, True),
        ({"recipe": "independent"}, False),
        ({"without": ("interaction", "depth")}, False),
    ],
)
def test_only_the_arrangement_seats_a_small_rider(settings, together, library, small_rider):
    last = fit(library, small_rider, **settings)[-1]
    rider, bicycle = last.scene.instances
    assert (abs(rider.translation_m[2] - bicycle.translation_m[2]) < 0.4) == together
    assert bool(last.scene.contacts) == together
    assert not set(settings.get("without", ())) & set(last.losses)


def test_the_paper_keeps_bodies_as_they_were_fitted(library, small_rider):
    paper, independent = (fit(library, small_rider, recipe=name)[-1] for name in ("paper", "independent"))
    assert_array_equal(paper.scene.instances[0].angles_rad, independent.scene.instances[0].angles_rad)
    assert set(paper.losses) == {"silhouette", "interaction", "scale", "depth", "collision", "pins"}


def test_someone_far_behind_a_bicycle_is_not_put_on_it(library, planted):
    bicycle, rider = planted.instance("bicycle-1"), planted.instance("person-1")
    passer_by = replace(rider.grown(2.4), scale=1.0, angles_rad=rider.shape.skeleton.relaxed_rad)
    scene = fit(library, observed(replace(planted, instances=(passer_by, bicycle))))[-1].scene
    assert not scene.contacts
    assert scene.instances[0].translation_m[2] > 2 * scene.instances[1].translation_m[2]


def test_someone_hidden_below_the_waist_stands_upright(library, planted):
    sitter = planted.instance("person-2")
    rotation = planted.instance("bench-1").rotation
    standing = replace(sitter, rotation=rotation, angles_rad=sitter.shape.skeleton.relaxed_rad)
    seen = observed(replace(planted, instances=(standing,))).instances[0].observation
    above = np.arange(len(seen.mask.cells))[:, None] < 0.45 * len(seen.mask.cells)
    hidden = [name.endswith(("hip", "knee", "ankle", "heel", "toe", "wrist", "index", "pinky")) for name in LANDMARKS]
    landmarks = replace(seen.landmarks, confidence=np.where(hidden, 0.0, 1.0))
    half = replace(seen, mask=Mask.cropped_from(seen.mask.cells & above, seen.mask.box), landmarks=landmarks)
    [found] = fit(library, planted, [half])[-1].scene.instances
    shape_m = [each.landmarks_m() - each.landmarks_m()[0] for each in (found, standing)]
    assert np.linalg.norm(shape_m[0] - shape_m[1], axis=1).max() < 0.3


def test_whatever_is_not_reconstructed_says_why(library, planted):
    rider = planted.instance("person-1").observation
    elsewhere = replace(rider, id="person-4", mask=Mask(Box(1100, 20, 60, 150), np.ones((4, 4), bool)))
    seen = [
        block("dog-1", "dog", (10, 10, 90, 70)),
        block("person-2", "person", (200, 10, 300, 70), crowd=True),
        block("person-3", "person", (10, 300, 50, 120)),
        block("bicycle-1", "bicycle", (700, 10, 5, 4)),
        elsewhere,
    ]
    scene = fit(library, planted, seen)[-1].scene
    assert not scene.instances and scene.ground is None
    assert {each.observation.id: each.omission for each in scene.occluders} == {
        "dog-1": Omission.NO_MESH,
        "person-2": Omission.CROWD,
        "person-3": Omission.NO_LANDMARKS,
        "bicycle-1": Omission.TOO_SMALL,
        "person-4": Omission.NO_FIT,
    }


@pytest.mark.parametrize("seed", range(6))
def test_senseless_input_gives_a_finite_scene_in_front_of_the_camera(seed, library, planted):
    random, rider = np.random.default_rng(seed), planted.instance("person-1").observation
    points_px = [random.uniform(0, 800, (len(LANDMARKS), 2)), np.full((len(LANDMARKS), 2), 400.0)][seed % 2]
    seen = [replace(rider, landmarks=replace(rider.landmarks, points_px=points_px)), replace(rider, id="person-2")]
    sizes = [(0, 0, 1280, 854), (400, 300, 500, 1), (*random.uniform(300, 500, 2), *random.uniform(12, 300, 2))]
    for number, box in enumerate(sizes):
        category = str(random.choice([name for name in library.categories if name != "person"]))
        seen.append(block(f"thing-{number}", category, box))
    without = tuple(name for name in ("scale", "silhouette", "keypoints", "posture") if random.random() < 0.4)
    scene = fit(library, planted, seen, without=without)[-1].scene
    assert len(scene.instances) + len(scene.occluders) == len(seen)
    for instance in scene.instances:
        assert np.isfinite(instance.vertices_m()).all() and instance.translation_m[2] > 0

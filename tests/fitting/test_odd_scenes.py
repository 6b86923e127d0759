"""Scenes at the edge of what a photo can hold. None may give an error, a NaN or a thing behind the camera."""

from dataclasses import replace

import numpy as np
import pytest

from phosa.fitting.stages import Fit
from phosa.model.camera import NEAR_PLANE_M
from phosa.model.mask import Box, Mask
from phosa.model.observation import LANDMARKS, Landmarks, Observation
from phosa.model.scene import Omission, Scene
from phosa.model.settings import WEIGHT_RANGE, Settings
from phosa.model.terms import TERM_NAMES
from phosa.shapes.observing import observed
from planted_scenes import scene_of, standing

RECIPES = ("default", "paper", "independent")


def sound_fit(library, camera, observations, **settings):
    """The last scene, having checked every one that a user could watch or stop at."""
    for snapshot in Fit(Scene(camera, pending=tuple(observations)), library, Settings(**settings), "cpu"):
        assert np.isfinite([snapshot.progress, *snapshot.losses.values()]).all()
        for each in snapshot.scene.instances:
            assert np.isfinite([*each.translation_m, *each.rotation.flat, each.scale, *each.angles_rad.flat]).all()
    scene = snapshot.scene
    assert {each.id for each in scene.observations} == {each.id for each in observations} and not scene.pending
    assert np.isfinite([*scene.confidences.values(), *(each.gap_m for each in scene.contacts)]).all()
    assert not scene.instances or np.isfinite([*scene.ground.up, scene.ground.camera_height_m]).all()
    for each in scene.instances:
        assert each.vertices_m()[:, 2].min() > 0, each.id
        assert each.translation_m[2] > NEAR_PLANE_M and 0.005 < each.size_m < 20
    return scene


def seen(scene, *names):
    return [scene.instance(name).observation for name in names]


def moved(observation, right_px, down_px, camera, zoom=1.0):
    """Enlarged about the photo's corner and shifted, and then cut off by the frame."""
    x, y, width, height = (zoom * each for each in observation.mask.box)
    frame = Box(0, 0, camera.width, camera.height)
    shifted = Mask(Box(x + right_px, y + down_px, width, height), observation.mask.cells)
    mask = Mask.cropped_from(shifted.on_grid(frame, camera.width, camera.height), frame)
    if not observation.landmarks:
        return replace(observation, mask=mask)
    points_px = zoom * observation.landmarks.points_px + (right_px, down_px)
    framed = ((points_px > 0) & (points_px < (camera.width, camera.height))).all(axis=1)
    return replace(observation, mask=mask, landmarks=Landmarks(points_px, np.where(framed, 1.0, 0.02)))


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("names", [(), ("bicycle-1", "bench-1"), ("person-1", "person-2")])
def test_no_people_or_no_objects(names, recipe, library, planted):
    scene = sound_fit(library, planted.camera, seen(planted, *names), recipe=recipe)
    assert {each.id for each in scene.instances} == set(names) and not scene.contacts


def test_a_crowd_of_sixty(library):
    random = np.random.default_rng(0)
    places = [((column - 5.5 + row / 5) * 0.05 * (7 + row), 7.0 + row) for row in range(5) for column in range(12)]
    people = [
        standing(library.body, f"person-{n}", 1.5 * x, z, random.uniform(-40, 40)) for n, (x, z) in enumerate(places)
    ]
    crowd = observed(scene_of(*people))
    crowd = [
        replace(
            each.observation,
            landmarks=replace(each.observation.landmarks, points_m=each.landmarks_m() - each.translation_m),
        )
        for each in crowd.instances
    ]
    scene = sound_fit(library, scene_of().camera, crowd)
    errors = [abs(each.translation_m[2] / places[int(each.id[7:])][1] - 1) for each in scene.instances]
    assert len(errors) >= 55 and np.median(errors) < 0.05


@pytest.mark.parametrize("sure", [True, False])
def test_a_hand_alone(sure, library, planted):
    """A detector calls it a person, and the landmark network may then see a whole body in it."""
    rider, bicycle = seen(planted, "person-1", "bicycle-1")
    zoom, wrist_px = 12, rider.landmarks.points_px[LANDMARKS.index("left_wrist")]
    hand, handlebar = (moved(each, *((640, 430) - zoom * wrist_px), planted.camera, zoom) for each in (rider, bicycle))
    if sure:
        x, y, width, height = hand.mask.box
        points_px = (x, y) + (width, height) * np.random.default_rng(0).random((len(LANDMARKS), 2))
        hand = replace(hand, landmarks=Landmarks(points_px, np.full(len(LANDMARKS), 0.9)))
    sound_fit(library, planted.camera, [hand, handlebar])


@pytest.mark.parametrize("shown", [0.05, 0.2])
@pytest.mark.parametrize("name", ["bicycle-1", "bench-1"])
def test_an_object_mostly_outside_the_frame(name, shown, library, planted):
    (thing,) = seen(planted, name)
    box = thing.mask.box
    scene = sound_fit(library, planted.camera, [moved(thing, -box.x - (1 - shown) * box.width, 0, planted.camera)])
    usual_m = library.categories[thing.category].length_m
    assert all(0.5 * usual_m < each.size_m < 2 * usual_m for each in scene.instances)


@pytest.mark.parametrize("category", ["person", "bicycle", "sports ball"])
@pytest.mark.parametrize("cells", [np.ones((1, 3), bool), np.eye(3, dtype=bool)])
def test_a_mask_of_three_pixels(category, cells, library, planted):
    speck = Observation("speck-1", category, Mask(Box(600, 400, *cells.shape[::-1]), cells))
    scene = sound_fit(library, planted.camera, [*seen(planted, "person-1"), speck])
    assert [each.omission for each in scene.occluders] == [Omission.TOO_SMALL]


def test_three_pixels_far_apart(library, planted):
    cells = np.zeros((300, 300), bool)
    cells[0, 0] = cells[150, 299] = cells[299, 20] = True
    specks = Observation("bicycle-1", "bicycle", Mask(Box(400, 300, 300, 300), cells))
    assert not sound_fit(library, planted.camera, [specks]).instances


@pytest.mark.parametrize("recipe", RECIPES[:2])
def test_identical_masks(recipe, library, planted):
    rider, bicycle = seen(planted, "person-1", "bicycle-1")
    twins = (
        replace(rider, id="person-2"),
        replace(bicycle, id="bicycle-2"),
        replace(rider, id="bench-1", category="bench", landmarks=None),
    )
    scene = sound_fit(library, planted.camera, [rider, bicycle, *twins], recipe=recipe)
    assert all(1.3 < each.size_m < 2.2 for each in scene.instances if each.category != "bench")


@pytest.mark.parametrize("recipe", RECIPES[:2])
def test_every_term_off(recipe, library, planted):
    pair = seen(planted, "person-1", "bicycle-1")
    scene = sound_fit(library, planted.camera, pair, recipe=recipe, without=TERM_NAMES)
    assert len(scene.instances) == 2 and not scene.contacts and min(scene.overlaps.values()) > 0.6


@pytest.mark.parametrize("term", TERM_NAMES)
def test_one_term_alone(term, library, planted):
    without = tuple(each for each in TERM_NAMES if each != term)
    assert (
        len(sound_fit(library, planted.camera, seen(planted, "person-1", "bicycle-1"), without=without).instances) == 2
    )


@pytest.mark.parametrize("seed", range(8))
def test_absurd_weights(seed, library, planted):
    weights = tuple(
        zip(TERM_NAMES, np.random.default_rng(seed).choice(WEIGHT_RANGE, len(TERM_NAMES)).tolist(), strict=True)
    )
    pair = seen(planted, *[("person-1", "bicycle-1"), ("person-2", "bench-1")][seed % 2])
    assert len(sound_fit(library, planted.camera, pair, weights=weights, recipe=RECIPES[seed // 6]).instances) == 2


@pytest.mark.parametrize("focal_px", [20.0, 200.0, 1e6])
def test_absurd_lenses(focal_px, library, planted):
    sound_fit(library, replace(planted.camera, fx=focal_px, fy=focal_px), seen(planted, "person-1", "bicycle-1"))

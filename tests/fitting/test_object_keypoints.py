"""Objects of builds that the library lacks are planted, and recovered from their keypoints."""

import json
from dataclasses import replace

import numpy as np
import pytest

from phosa.fitting.resection import resected
from phosa.fitting.stages import Fit
from phosa.formats.writers.scene_json import encode_scene_json
from phosa.losses.object_keypoints import sightings
from phosa.model import edits
from phosa.model.errors import PhosaError
from phosa.model.flexing import MOST_MODE, modes, stretch
from phosa.model.keypoint_edits import marked, unmarked
from phosa.model.mask import Box, Mask
from phosa.model.scene import Redo, Scene
from phosa.model.settings import Settings
from phosa.model.wireframes import keypoints_m, whole_mask, yaw_deg
from phosa.shapes.observing import observed
from phosa.shapes.variety import VARIED
from sighted import CAMERA, sighted, sitting_on, standing, turn_deg
from small_projects import small_project

PHOTO = Box(0, 0, 480, 360)


def fitted(library, scene):
    *_, last = Fit(scene, library, Settings(), "cpu")
    return last.scene


def waiting(thing):
    return Scene(CAMERA, pending=(thing.observation,))


def clicked(scene, truth, names):
    for name in names:
        scene = edits.apply(scene, edits.SetKeypoint(truth.id, name, tuple(CAMERA.project(keypoints_m(truth)[name]))))
    return scene


def overlap(one, other):
    first, second = (each.on_grid(PHOTO, 480, 360) for each in (one, other))
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize(("category", "depth_m"), [("car", 10), ("car", 50), ("chair", 4), ("couch", 5)])
@pytest.mark.parametrize("heading_deg", [-70, 150])
def test_noisy_keypoints_give_heading_and_distance(library, category, depth_m, heading_deg):
    truth = standing(VARIED[category](np.random.default_rng(abs(heading_deg))).shape("true"), heading_deg, depth_m)
    scene = fitted(library, waiting(sighted(truth, noise=0.02)))
    (found,) = scene.instances
    assert yaw_deg(found, np.array(scene.ground.up)) == pytest.approx(heading_deg, abs=8)
    assert found.translation_m[2] == pytest.approx(truth.translation_m[2], rel=0.15)


def test_keypoints_place_a_chair_of_which_only_the_top_shows(library):
    truth = sighted(standing(library.exemplar("chair", "dining"), -40, 4), noise=0.02)
    (x, y, width, height), cells = truth.observation.mask.box, truth.observation.mask.cells
    top = replace(truth.observation, mask=Mask(Box(x, y, width, height / 4), cells[: len(cells) // 4]))
    screen = Mask(Box(0, y + height / 4, 480, height), np.ones((1, 1), bool))
    pending = top, replace(top, id="dog-1", category="dog", mask=screen, keypoints=None)
    (found,) = fitted(library, Scene(CAMERA, pending=pending)).instances
    assert turn_deg(found, truth) < 10
    assert overlap(whole_mask(found, CAMERA), whole_mask(truth, CAMERA)) > 0.7


@pytest.mark.parametrize(("planted", "expected"), [(1.0, 1.0), (5.0, MOST_MODE)])
def test_equation_1_recovers_a_shape_mode_within_its_limit(library, planted, expected):
    usual = standing(library.exemplar("car", "saloon"), 30, 9)
    truth = sighted(replace(usual, coefficients=(planted - modes(usual)[1]) * np.eye(8)[4]))
    seen = sightings(truth)._replace(spread_px=np.full((36, 1), 0.3))
    (_, found), *_ = resected(usual, seen, CAMERA, usual.rotation[None], None, flexes=True)
    assert modes(found)[1] == pytest.approx(expected, abs=0.15)


def test_three_clicks_overrule_a_network_that_has_the_car_back_to_front(library):
    truth = standing(library.exemplar("car", "estate"), -30, 10)
    scene = fitted(library, waiting(sighted(replace(truth, rotation=truth.rotation * (-1, 1, -1)))))
    assert turn_deg(scene.instances[0], truth) > 160
    scene = clicked(scene, truth, ["right_front_wheel", "right_rear_wheel", "right_windscreen_top"])
    assert turn_deg(fitted(library, scene).instances[0], truth) < 5


def test_turning_round_overrules_the_network(library):
    truth = standing(library.exemplar("car", "estate"), -30, 10)
    scene = fitted(library, waiting(sighted(replace(truth, rotation=truth.rotation * (-1, 1, -1)))))
    assert turn_deg(fitted(library, edits.apply(scene, edits.TurnAround(truth.id))).instances[0], truth) < 5


def test_keypoints_that_are_vague_or_of_another_mask_are_ignored(library):
    car = standing(library.exemplar("car", "estate"), -30, 10)
    assert sightings(sighted(car, noise=0.1)) and not sightings(sighted(car, noise=0.3))
    elsewhere = Mask(Box(0, 0, 50, 30), np.ones((1, 1), bool))
    assert not sightings(edits.apply(Scene(CAMERA, (sighted(car),)), edits.SetMask(car.id, elsewhere)).instances[0])


def test_cars_that_start_inside_each_other_are_parted_and_not_crushed(library):
    near, far = (standing(library.exemplar("car", "saloon"), 90, *at_m) for at_m in ((20, 3.0), (25, 3.3)))
    far = replace(far, observation=replace(far.observation, id="car-2"))
    near, far = observed(Scene(CAMERA, (near, far))).instances
    scene = fitted(library, Scene(CAMERA, (near, far.grown(0.85)), todo={far.id: Redo.RELINK}))
    assert not scene.collisions
    np.testing.assert_allclose(scene.instance(far.id).extents_m(), far.extents_m(), rtol=0.08)


def test_a_few_clicks_pose_any_exemplar(library):
    board = library.exemplar("skateboard", "street")
    for name, point_m in {
        "nose": (0, 0.06, 0.4),
        "left_tail": (0.1, 0.06, -0.3),
        "right_tail": (-0.1, 0.06, -0.3),
    }.items():
        board = marked(board, name, np.array(point_m))
    truth = standing(board, 40, 5)
    scene = Scene(CAMERA, (replace(truth, rotation=truth.rotation * (-1, 1, -1)),))
    (found,) = fitted(library, clicked(scene, truth, board.keypoints.names)).instances
    assert found.shape is board
    assert turn_deg(found, truth) < 10


def test_marking_moves_adds_and_removes_an_exemplars_keypoints(library):
    chair = library.exemplar("chair", "dining")
    changed = marked(marked(chair, "left_back_top", np.ones(3)), "knob", np.zeros(3)).keypoints
    assert changed.names == (*chair.keypoints.names, "knob")
    np.testing.assert_array_equal(changed.points.vertices_m[[4, 14]], [np.ones(3), np.zeros(3)])

    def named_edges(wireframe):
        return {tuple(wireframe.names[end] for end in edge) for edge in wireframe.edges}

    left = {edge for edge in named_edges(chair.keypoints) if "left_seat_front" not in edge}
    assert named_edges(unmarked(chair, "left_seat_front").keypoints) == left


def test_a_mode_that_the_user_sets_is_kept_and_is_no_stretch(library):
    truth = sighted(standing(library.exemplar("couch", "two_seater"), -70, 5))
    scene = edits.apply(Scene(CAMERA, (truth,)), edits.SetMode(truth.id, 0, 1.5))
    (found,) = fitted(library, scene).instances
    assert modes(found)[0] == pytest.approx(1.5)
    np.testing.assert_allclose(stretch(found), 1)
    for edit in (
        edits.SetMode(truth.id, 0, 3),
        edits.SetMode(truth.id, 5, 0),
        edits.SetKeypoint(truth.id, "x", (0, 0)),
    ):
        with pytest.raises(PhosaError):
            edits.apply(scene, edit)


def test_scene_json_has_the_keypoints_the_yaw_and_the_whole_mask(library):
    truth = sighted(standing(library.exemplar("car", "saloon"), 25, 9))
    (car,) = json.loads(encode_scene_json(small_project(scene=Scene(CAMERA, (truth,)))))["instances"]
    np.testing.assert_allclose(list(car["keypoints_px"].values()), truth.observation.keypoints.points_px)
    assert car["keypoints"].keys() == set(car["keypoints_seen"]) and len(car["keypoints"]) == 36
    assert car["yaw_deg"] == pytest.approx(25, abs=1)
    assert car["whole_mask"]["size"] == [360, 480]
    assert overlap(whole_mask(truth, CAMERA), truth.observation.mask) > 0.85


def test_a_scrap_of_a_seat_is_found_under_its_sitter(library):
    seat = standing(library.exemplar("chair", "dining"), -50, 3.5)
    seat, sitter = observed(Scene(CAMERA, (seat, sitting_on(seat, library.body)))).instances
    # Only a strip of its back shows, beside the sitter; something hides the rest, and the network is at a loss.
    cells = seat.observation.mask.on_grid(PHOTO, 480, 360)
    x, y, _, _ = seat.observation.mask.box
    strip = np.zeros_like(cells)
    strip[: int(y) + 45, : int(x) + 40] = True
    scrap, screen = (Mask.cropped_from(cells & each, PHOTO) for each in (strip, ~strip))
    vague = replace(sighted(seat, noise=1.0).observation, mask=scrap)
    pending = sitter.observation, vague, replace(vague, id="dog-1", category="dog", mask=screen, keypoints=None)
    scene = fitted(library, Scene(CAMERA, pending=pending))
    assert [each.object for each in scene.contacts if each.body_part == "seat"] == [seat.id]
    assert turn_deg(scene.instance(seat.id), seat) < 30

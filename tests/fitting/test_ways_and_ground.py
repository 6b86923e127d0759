"""Who uses what and how, the ground that they share, and how sure the fit is."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from layouts import angle_deg, fit, layout_of
from phosa.evaluation.benchmark import fit_scene, score_scene
from phosa.evaluation.synthetic.scenes import synthetic_scene
from phosa.fitting.gravity import levelled
from phosa.losses.layout import USUAL_UP
from phosa.model.mask import Box, Mask
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.shapes.observing import observed
from planted_scenes import GROUND, scene_of, standing

UP = np.array(GROUND.up)


def height_m(instance, ground):
    return (instance.vertices_m() @ np.array(ground.up)).min() + ground.camera_height_m


def tilted(scene, pitch_deg, roll_deg):
    """The same world, from a camera that is turned."""
    turn = Rotation.from_euler("xz", (pitch_deg, roll_deg), degrees=True).as_matrix()
    turned = (replace(x, rotation=turn @ x.rotation, translation_m=turn @ x.translation_m) for x in scene.instances)
    return observed(replace(scene, instances=tuple(turned), ground=replace(GROUND, up=tuple(turn @ UP))))


@pytest.fixture(scope="module")
def crowd(library):
    places_m = (-1.2, 5.0), (1.1, 5.5), (-0.4, 7.5), (1.2, 3.6), (-1.4, 3.4)
    return [standing(library.body, f"person-{number}", *each) for number, each in enumerate(places_m, start=1)]


def test_the_ground_is_found_under_a_tilted_camera_and_a_jumper_does_not_lift_it(library, crowd):
    jumper = standing(library.body, "person-9", 0.0, 4.5, lift_m=0.6)
    scene = tilted(scene_of(*crowd, jumper), pitch_deg=-7, roll_deg=6)
    layout = levelled(replace(layout_of(library, scene, scene.instances, {}), up=USUAL_UP), tilting=True)
    assert angle_deg(USUAL_UP, np.array(scene.ground.up)) > 12 > 2 > angle_deg(layout.up, np.array(scene.ground.up))
    assert layout.camera_height_m == pytest.approx(GROUND.camera_height_m, abs=0.15)


def test_the_ground_tells_a_short_person_from_a_distant_one_and_leaves_a_jumper_in_the_air(library, crowd):
    short = standing(library.body, "person-8", 0.3, 4.2, scale=0.85)
    jumper = standing(library.body, "person-9", -2.9, 6.5, lift_m=0.7)
    scene = observed(scene_of(*crowd, short, jumper))
    found, groundless = fit(library, scene), fit(library, scene, without=("ground",))
    errors_m = [abs(each.instance(short.id).size_m - short.size_m) for each in (found, groundless)]
    assert errors_m[0] < 0.65 * errors_m[1]  # a dip in the ground would look the same, so it goes only part of the way
    assert all(abs(height_m(found.instance(each.id), found.ground)) < 0.12 for each in (*crowd, short))
    assert height_m(found.instance(jumper.id), found.ground) > 0.5


@pytest.mark.parametrize(("drop_m", "ways"), [(0.0, {"riding"}), (0.45, set())])
def test_a_board_is_under_its_rider_or_stays_in_the_air(drop_m, ways, library):
    board = standing(library.exemplar("skateboard", "street"), "skateboard-1", 0.0, 4.0, yaw_deg=90, lift_m=0.1)
    deck_m = board.vertices_m()[board.shape.parts["deck"]].mean(axis=0) @ UP + GROUND.camera_height_m
    skater = standing(library.body, "person-1", 0.0, 4.0, lift_m=deck_m + drop_m)
    found = fit(library, observed(scene_of(skater, board)))
    assert {each.way for each in found.contacts} == ways
    lowest_m = [(found.instance(each.id).vertices_m() @ UP).min() for each in (skater, board)]
    assert lowest_m[0] - lowest_m[1] == pytest.approx(deck_m + drop_m - 0.1, abs=0.12)


def test_the_planted_ways_are_chosen_and_a_hand_off_the_handlebar_stays_off(library, planted):
    rider = planted.instance("person-1")
    angles_rad = rider.angles_rad.copy()
    angles_rad[rider.shape.skeleton.names.index("right_shoulder")] = 0.0, 0.0, -0.6
    waving = observed(planted.with_instance(replace(rider, angles_rad=angles_rad)))
    contacts = {(each.object, each.way, each.body_part) for each in fit(library, waving).contacts}
    assert {each for each in contacts if each[0] == "bicycle-1"} == {
        ("bicycle-1", "riding", "seat"),
        ("bicycle-1", "riding", "left_palm"),
    }
    assert ("bench-1", "sitting", "seat") in contacts


def test_a_wrong_mask_and_a_half_guessed_body_are_the_least_trusted(library, planted):
    rider, sitter, bicycle, bench = planted.observations
    unsure = replace(sitter, landmarks=replace(sitter.landmarks, confidence=0.35 * sitter.landmarks.confidence))
    ring = np.hypot(*np.mgrid[-20:20, -20:20]) < 20
    blob = replace(bench, id="skateboard-1", category="skateboard", mask=Mask(Box(900, 60, 120, 120), ring), score=0.6)
    scene = fit(library, Scene(planted.camera, pending=(rider, unsure, bicycle, bench, blob)))
    ranked = sorted(scene.confidences, key=scene.confidences.get)
    assert set(ranked[:2]) == {blob.id, unsure.id}
    assert scene.confidences[ranked[0]] < 0.5 < 0.8 < min(scene.confidences[each.id] for each in (rider, bicycle))


def test_a_board_under_an_arm_ends_on_edge_beside_the_hip(library):
    scene = synthetic_scene("tuning", 62)
    assert scene.way == "under_arm"
    found = fit_scene(scene, library, Settings())
    assert {each.way for each in found.contacts} == {"carrying under an arm"}
    assert score_scene(scene, found).errors.object_cm < 15


@pytest.mark.parametrize(("number", "ways"), [(164, set()), (252, {"pushing"})])
def test_a_motorcycle_is_pushed_only_by_someone_who_faces_its_way(number, ways, library):
    scene = synthetic_scene("tuning", number)
    found = fit_scene(scene, library, Settings())
    assert {each.way for each in found.contacts if each.person == scene.person.id} == ways
    assert score_scene(scene, found).errors.object_cm < 12

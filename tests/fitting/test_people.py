"""Planted bodies, recovered from their landmarks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from layouts import angle_deg, bent, error_m
from phosa.fitting import people
from phosa.fitting.mimicry import mimicking
from phosa.fitting.solver import solve
from phosa.losses.evidence import Evidence
from phosa.losses.keypoints import camera_from_sight
from phosa.losses.layout import Freedom, Layout
from phosa.losses.posed import Posed
from phosa.losses.posture import is_seated, seated_angles_rad
from phosa.losses.proportions import usual_share
from phosa.model.observation import LANDMARKS, Landmarks
from phosa.pictures.silhouette import silhouette
from planted_scenes import CAMERA, seen_as, standing

LEGS = np.array([name.endswith(("knee", "ankle", "heel", "toe")) for name in LANDMARKS])


def sighted(person, hidden=False):
    """With the mask and landmarks that a faultless network would give."""
    mask = silhouette(CAMERA, person.vertices_m(), person.shape.display.faces)
    observation, points_m = seen_as("person-1", "person", mask), person.landmarks_m()
    guess_m = (points_m - person.translation_m) @ camera_from_sight(CAMERA, observation)
    landmarks = Landmarks(CAMERA.project(points_m), 1 - 0.95 * hidden * np.ones(len(LANDMARKS)), guess_m)
    return replace(person, observation=replace(observation, landmarks=landmarks))


def empty_layout(library, person):
    return Layout(Evidence(CAMERA, [person.observation]), library.categories, people.TO_LANDMARKS)


def placed(library, person):
    return people.place_person(empty_layout(library, person), person.observation, library.body)


@pytest.fixture
def at_ease(library):
    return standing(library.body, "person-1", 0.6, 4.0, yaw_deg=30)


@pytest.fixture
def sitter(at_ease):
    return replace(at_ease, angles_rad=seated_angles_rad(at_ease.shape.skeleton))


@pytest.mark.parametrize("seed", range(5))
def test_the_closed_form_points_every_limb_as_it_is_told(seed, at_ease):
    skeleton, random = at_ease.shape.skeleton, np.random.default_rng(seed)
    limbs = np.array([[name.endswith(("hip", "knee", "shoulder", "elbow"))] for name in skeleton.names])
    angles_rad = skeleton.relaxed_rad + limbs * random.normal(0, skeleton.spread_rad)
    angles_rad = angles_rad.clip(skeleton.lower_rad, skeleton.upper_rad)
    truth = replace(at_ease, rotation=Rotation.random(rng=random).as_matrix(), angles_rad=angles_rad)
    rotation, found_rad = mimicking(truth.shape, truth.landmarks_m(), np.eye(3))
    assert (skeleton.lower_rad <= found_rad).all() and (found_rad <= skeleton.upper_rad).all()
    assert error_m(replace(truth, rotation=rotation, angles_rad=found_rad), truth) < 0.05


@pytest.mark.parametrize("pose", ["at_ease", "sitter"])
def test_a_body_is_recovered_in_depth(pose, library, request):
    truth = sighted(bent(request.getfixturevalue(pose), left_elbow=(0, -60, 0), right_shoulder=(0, 50, 0)))
    found = placed(library, truth).instance
    assert error_m(replace(found, translation_m=truth.translation_m), truth) < 0.03
    assert is_seated(found) == (pose == "sitter")


def test_a_hidden_leg_sits_as_the_seen_one_does(library, sitter):
    right_leg = LEGS & np.char.startswith(LANDMARKS, "right")
    truth = sighted(sitter, right_leg)
    straight = sighted(bent(sitter, right_hip=(70, 0, 0), right_knee=(-80, 0, 0)), right_leg)
    found_m, true_m = placed(library, straight).instance.landmarks_m(), truth.landmarks_m()
    hip, knee = LANDMARKS.index("right_hip"), LANDMARKS.index("right_knee")
    assert angle_deg(found_m[knee] - found_m[hip], true_m[knee] - true_m[hip]) < 25


def test_hidden_legs_stand_unless_restarted_as_seated_and_then_stay_so(library, at_ease):
    person = sighted(at_ease, LEGS)
    first = placed(library, person)
    assert not is_seated(first.instance)
    start = people.with_hidden_legs_seated(first)
    layout = people.alone(empty_layout(library, person), start, people.TO_LANDMARKS, Freedom.POSE)
    assert is_seated(solve(layout, 20).layout.posed[person.id].instance)


def test_seen_legs_and_held_joints_are_not_restarted(at_ease):
    assert people.with_hidden_legs_seated(Posed(sighted(at_ease), CAMERA)) is None
    held = sighted(at_ease, LEGS).holding(joints=frozenset({"left_knee"}))
    moved = (people.with_hidden_legs_seated(Posed(held, CAMERA)).instance.angles_rad != held.angles_rad).any(axis=1)
    names = held.shape.skeleton.names
    assert moved[names.index("right_knee")] and not moved[names.index("left_knee")]


def with_head_grown(body, factor):
    skeleton, display = body.skeleton, body.display
    head = skeleton.names.index("head")
    grown_m = (factor - 1) * display.weights[:, [head]] * (display.vertices_m - skeleton.joints_m[head])
    return replace(body, display=replace(display, vertices_m=display.vertices_m + grown_m))


def test_a_large_head_makes_a_near_child_of_a_distant_adult(library, at_ease):
    assert usual_share(sighted(at_ease)) == 1
    toddler = sighted(replace(at_ease, shape=with_head_grown(library.body, 1.8)))
    found = placed(library, toddler).instance
    assert 0.9 < found.size_m < 1.3 and found.translation_m[2] < 0.8 * at_ease.translation_m[2]


def test_a_helmet_makes_no_child(library, at_ease):
    helmeted = sighted(replace(at_ease, shape=with_head_grown(library.body, 1.8))).observation.mask
    adult = sighted(at_ease)
    assert usual_share(replace(adult, observation=replace(adult.observation, mask=helmeted))) == 1

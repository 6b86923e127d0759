"""Edits, and the fits that follow them."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from layouts import angle_deg, error_m, pin_between
from phosa.fitting.alternatives import alternatives
from phosa.fitting.stages import Fit
from phosa.model import edits, landmark_edits
from phosa.model.category import PartPair
from phosa.model.corrections import Pin, Refusal
from phosa.model.errors import PhosaError
from phosa.model.observation import LANDMARKS
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.model.using import likeliest_partner

RIDER, BICYCLE, SITTER, BENCH = "person-1", "bicycle-1", "person-2", "bench-1"


@pytest.fixture(scope="module")
def run(library):
    def run(scene, *changes, **settings):
        for change in changes:
            scene = edits.apply(scene, change)
        *_, last = Fit(scene, library, Settings(**settings), "cpu")
        assert last.scene.finished
        return last.scene

    return run


@pytest.fixture(scope="module")
def fitted(run, planted):
    return run(Scene(planted.camera, pending=planted.observations))


def gaps_m(scene, thing):
    return {each.body_part: each.gap_m for each in scene.contacts if each.object == thing}


def landmark_m(scene, name):
    return scene.instance(RIDER).landmarks_m()[LANDMARKS.index(name)]


def test_a_finished_scene_is_left_as_it_is(run, fitted):
    again = run(fitted)
    assert again.instances == fitted.instances and set(again.contacts) == set(fitted.contacts)
    assert min(fitted.overlaps.values()) > 0.7 and not fitted.collisions


def test_a_fit_goes_on_from_any_snapshot(run, library, planted, fitted):
    snapshots = list(Fit(Scene(planted.camera, pending=planted.observations), library, Settings(), "cpu"))
    for snapshot in snapshots[2 : -1 : len(snapshots) // 4]:
        assert not snapshot.scene.finished
        scene = run(snapshot.scene)
        assert {"seat", "left_palm"} <= set(gaps_m(scene, BICYCLE)) and set(gaps_m(scene, BENCH)) == {"seat", "back"}
        assert max(error_m(scene.instance(each.id), each) for each in planted.instances) < 0.2


def test_a_moved_object_stays_and_its_rider_follows_and_nothing_else_moves(run, fitted):
    moved = fitted.instance(BICYCLE).grown(1.12)
    scene = run(fitted, edits.Place(BICYCLE, moved.rotation, moved.translation_m, moved.scale))
    assert error_m(scene.instance(BICYCLE), moved) == 0
    assert scene.instance(RIDER).scale / fitted.instance(RIDER).scale == pytest.approx(1.12, abs=0.06)
    assert len(gaps_m(scene, BICYCLE)) == 3 and max(gaps_m(scene, BICYCLE).values()) < 0.02
    assert all(scene.instance(name) is fitted.instance(name) for name in (SITTER, BENCH))
    assert scene.ground.up == pytest.approx(fitted.ground.up, abs=1e-12)
    assert error_m(run(scene, edits.Restart()).instance(BICYCLE), moved) == 0
    assert error_m(run(scene, edits.Release(BICYCLE)).instance(BICYCLE), fitted.instance(BICYCLE)) < 0.25


def test_a_typed_height_holds_and_the_bicycle_follows(run, fitted):
    for scene in (once := run(fitted, edits.SetSize(RIDER, 1.45)), run(once, edits.Restart())):
        assert scene.instance(RIDER).size_m == pytest.approx(1.45, abs=1e-6)
        assert scene.instance(BICYCLE).scale < 0.94 and gaps_m(scene, BICYCLE)["seat"] < 0.02


def test_a_typed_length_outlives_a_change_of_exemplar(run, fitted, library):
    road = replace(fitted.instance(BICYCLE), shape=library.exemplar("bicycle", "road"))
    scene = run(fitted, edits.SetSize(BICYCLE, 1.9), edits.ChooseExemplar(road))
    assert scene.instance(BICYCLE).shape.name == "road" and scene.instance(BICYCLE).size_m == pytest.approx(1.9)
    assert "seat" in gaps_m(scene, BICYCLE)
    assert run(scene, edits.Restart()).instance(BICYCLE).shape.name == "road"


def test_a_locked_instance_never_changes(run, fitted):
    locked = edits.apply(fitted, edits.SetLocked(RIDER, True))
    assert (
        error_m(run(locked, edits.SetSize(BICYCLE, 2.0), edits.Restart()).instance(RIDER), fitted.instance(RIDER)) == 0
    )
    for change in (
        edits.Delete(RIDER),
        edits.SetSize(RIDER, 1.5),
        edits.Release(RIDER),
        edits.PushLimb(RIDER, "nose", 0.1),
    ):
        with pytest.raises(PhosaError, match="locked"):
            edits.apply(locked, change)


def test_turning_around_holds_and_twice_comes_back(run, fitted):
    forward = fitted.instance(BICYCLE).rotation[:, 2]
    turned = run(fitted, edits.TurnAround(BICYCLE))
    assert angle_deg(turned.instance(BICYCLE).rotation[:, 2], forward) > 100
    assert angle_deg(run(turned, edits.Restart()).instance(BICYCLE).rotation[:, 2], forward) > 100
    back = run(turned, edits.TurnAround(BICYCLE))
    assert angle_deg(back.instance(BICYCLE).rotation[:, 2], forward) < 10 and len(gaps_m(back, BICYCLE)) == 3


def test_alternatives_rank_the_planted_exemplar_first_and_a_chosen_pose_is_kept(run, fitted, library):
    ranked = alternatives(fitted, BENCH, library, 0, "cpu")
    assert ranked[0][0].instance.shape.name == "park" and len(ranked) == len(library.exemplars("bench"))
    forward = fitted.instance(BENCH).rotation[:, 2]
    chosen = max((each.instance for each in ranked[0]), key=lambda each: angle_deg(each.rotation[:, 2], forward))
    assert angle_deg(chosen.rotation[:, 2], forward) > 60
    assert angle_deg(run(fitted, edits.ChoosePose(chosen)).instance(BENCH).rotation[:, 2], chosen.rotation[:, 2]) < 35


def test_a_pin_takes_a_hand_from_the_grip_to_the_top_tube(run, fitted):
    bicycle = fitted.instance(BICYCLE)
    vertices_m = bicycle.shape.display.vertices_m
    between_m = (
        vertices_m[bicycle.shape.parts["seat"]].mean(axis=0) + vertices_m[bicycle.shape.parts["handlebar"]].mean(axis=0)
    ) / 2
    palm_m = pin_between(fitted.instance(RIDER), "left_palm", bicycle).body_point_m
    pin = Pin(RIDER, palm_m, BICYCLE, tuple(between_m.tolist()))
    for scene in (once := run(fitted, edits.SetPin(pin)), run(once, edits.Restart())):
        [contact] = (each for each in scene.contacts if each.body_part == "left_palm")
        assert contact.pin == pin and contact.gap_m < 0.01
    assert np.linalg.norm(landmark_m(once, "left_wrist") - landmark_m(fitted, "left_wrist")) > 0.15
    assert not any(each.pin for each in run(once, edits.SetPin(pin, on=False)).contacts)


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_refused_contact_stays_off_until_allowed(recipe, run, fitted):
    refusal = Refusal(RIDER, "left_palm", BICYCLE)
    scene = run(fitted, edits.SetRefusal(refusal), edits.Restart(), recipe=recipe)
    assert set(gaps_m(scene, BICYCLE)) == {"seat", "right_palm"}
    assert "left_palm" in gaps_m(run(scene, edits.SetRefusal(refusal, on=False), recipe=recipe), BICYCLE)


def test_a_dragged_wrist_is_followed(run, fitted):
    seen = fitted.observation(RIDER).landmarks
    raised_px = seen.points_px[LANDMARKS.index("right_shoulder")] + (-30, -110)
    scene = run(fitted, edits.SetLandmarks(RIDER, landmark_edits.moved(seen, "right_wrist", raised_px)))
    assert np.linalg.norm(scene.camera.project(landmark_m(scene, "right_wrist")) - raised_px) < 8
    assert set(gaps_m(scene, BICYCLE)) == {"seat", "left_palm"}


def test_swapping_sides_twice_changes_nothing(fitted):
    seen = landmark_edits.moved(fitted.observation(RIDER).landmarks, "left_knee", np.array([5.0, 6.0]))
    seen = replace(seen, points_m=fitted.instance(RIDER).landmarks_m())
    for limbs in ("all", "legs"):
        once = landmark_edits.swapped(seen, limbs)
        assert once.placed == {"right_knee"} and once.points_px[LANDMARKS.index("right_knee")].tolist() == [5, 6]
        assert_array_equal(landmark_edits.swapped(once, limbs).points_m, seen.points_m)


def test_a_pushed_limb_goes_there_and_keeps_its_place_in_the_photo(run, fitted):
    scene = run(fitted, edits.PushLimb(RIDER, "right_ankle", -0.25))
    before_m, after_m = (landmark_m(each, "right_ankle") - landmark_m(each, "right_hip") for each in (fitted, scene))
    assert after_m[2] - before_m[2] == pytest.approx(-0.25, abs=0.05)
    assert_allclose(*(each.camera.project(landmark_m(each, "right_ankle")) for each in (fitted, scene)), atol=15)


def test_a_turned_joint_keeps_its_angle(run, fitted):
    head = fitted.instance(RIDER).shape.skeleton.names.index("head")
    scene = run(fitted, edits.TurnJoint(RIDER, "head", np.array([0.0, 0.6, 0.0])), edits.Restart())
    assert scene.instance(RIDER).angles_rad[head].tolist() == [0, 0.6, 0]


def test_the_scene_follows_a_typed_focal_length(run, fitted):
    scene = run(fitted, edits.SetFocal(2 * fitted.camera.fx))
    for before in fitted.instances:
        assert scene.instance(before.id).translation_m[2] / before.translation_m[2] == pytest.approx(2, abs=0.3)
        assert scene.overlaps[before.id] > 0.6


def test_deleting_and_adding_again_brings_an_object_back(run, fitted):
    without = run(fitted, edits.Delete(BICYCLE))
    assert not gaps_m(without, BICYCLE) and len(without.observations) == 3
    occluded = run(without, edits.Add("horse", fitted.observation(BICYCLE).mask))
    assert [each.observation.id for each in occluded.occluders] == ["horse-1"]
    scene = run(occluded, edits.SetCategory("horse-1", "bicycle"))
    assert not scene.occluders and len(gaps_m(scene, BICYCLE)) == 3


def test_a_weight_scales_its_term(library, fitted):
    plain, heavy = (
        list(Fit(fitted, library, Settings(weights=weights), "cpu"))[-1].losses for weights in ((), (("scale", 10.0),))
    )
    assert plain["scale"] > 0.01
    assert heavy == pytest.approx(plain | {"scale": 10 * plain["scale"]})


@pytest.mark.parametrize(
    "change",
    [
        edits.SetSize(RIDER, 0.0),
        edits.SetSize(RIDER, float("nan")),
        edits.SetFocal(3.0),
        edits.Place(BENCH, np.eye(3), np.array([0.0, 0, -1]), 1.0),
        edits.Place(BENCH, np.eye(3), np.array([0.0, 0, 3]), -1.0),
    ],
)
def test_senseless_numbers_are_refused(change, fitted):
    with pytest.raises(PhosaError, match="must"):
        edits.apply(fitted, change)


def test_an_unpainted_mesh_of_an_unknown_category_touches_with_its_whole_surface(run, fitted, library):
    bare = replace(fitted.instance(BENCH).shape, category="pew", name="mine", parts={})
    occluded = run(fitted, edits.SetCategory(BENCH, "pew"))
    for scene in (once := run(occluded, edits.UseShape("pew-1", bare, hold_size=True)), run(once, edits.Restart())):
        pew = scene.instance("pew-1")
        assert pew.shape is bare and error_m(pew, fitted.instance(BENCH)) < 0.2
        assert pew.size_m == pytest.approx(np.ptp(bare.display.vertices_m, axis=0).max())
        assert ("seat", "surface") in {(each.body_part, each.part) for each in scene.contacts if each.object == "pew-1"}
    assert "pew" in once.categories and "pew" not in library.categories


def test_the_fit_follows_changed_labels_and_pairs(run, fitted, library):
    shape, category = fitted.instance(BICYCLE).shape, library.categories["bicycle"]
    no_bar = replace(shape, parts={"seat": shape.parts["seat"]})
    kept = fitted.with_instance(fitted.instance(BICYCLE).holding(exemplar=True))
    assert set(gaps_m(run(kept, edits.UseLibrary(category, (no_bar,))), BICYCLE)) == {"seat"}
    pedalled = replace(category, pairs=(*category.pairs, PartPair("pedal", "right_foot")))
    scene = run(fitted, edits.UseLibrary(pedalled))
    assert gaps_m(scene, BICYCLE)["right_foot"] < 0.02 and scene.instance(BENCH) is fitted.instance(BENCH)


def test_the_fit_expects_a_categorys_changed_size(run, fitted, library):
    alone, bench = fitted, library.categories["bench"]
    for name in (SITTER, RIDER, BICYCLE):  # or the ground that they share would tell its size
        alone = run(alone, edits.Delete(name))
    scene = run(alone, edits.UseLibrary(bench.resized(1.3 * bench.length_m)))
    assert scene.instance(BENCH).scale == pytest.approx(1.3, abs=0.05)


def test_saying_that_someone_uses_a_reversed_bicycle_puts_them_on_it(run, fitted):
    refusals = [edits.SetRefusal(Refusal(RIDER, part, BICYCLE)) for part in ("seat", "left_palm", "right_palm")]
    apart = run(fitted, *refusals, edits.TurnAround(BICYCLE))
    apart = apart.with_instance(apart.instance(BICYCLE).holding(heading=False))
    assert likeliest_partner(apart, apart.instance(BICYCLE)).id == RIDER and not gaps_m(apart, BICYCLE)
    scene = run(apart, edits.Use(RIDER, BICYCLE))
    assert gaps_m(scene, BICYCLE)["seat"] < 0.01
    assert angle_deg(scene.instance(BICYCLE).rotation[:, 2], fitted.instance(BICYCLE).rotation[:, 2]) < 15


def test_a_partial_refit_reports_the_whole_scenes_losses(library, fitted):
    *_, whole = Fit(fitted, library, Settings(), "cpu")
    *_, partial = Fit(edits.apply(fitted, edits.Release(BENCH)), library, Settings(), "cpu")
    assert partial.losses["silhouette"] == pytest.approx(whole.losses["silhouette"], rel=0.2) != 0


def test_a_push_past_the_limbs_reach_leaves_the_size_alone(run, fitted):
    scene = run(fitted, edits.PushLimb(SITTER, "left_ankle", -1.0))
    assert scene.instance(SITTER).scale == pytest.approx(fitted.instance(SITTER).scale, abs=0.1)


def test_a_second_user_gets_a_place_of_their_own(fitted):
    twin = replace(fitted.instance(SITTER), observation=fitted.observation(RIDER))
    scene = edits.apply(edits.apply(fitted.with_instance(twin), edits.Use(SITTER, BENCH)), edits.Use(RIDER, BENCH))
    first_m, second_m = (np.array(pin.object_point_m) for pin in scene.pins)
    assert 0.3 < np.linalg.norm(first_m - second_m) < 0.6


def test_a_fit_keeps_no_shape_of_a_closed_scene_alive(run, fitted):
    def body_of_a_refitted_copy():
        rider = fitted.instance(RIDER)
        body = replace(rider.shape, display=replace(rider.shape.display))
        run(fitted.with_instance(replace(rider, shape=body, observation=replace(rider.observation))), edits.Refit())
        return weakref.ref(body.display)

    first = body_of_a_refitted_copy()
    body_of_a_refitted_copy()
    gc.collect()
    assert first() is None

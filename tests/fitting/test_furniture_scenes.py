"""What stands on furniture, who sits on it, and who only stands behind it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from layouts import fit, layout_of
from phosa.fitting.links import possible_links
from phosa.fitting.parking import clear_of_people
from phosa.fitting.solver import solve
from phosa.losses.layout import Freedom
from phosa.losses.posture import seated_angles_rad
from phosa.losses.support import support_of
from phosa.model.flexing import hinge_angles_deg
from phosa.model.observation import LANDMARKS, left_and_right
from phosa.model.recipe import Recipe
from phosa.shapes.observing import observed
from planted_scenes import GROUND, scene_of, standing

UP = np.array(GROUND.up)


def above_the_top_m(scene, name):
    table = scene.instance("dining-table-1")
    top_m = (table.vertices_m()[table.shape.parts["top"]] @ scene.ground.up).mean()
    return (scene.instance(name).vertices_m() @ scene.ground.up).min() - top_m


@pytest.fixture(scope="module")
def table(library):
    table = standing(library.exemplar("dining table", "rectangular"), "dining-table-1", 0.0, 3.3, yaw_deg=20)
    return table, (table.vertices_m() @ UP).max() + GROUND.camera_height_m


def test_an_outsize_bottle_stands_on_its_table(library, table):
    bottle = standing(library.exemplar("bottle", "wine"), "bottle-1", 0.1, 3.35, lift_m=table[1], scale=1.25)
    scene = observed(scene_of(table[0], bottle))
    assert abs(above_the_top_m(fit(library, scene), bottle.id)) < 0.025
    assert above_the_top_m(fit(library, scene, without=("ground",)), bottle.id) > 0.08


def test_a_thing_far_in_front_of_a_table_is_not_on_it(library, table):
    cup = standing(library.exemplar("cup", "mug"), "cup-1", 0.1, 3.35, lift_m=table[1])
    scene = observed(scene_of(table[0], cup))
    for growth, supported in ((1.0, True), (0.3, False)):
        layout = layout_of(library, scene, (scene.instances[0], scene.instances[1].grown(growth)), {})
        assert bool(support_of(layout, layout.posed[cup.id])) == supported


def test_a_ball_behind_a_bench_stays_on_the_ground(library):
    bench = standing(library.exemplar("bench", "backless"), "bench-1", 0.0, 3.0).holding(locked=True)
    ball = standing(library.exemplar("sports ball", "large"), "sports-ball-1", 0.0, 4.6)
    scene = observed(scene_of(bench, ball))
    layout = replace(layout_of(library, scene, scene.instances, {}), camera_height_m=GROUND.camera_height_m)
    assert [each.id for each in layout.evidence.beneath(scene.observation(ball.id))] == [bench.id]
    assert support_of(layout, layout.posed[ball.id]) is None


def test_a_bottle_on_a_picnic_table_stands_on_its_top_and_not_its_seat(library):
    picnic = standing(library.exemplar("bench", "picnic"), "bench-1", 0.0, 3.0)
    top_m = (picnic.vertices_m() @ UP).max()
    bottle = standing(library.exemplar("bottle", "wine"), "bottle-1", 0.2, 3.0, lift_m=top_m + GROUND.camera_height_m)
    scene = observed(scene_of(picnic, bottle))
    layout = layout_of(library, scene, scene.instances, {})
    assert support_of(layout, layout.posed[bottle.id]).values[0] @ UP == pytest.approx(top_m, abs=0.01)


def test_a_shut_laptop_is_found_shut(library):
    laptop = standing(library.exemplar("laptop", "lid_0"), "laptop-1", 0.1, 1.2, yaw_deg=155, lift_m=0.9)
    [found] = fit(library, observed(scene_of(laptop))).instances
    assert hinge_angles_deg(found)["lid"] < 10


def test_hidden_feet_are_not_put_on_a_bench(library):
    bench = standing(library.exemplar("bench", "park"), "bench-1", 0.0, 4.0)
    scene = observed(scene_of(standing(library.body, "person-1", 0.0, 4.8), bench))

    def ways(confidence):
        person = scene.instances[0]
        legs = np.array([name.endswith(("knee", "ankle", "heel", "toe")) for name in LANDMARKS])
        seen = replace(person.observation.landmarks, confidence=np.where(legs, confidence, 1.0))
        person = replace(person, observation=replace(person.observation, landmarks=seen))
        layout = layout_of(library, scene, (person, scene.instances[1]), {})
        thing = layout.posed[bench.id]
        return {link.pair.way for link in possible_links(layout, thing, thing.rig)}

    assert ways(0.9) - ways(0.1) == {"standing on"} and "sitting" in ways(0.1)


def test_a_sitter_who_starts_with_their_shins_in_the_seat_is_moved_forward(library):
    bench = standing(library.exemplar("bench", "backless"), "bench-1", 0.0, 4.0, scale=1.2)
    angles_rad = seated_angles_rad(library.body.skeleton)
    sitter = standing(library.body, "person-1", 0.0, 4.2, lift_m=0.05, angles_rad=angles_rad)
    scene = observed(scene_of(sitter, bench))
    recipe = Recipe({"interaction": 1.0})  # as a trial begins
    layout = layout_of(library, scene, scene.instances, {sitter.id: Freedom.PLACE}, recipe=recipe)
    thing = layout.posed[bench.id]
    seats = tuple(link for link in possible_links(layout, thing, thing.rig) if link.pair.seats)
    ended = solve(replace(layout, links=seats), 25).layout.posed[sitter.id].instance
    edge_m = bench.vertices_m()[bench.shape.parts["seat"], 2].min()
    past_m = [edge_m - each.landmarks_m()[left_and_right("knee"), 2].max() for each in (sitter, ended)]
    assert past_m[0] < 0 < 0.05 < past_m[1]


@pytest.mark.parametrize("locked", [False, True])
def test_an_unused_thing_slides_clear_of_a_person_unless_it_is_locked(locked, library):
    person = standing(library.body, "person-1", 0.0, 4.0)
    case = standing(library.exemplar("suitcase", "wheeled"), "suitcase-1", 0.1, 4.2).holding(locked=locked)
    scene = observed(scene_of(person, case))
    layout = layout_of(library, scene, scene.instances, {})
    ended = clear_of_people(layout, layout.posed[case.id]).posed[case.id].instance
    before_m, after_m = (KDTree(person.vertices_m()).query(each.vertices_m())[0].min() for each in (case, ended))
    assert before_m < 0.03 and (after_m == before_m if locked else 0.03 < after_m < 0.3)

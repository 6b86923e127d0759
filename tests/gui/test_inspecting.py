"""The inspector's judgements and conversions, with no window."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from phosa.kernels.raster import rasterise
from phosa.model.camera import Camera
from phosa.model.edits import apply
from phosa.model.errors import PhosaError
from phosa.model.scene import Collision, Ground, Redo
from phosa_gui.inspecting.contacts import entries
from phosa_gui.inspecting.flags import flags
from phosa_gui.inspecting.placement import Placement
from phosa_gui.inspecting.quantities import ANGLE, LENGTH, SCALE, focal_length
from phosa_gui.inspecting.thumbnails import thumbnail
from phosa_gui.viewport.framing import Framing
from phosa_gui.viewport.raster import nearest_faces
from scripted_engine import final_scene

SCENE = final_scene(Camera(640, 480, 640.0, 640.0, 320.0, 240.0))


@pytest.mark.parametrize(
    ("quantity", "text", "value"),
    [
        *((LENGTH, text, 1.8) for text in ("1.8", "1,8", " 1,80 m ", "180cm", "1800 MM", "1m80", "1 m 80 cm")),
        *((LENGTH, text, 1.8034) for text in ("5'11\"", "5' 11", "5 ft 11 in", "71in", "5\u201911\u201d", "5'11''")),
        (LENGTH, "\u2212.5", -0.5),
        (ANGLE, "-15°", -15),
        (SCALE, "110%", 1.1),
        (focal_length("px", 20.0), "26mm", 520),
        (focal_length("mm", 20.0), "520 px", 26),
    ],
)
def test_numbers_are_read_as_people_type_them(quantity, text, value):
    assert quantity.read(text) == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    ["", "-", "tall", "nan", "inf", "1e3", "1.2.3", "1,234.5", "1 80", "2 kg", "m 2", "8 in 5 ft", "1-2", "9" * 400],
)
def test_nonsense_is_refused(text):
    with pytest.raises(PhosaError, match="is not a length"):
        LENGTH.read(text)


def test_placement_says_what_its_names_say():
    person = SCENE.instances[0]
    before = Placement.of(person, SCENE)
    assert before == pytest.approx((0.3, 1.2 - person.translation_m[1], 4.0, 0, 0, 0, 1), abs=1e-6)

    def axes(**numbers):
        return before._replace(**numbers).edit(person.id, SCENE).rotation.T

    assert axes(heading_deg=90)[2] == pytest.approx((1, 0, 0), abs=1e-6)  # it faces the photo's right
    assert axes(tilt_deg=90)[2] == pytest.approx((0, -1, 0), abs=1e-6)  # it faces up
    assert axes(roll_deg=90)[1] == pytest.approx((-1, 0, 0), abs=1e-6)  # its head is where its right hand was


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.tuples(*[st.sampled_from([0.0, 90.0, -90.0]) | st.floats(-180, 180)] * 3), st.sampled_from([0.0, 0.6]))
def test_placement_gives_back_the_same_place(angles_deg, slope):
    bench = replace(SCENE.instances[1], rotation=Rotation.from_euler("xyz", angles_deg, degrees=True).as_matrix())
    scene = replace(SCENE.with_instance(bench), ground=Ground((0.0, -np.sqrt(1 - slope**2), -slope), 1.5))
    again = apply(scene, Placement.of(bench, scene).edit(bench.id, scene)).instance(bench.id)
    assert again.vertices_m() == pytest.approx(bench.vertices_m(), abs=1e-5)


def test_each_sign_of_a_bad_fit_is_flagged_once_the_fit_is_done(library):
    def flagged(scene):
        return [[flag.reason for flag in flags(each, scene, library.categories)] for each in scene.instances]

    person, bench = SCENE.instances
    assert flagged(replace(SCENE, overlaps={"person-1": 0.7, "bench-1": 0.7})) == [[], []]
    poor = replace(SCENE, overlaps={"bench-1": 0.3})
    assert flagged(poor) == [[], ["Matches only 30% of its mask"]]
    assert flagged(poor.needing(Redo.REFINE, "bench-1")) == [[], []]
    assert flagged(SCENE.with_instance(bench.grown(0.5)))[1][0].startswith("Unusually small")
    assert flagged(SCENE.with_instance(person.grown(1.3)))[0][0].startswith("Unusually large")
    assert flagged(SCENE.with_instance(person.grown(0.7))) == [[], []]  # a child
    assert flagged(SCENE.with_instance(bench.grown(0.5).holding(size=True))) == [[], []]  # the user knows better
    sunk = replace(SCENE, collisions=(Collision("person-1", "bench-1", (0, 0, 4), 0.15),))
    assert flagged(sunk) == [["Sinks 15 cm into bench-1"], ["Sinks 15 cm into person-1"]]
    apart = replace(SCENE, contacts=(replace(SCENE.contacts[0], body_part="left_palm", gap_m=0.2),))
    assert flagged(apart) == [["Left palm is 20 cm from the seat"]] * 2


def test_thumbnails_show_the_faces_that_the_engine_would():
    corners = np.random.default_rng(0).uniform(1, 47, (40, 3, 3))
    points, faces = corners.reshape(-1, 3), np.arange(120).reshape(40, 3)
    expected = rasterise(points[:, :2], 100 - points[:, 2], faces, 64, 48, perspective=False).faces
    assert (nearest_faces(corners, 64, 48) == expected).mean() > 0.995


def test_every_exemplar_has_a_picture_that_fills_its_frame(library):
    for shape in (shape for name in library.categories for shape in library.exemplars(name)):
        covered = thumbnail(shape, (245, 150, 50), 62, 44)[..., 3] > 0
        assert max(covered.any(axis=0).mean(), covered.any(axis=1).mean()) > 0.9
        assert not covered.all()


def test_a_contact_on_no_painted_part_is_named_after_the_body_and_the_object():
    scene = replace(SCENE, contacts=(replace(SCENE.contacts[0], body_part="surface", part="surface", gap_m=0.2),))
    assert [each.words for each in entries(scene, "bench-1")] == ["Body on bench"]
    assert "Body is 20 cm from the bench" in [each.reason for each in flags(scene.instance("bench-1"), scene, {})]


def test_framing_a_category_leaves_out_its_far_off_instances():
    near = SCENE.instance("bench-1")
    far = replace(near, observation=replace(near.observation, id="bench-2"), translation_m=near.translation_m * 20)
    framing = Framing()
    framing.category = "bench"
    framing.take_in(replace(SCENE, instances=(*SCENE.instances, far), contacts=()), None)
    assert np.array_equal(framing.subjects_m, framing.points_m([near]))

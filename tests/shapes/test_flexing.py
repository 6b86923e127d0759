"""Stretch and hinges: what they do to a mesh, and that they survive every file."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from layouts import bent
from phosa.formats.category_file import export_category, import_category
from phosa.formats.export import export_scene
from phosa.formats.mesh_file import RawMesh
from phosa.formats.project_file import load_project, save_project
from phosa.library.library import Library
from phosa.library.shape_files import decode_shape, encode_arrays, encode_labels
from phosa.model.flexing import MOST_SPREADS, hinge_angles_deg, hinges, is_stretch, stretch, with_shape
from phosa.model.scene import Scene
from phosa.model.shape import Mesh, Shape
from phosa.model.subdividing import for_painting
from phosa.shapes.bicycle import Bicycle
from phosa.shapes.exemplars import DESIGNS
from phosa.shapes.importing import make_shape
from phosa.shapes.laptop import Laptop
from phosa.shapes.observing import unobserved
from phosa.shapes.rigging import stretches_of
from small_projects import small_project


def flexed(shape, coefficients=None, **hinges_deg):
    thing = bent(unobserved("thing-1", shape), **hinges_deg)
    return thing if coefficients is None else replace(thing, coefficients=np.array(coefficients, float))


@pytest.fixture
def bicycle(library):
    return flexed(library.exemplar("bicycle", "bmx"), (2.0, -1.5, 1.0), steering=(35, 0, 0))


def test_exemplars_are_as_made_at_rest_and_stretch_by_at_most_a_fifth(library):
    for name, design in DESIGNS:
        shape = library.exemplar(design.category, name)
        assert_allclose(flexed(shape).vertices_m(), shape.display.vertices_m, atol=1e-6)
        for sign in (-1, 1):
            extreme = flexed(shape, sign * MOST_SPREADS * is_stretch(shape))
            change = np.abs(stretch(extreme) - 1).max()
            assert change == 0 if shape.category == "sports ball" else 0.05 < change < 0.2 + 1e-6
            sides_m = [np.ptp(extreme.vertices_m(mesh), axis=0) for mesh in (shape.display, shape.proxy)]
            assert_allclose(*sides_m, atol=0.05 * extreme.size_m + 0.04 * (shape.category == "backpack"))


def test_wheels_stay_round(library):
    design, shape = Bicycle(), library.exemplar("bicycle", "hybrid")
    rest_m = shape.display.vertices_m
    axle_m = rest_m[:, 1:].min(axis=0) + design.wheel_radius_m
    tread = np.abs(np.linalg.norm(rest_m[:, 1:] - axle_m, axis=1) - design.wheel_radius_m) < 1e-5
    tread_m = flexed(shape, (0, MOST_SPREADS, -MOST_SPREADS)).vertices_m()[tread, 1:]
    assert_allclose(np.linalg.norm(tread_m - tread_m.mean(axis=0), axis=1), design.wheel_radius_m, atol=0.01)


def test_a_lid_opens_to_where_its_generator_would_make_it(library):
    opened = flexed(library.exemplar("laptop", "lid_110"), lid=(40, 0, 0))
    assert hinge_angles_deg(opened) == pytest.approx({"lid": 150})
    made = Laptop(lid_angle_deg=150.0).shape("wide open")
    for mesh, expected in ((opened.shape.display, made.display), (opened.shape.proxy, made.proxy)):
        assert_allclose(np.ptp(opened.vertices_m(mesh), axis=0), np.ptp(expected.vertices_m, axis=0), atol=2e-3)


@pytest.mark.parametrize("category", ["bicycle", "motorcycle"])
def test_steering_turns_the_bar_and_the_front_wheel_about_the_raked_head_tube(library, category):
    for name, design in (each for each in DESIGNS if each[1].category == category):
        shape = library.exemplar(category, name)
        steered, rest_m = flexed(shape, steering=(30, 0, 0)), shape.display.vertices_m
        rake_rad = np.radians(90 - design.head_angle_deg if category == "bicycle" else design.rake_deg)
        bar = shape.parts["handlebar"]
        turn, _ = Rotation.align_vectors(
            *(each[bar] - each[bar].mean(axis=0) for each in (steered.vertices_m(), rest_m))
        )
        assert_allclose(
            turn.as_rotvec(degrees=True), 30 * np.array([0, np.cos(rake_rad), -np.sin(rake_rad)]), atol=0.01
        )
        assert_allclose(steered.vertices_m()[shape.parts["seat"]], rest_m[shape.parts["seat"]], atol=1e-6)
        for mesh in (shape.display, shape.proxy):
            assert steered.vertices_m(mesh)[mesh.vertices_m[:, 2].argmax(), 0] > 0.05  # the tyre points to the left


@pytest.mark.parametrize(
    ("mesh", "expected"),
    [
        (trimesh.creation.box((1, 1, 1)), {"x", "y", "z"}),
        (trimesh.creation.cylinder(0.3, 1.0), {"xy", "z"}),
        (trimesh.creation.icosphere(2), set()),
    ],
)
def test_what_is_round_stays_round(mesh, expected):
    assert stretches_of(mesh.vertices).keys() == expected


def test_an_imported_mesh_stretches():
    box = trimesh.creation.box((0.02, 0.03, 1.0))
    shape = make_shape(RawMesh(np.array(box.vertices), np.array(box.faces)), "ruler", "long")
    longer = flexed(shape, (0, -MOST_SPREADS, MOST_SPREADS))
    assert_allclose(stretch(longer), (1, 0.8, 1.2))
    assert_allclose(np.ptp(longer.vertices_m(shape.proxy), axis=0), (0.02, 0.024, 1.2), atol=0.01)


def test_a_rigid_shape_of_an_older_project_takes_over_a_flexible_one_and_back(bicycle):
    shape = bicycle.shape
    rigid = Shape(
        "bicycle", "bmx", *(Mesh.rigid(each.vertices_m, each.faces) for each in (shape.display, shape.proxy)), {}
    )
    older = with_shape(bicycle.holding(size=True), rigid)
    assert not hinges(older.shape) and older.size_m == pytest.approx(bicycle.size_m)
    assert_allclose(with_shape(older, shape).vertices_m(), older.vertices_m(), atol=1e-6)


def test_they_survive_painting_the_library_and_a_category_file(bicycle, tmp_path):
    fine = replace(for_painting(bicycle.shape), name="painted")
    assert len(fine.display.vertices_m) > len(bicycle.shape.display.vertices_m)
    Library(tmp_path / "mine").save(fine)
    export_category(Library(tmp_path / "mine"), "bicycle", tmp_path / "bicycle.zip")
    import_category(Library(tmp_path / "theirs"), tmp_path / "bicycle.zip")
    theirs = Library(tmp_path / "theirs").exemplar("bicycle", "painted")
    posed_m, expected_m = with_shape(bicycle, theirs).vertices_m(), bicycle.vertices_m()
    assert_allclose(posed_m[: len(expected_m)], expected_m, atol=1e-5)
    assert theirs.prevalence == pytest.approx(bicycle.shape.prevalence) != 1


def test_a_file_whose_prevalence_is_out_of_range_is_refused(bicycle):
    odd = replace(bicycle.shape, prevalence=0.0)
    with pytest.raises(ValueError, match="prevalence"):
        decode_shape("bicycle", "bmx", encode_arrays(odd), encode_labels(odd))


def test_they_survive_a_project_and_every_export(bicycle, tmp_path):
    project, bicycle = small_project(), replace(bicycle, translation_m=np.array([0.0, 0.0, 4.0]))
    save_project(replace(project, scene=Scene(project.scene.camera, (bicycle,))), tmp_path / "saved.phosa")
    project, expected_m = load_project(tmp_path / "saved.phosa"), bicycle.vertices_m()
    assert_allclose(project.scene.instances[0].vertices_m(), expected_m, atol=1e-5)
    for suffix in (".glb", ".obj", ".ply"):
        export_scene(project, path := tmp_path / f"scene{suffix}")
        points_m = trimesh.load_scene(path).to_mesh().vertices
        # Each format has its own frame, so the volumes of the hulls are compared.
        volumes_m3 = [trimesh.PointCloud(each).convex_hull.volume for each in (points_m, expected_m)]
        assert volumes_m3[0] == pytest.approx(volumes_m3[1], rel=1e-4)
    export_scene(project, tmp_path / "scene.json")
    [written] = json.loads((tmp_path / "scene.json").read_text())["instances"]
    assert written["hinges_deg"] == pytest.approx({"steering": 35}, abs=1e-3)
    assert written["stretch"] == pytest.approx(stretch(bicycle), abs=1e-5)

"""The committed exemplars, and their generators at other settings."""

from dataclasses import fields, replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from phosa.model.category import WHOLE_SURFACE
from phosa.model.flexing import hinges
from phosa.model.observation import PERSON
from phosa.shapes.bench import Bench
from phosa.shapes.bicycle import Bicycle
from phosa.shapes.exemplars import DESIGNS
from phosa.shapes.kit import Kit
from phosa.shapes.laptop import Laptop
from silhouettes import mean_proxy_iou

PLAUSIBLE_M = {
    "backpack": (0.35, 0.7),
    "baseball bat": (0.55, 1.1),
    "bench": (1.0, 3.0),
    "bicycle": (1.3, 2.1),
    "bottle": (0.15, 0.36),
    "car": (3.5, 6.0),
    "cell phone": (0.09, 0.18),
    "chair": (0.7, 1.3),
    "couch": (1.3, 2.6),
    "cup": (0.07, 0.18),
    "dining table": (0.7, 2.4),
    "frisbee": (0.2, 0.3),
    "laptop": (0.25, 0.5),
    "motorcycle": (1.6, 2.7),
    "skateboard": (0.55, 1.15),
    "skis": (1.3, 2.0),
    "snowboard": (1.3, 1.75),
    "sports ball": (0.06, 0.25),
    "suitcase": (0.45, 1.15),
    "surfboard": (1.4, 3.1),
    "tennis racket": (0.53, 0.8),
    "umbrella": (0.7, 1.4),
}
LONG_AXES = {
    0: ("bench", "couch", "snowboard"),
    1: ("backpack", "bottle", "cell phone", "chair"),
    2: ("baseball bat", "bicycle", "car", "motorcycle", "skateboard", "skis", "surfboard", "tennis racket"),
}
LABEL_GAPS_M = {"bench": 0.028, "surfboard": 0.028, "dining table": 0.028, "couch": 0.038, "chair": 0.038}
each_design = pytest.mark.parametrize(
    ("name", "design"), DESIGNS, ids=[f"{design.category}/{name}" for name, design in DESIGNS]
)


@pytest.fixture
def shape(library, name, design):
    return library.exemplar(design.category, name)


def as_trimesh(mesh):
    return trimesh.Trimesh(mesh.vertices_m.copy(), mesh.faces.copy(), process=False)


def part_m(shape, part):
    return shape.display.vertices_m[shape.parts[part]]


def above_ground_m(shape, part):
    return part_m(shape, part)[:, 1] - shape.display.vertices_m[:, 1].min()


def assert_sound(shape):
    display, proxy = as_trimesh(shape.display), as_trimesh(shape.proxy)
    assert proxy.is_volume  # closed, consistently wound, and facing out
    # Pieces that move apart are closed apart.
    assert 2 <= proxy.body_count <= 7 if hinges(shape) or shape.category == "skis" else proxy.body_count == 1
    assert len(np.unique(proxy.vertices, axis=0)) == len(proxy.vertices)  # so it stays closed in a tool that welds
    assert 600 <= len(proxy.faces) <= 1500
    assert 1000 <= len(display.faces) <= 10000
    assert display.area_faces.min() > 0
    np.testing.assert_allclose(display.bounds.sum(axis=0), 0, atol=1e-6)
    straps_m = 0.04 if shape.category == "backpack" else 0.0
    np.testing.assert_allclose(proxy.bounds, display.bounds, atol=max(0.02 * display.extents.max(), straps_m))


def test_every_category_has_enough_exemplars(library):
    counts = {category: len(library.exemplars(category)) for category in library.categories if category != PERSON}
    assert counts.keys() == PLAUSIBLE_M.keys()
    assert min(counts.values()) >= 1
    assert min(counts["bench"], counts["laptop"], counts["motorcycle"]) >= 4
    assert sum(counts.values()) == len(DESIGNS)


@each_design
def test_resources_match_their_generator(shape, name, design):
    fresh = design.shape(name)
    # Compared as surfaces: another processor may number the vertices of a hull or a union differently.
    for stored, made in ((shape.display, fresh.display), (shape.proxy, fresh.proxy)):
        assert as_trimesh(stored).volume == pytest.approx(as_trimesh(made).volume, rel=0.01)
    assert KDTree(shape.display.vertices_m).query(fresh.display.vertices_m)[0].max() < 1e-5
    assert {*map(tuple, shape.colours)} == {*map(tuple, fresh.colours)}
    assert shape.parts.keys() == fresh.parts.keys()
    for part in fresh.parts:
        np.testing.assert_allclose(part_m(shape, part).mean(axis=0), part_m(fresh, part).mean(axis=0), atol=1e-3)


@each_design
def test_meshes_are_sound_and_plausibly_long(shape):
    assert_sound(shape)
    assert len(shape.proxy.faces) <= 1300
    shortest_m, longest_m = PLAUSIBLE_M[shape.category]
    extents_m = np.ptp(shape.display.vertices_m, axis=0)
    assert (1.08 * shortest_m < extents_m.max() or shape.name == "child") and extents_m.max() < 0.92 * longest_m
    for axis, categories in LONG_AXES.items():
        assert shape.category not in categories or extents_m.argmax() == axis


@each_design
def test_every_display_piece_faces_outward(name, design):
    for piece in design.pieces(Kit(fine=True)):
        assert trimesh.Trimesh(piece.vertices_m, piece.faces, process=False).is_volume


@each_design
def test_proxy_is_symmetric(shape):
    proxy = as_trimesh(shape.proxy)
    surface = KDTree(trimesh.sample.sample_surface(proxy, 60000, seed=0)[0])
    assert surface.query(proxy.vertices * (-1, 1, 1))[0].max() < 0.015 * proxy.extents.max()
    assert abs(proxy.center_mass[0]) < 0.002


@each_design
def test_proxy_casts_the_filled_silhouette(shape):
    assert mean_proxy_iou(shape) >= (0.87 if shape.name == "child" else 0.9)  # whose cranks are a larger share of it


@each_design
def test_paired_parts_are_labelled_evenly(library, shape):
    paired = {pair.part for pair in library.categories[shape.category].pairs} - {WHOLE_SURFACE}
    assert paired - shape.parts.keys() == (
        {"backrest"} if shape.name in ("backless", "stone_plank", "block", "bleachers", "picnic") else set()
    )
    display = as_trimesh(shape.display)
    for part in paired & shape.parts.keys():
        painted = np.isin(display.faces, shape.parts[part]).all(axis=1)
        points_m, _ = trimesh.sample.sample_surface(display, 2000, face_weight=display.area_faces * painted, seed=0)
        gaps_m, _ = KDTree(part_m(shape, part)).query(points_m)
        assert np.percentile(gaps_m, 90) < LABEL_GAPS_M.get(shape.category, 0.02)
        side = {"left": 1, "right": -1}.get(part.split("_")[0])
        middle_m = part_m(shape, part)[:, 0].mean()
        assert side * middle_m > 0.1 if side else abs(middle_m) < 0.002


@pytest.mark.parametrize(
    ("category", "behind", "ahead"),
    [
        *((vehicle, "seat", "handlebar") for vehicle in ("bicycle", "motorcycle")),
        *((furniture, "backrest", "seat") for furniture in ("bench", "chair", "couch")),
    ],
)
def test_users_face_forward(library, category, behind, ahead):
    for shape in library.exemplars(category):
        if behind in shape.parts:
            assert part_m(shape, behind)[:, 2].mean() + 0.2 < part_m(shape, ahead)[:, 2].mean()


@pytest.mark.parametrize(
    ("category", "part"), [("baseball bat", "handle"), ("tennis racket", "handle"), ("laptop", "keyboard")]
)
def test_hands_are_at_the_near_end(library, category, part):
    for shape in library.exemplars(category):
        assert part_m(shape, part)[:, 2].min() < shape.display.vertices_m[:, 2].min() + 0.04


def test_a_backpack_meets_its_wearer_at_the_front(library):
    (backpack,) = library.exemplars("backpack")
    assert part_m(backpack, "panel")[:, 2].mean() > backpack.proxy.vertices_m[:, 2].max() - 0.015


@pytest.mark.parametrize("category", ["bench", "chair", "couch"])
def test_seats_are_at_sitting_height(library, category):
    for shape in library.exemplars(category):
        heights_m = above_ground_m(shape, "seat")
        assert 0.4 < (heights_m.min() + 0.01 if shape.name == "bleachers" else heights_m.max()) < 0.5


@pytest.mark.parametrize("category", ["bench", "motorcycle"])
def test_proxies_leave_a_sitters_legs_the_room_that_the_display_mesh_does(library, category):
    """Plates across holes, and discs for wheels, lie in planes that no leg crosses. The rest hugs what is seen."""
    for shape in library.exemplars(category):
        points_m, _ = trimesh.sample.sample_surface(as_trimesh(shape.proxy), 2000, seed=0)
        points_m = (
            points_m[np.abs(points_m[:, 0]) > 0.1]
            if category == "motorcycle"
            else points_m[np.abs(points_m[:, 0]) < 0.4]
        )
        gaps_m, _ = KDTree(trimesh.sample.sample_surface(as_trimesh(shape.display), 80000, seed=0)[0]).query(points_m)
        assert np.percentile(gaps_m, 95) < 0.04, shape.name


def test_settings_are_the_real_dimensions():
    bicycle = Bicycle(saddle_height_m=1.02, bar_height_m=1.08, bar_width_m=0.7).shape("tall")
    assert above_ground_m(bicycle, "seat").max() == pytest.approx(1.02, abs=0.01)
    assert above_ground_m(bicycle, "handlebar").mean() == pytest.approx(1.08, abs=0.01)
    assert np.ptp(part_m(bicycle, "handlebar")[:, 0]) == pytest.approx(0.7, abs=0.01)

    bench = Bench(length_m=2.1, seat_height_m=0.48, back_height_m=0.95).shape("high")
    assert above_ground_m(bench, "seat").max() == pytest.approx(0.48, abs=0.002)
    np.testing.assert_allclose(np.ptp(bench.display.vertices_m, axis=0)[:2], (2.1, 0.95), atol=0.01)

    laptop = Laptop(lid_angle_deg=150.0, depth_m=0.24).shape("wide open")
    assert np.ptp(laptop.display.vertices_m[:, 2]) == pytest.approx(0.24 * (1 + np.cos(np.radians(30))), abs=0.01)


@each_design
@pytest.mark.parametrize("seed", range(2))
def test_generators_hold_at_other_settings(shape, name, design, seed):
    rng = np.random.default_rng(seed)
    size = rng.uniform(0.88, 1.12)
    changes = {
        field.name: value * rng.uniform(0.95, 1.05) * (size if field.name.endswith("_m") else 1.0)
        for field in fields(design)
        if isinstance(value := getattr(design, field.name), float)
    }
    varied = replace(design, **changes).shape(name)
    assert_sound(varied)
    assert varied.parts.keys() == shape.parts.keys()
    assert mean_proxy_iou(varied, views=8) >= 0.85

"""The painter's geometry, with no window."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from phosa.model.shape import Mesh, Shape
from phosa.model.subdividing import for_painting
from phosa_gui.painter.boxes import Boxes
from phosa_gui.painter.lasso import enclosed, in_sight
from phosa_gui.painter.surface import Surface
from phosa_gui.painter.tints import Tints, pack
from phosa_gui.painter.transfer import carry_labels

DOWN = np.array([0.0, -1.0, 0.0])


def box(extents, centre=(0, 0, 0), edge_m=0.02):
    made = trimesh.creation.box(extents)
    vertices, faces = trimesh.remesh.subdivide_to_size(made.vertices + centre, made.faces, edge_m)
    return trimesh.Trimesh(vertices, faces)


def mesh_of(*pieces, soup=False, flipped=0.0):
    whole = trimesh.util.concatenate(pieces)
    flips = np.random.default_rng(0).random((len(whole.faces), 1)) < flipped
    faces = np.where(flips, whole.faces[:, ::-1], whole.faces)
    if soup:
        return Mesh.rigid(whole.vertices[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3))
    return Mesh.rigid(whole.vertices, faces)


def dab_from(surface, eye_m, direction, radius_m, hidden_side=False):
    touch = surface.boxes.cast(eye_m := np.array(eye_m, float), np.array(direction, float))
    return surface.dab(touch, radius_m, None if hidden_side else eye_m), touch


def test_the_geometry_loads_no_qt():
    modules = ", ".join(f"phosa_gui.painter.{name}" for name in ("boxes", "surface", "lasso", "tints", "transfer"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'PySide6' not in sys.modules"], check=True)


def test_rays_find_what_a_search_of_every_face_does():
    random = np.random.default_rng(1)
    corners = random.uniform(-1, 1, (700, 1, 3)) + random.normal(0, 0.1, (700, 3, 3))
    boxes, hits = Boxes(corners), 0
    for origin, direction in zip(
        random.uniform(-1, 1, (100, 3)), [*np.eye(3), *random.normal(size=(97, 3))], strict=True
    ):
        sides = [corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], np.tile(-direction, (700, 1))]
        u, v, t = np.linalg.solve(np.stack(sides, axis=2), (origin - corners[:, 0])[..., None])[..., 0].T
        t = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), t, np.inf)
        touch = boxes.cast(origin, direction)
        assert (touch and touch.face) == (t.argmin() if np.isfinite(t.min()) else None)
        if touch:
            hits += 1
            assert touch.point_m == pytest.approx(origin + t.min() * direction)
    assert 30 < hits < 100


@pytest.mark.parametrize("damage", [{}, {"soup": True}, {"flipped": 0.4}, {"soup": True, "flipped": 1.0}])
@pytest.mark.parametrize("hidden_side", [False, True])
def test_a_dab_is_a_disc_on_one_side_of_a_thin_wall(damage, hidden_side):
    surface = Surface(mesh_of(box((0.4, 0.002, 0.4)), **damage))
    region, touch = dab_from(surface, (0.011, 1, 0.02), DOWN, 0.08, hidden_side)
    in_ball = np.linalg.norm(surface.points_m - touch.point_m, axis=1) <= 0.08
    assert np.array_equal(region, in_ball & (surface.points_m[:, 1] > 0))
    assert 50 < region.sum() < in_ball.sum()


def test_a_dab_goes_round_the_rim_only_if_asked():
    surface = Surface(mesh_of(box((0.4, 0.002, 0.4))))
    under = (surface.points_m[:, 1] < 0) & (surface.points_m[:, 0] < 0.199)
    assert not dab_from(surface, (0.19, 1, 0), DOWN, 0.08)[0][under].any()
    assert dab_from(surface, (0.19, 1, 0), DOWN, 0.08, hidden_side=True)[0][under].any()


@pytest.mark.parametrize("gap_m", [0.001, 0.0])
def test_a_dab_and_a_piece_keep_off_a_separate_neighbour(gap_m):
    first, second = box((0.1, 0.1, 0.1)), box((0.1, 0.1, 0.1), (0.1 + gap_m, 0, 0))
    surface = Surface(mesh_of(first, second))
    region, touch = dab_from(surface, (0.04, 1, 0), DOWN, 0.06)
    assert region.sum() > 20
    assert surface.vertices(region).max() < len(first.vertices)
    assert np.array_equal(surface.vertices(surface.piece(touch.face)), np.arange(len(first.vertices)))


def test_a_dab_crosses_the_split_vertices_of_a_hard_edge():
    mesh = mesh_of(box((0.2, 0.2, 0.2)), soup=True)
    surface = Surface(mesh)
    region, touch = dab_from(surface, (1.09, 1.1, 0), (-1, -1, 0), 0.05)
    expected = np.flatnonzero(np.linalg.norm(mesh.vertices_m - touch.point_m, axis=1) <= 0.05)
    assert np.array_equal(surface.vertices(region), expected)
    assert mesh.vertices_m[expected, 1].min() < 0.07


def test_a_brush_finer_than_the_mesh_marks_the_nearest_vertex():
    surface = Surface(mesh_of(trimesh.creation.box((1, 1, 1))))
    region, _ = dab_from(surface, (0.3, 2, -0.35), DOWN, 0.01)
    assert surface.points_m[region].tolist() == [[0.5, 0.5, -0.5]]


@pytest.mark.parametrize("damage", [{}, {"soup": True, "flipped": 0.3}])
def test_a_fill_follows_a_curve_and_stops_at_sharp_edges(damage):
    can = trimesh.creation.cylinder(0.1, 0.3, sections=32).subdivide().subdivide()
    surface = Surface(mesh_of(can, **damage))
    side = surface.boxes.cast(np.array([0.003, 1, 0.01]), DOWN).face
    on_side = np.linalg.norm(surface.points_m[:, :2], axis=1) > 0.099
    assert np.array_equal(surface.smooth_patch(side, np.radians(30)), on_side)
    assert surface.smooth_patch(side, np.radians(5)).sum() == 25
    assert surface.piece(side).all()


def test_the_mirror_leaves_no_gaps_on_a_finer_side_and_keeps_to_one_side_of_a_wall():
    coarse, fine = (box((0.2, 0.002, 0.2), (x, 0, 0), edge_m) for x, edge_m in ((0.2, 0.03), (-0.2, 0.008)))
    lopsided = box((0.05, 0.05, 0.05), (0.2, 0, 0.4))
    surface = Surface(mesh_of(coarse, fine, lopsided))
    mirrored = surface.mirrored(dab_from(surface, (0.2, 1, 0), DOWN, 0.06)[0])
    distances_m, on_top = np.linalg.norm(surface.points_m - (-0.2, 0, 0), axis=1), surface.points_m[:, 1] > 0
    assert mirrored[on_top & (distances_m < 0.045)].all()
    assert not mirrored[~on_top | (distances_m > 0.075)].any()
    assert not surface.mirrored(surface.points_m[:, 2] > 0.3).any()


def test_vertices_that_no_face_uses_are_ignored():
    cube = trimesh.creation.box((1, 1, 1))
    surface = Surface(Mesh.rigid(np.vstack([(90, 0, 0), cube.vertices]), cube.faces + 1))
    assert surface.size_m == 1
    assert surface.vertices(np.ones(9, bool)).tolist() == list(range(1, 9))


def test_untouched_labels_stay_on_their_side_of_a_seam():
    surface = Surface(mesh_of(trimesh.creation.box((1, 1, 1)), soup=True))
    region = surface.region(np.array([0, 1]))
    assert surface.relabelled(np.array([0, 1, 2]), region).tolist() == [0, 1]
    assert surface.relabelled(np.array([0]), region).tolist() == [0, *surface.vertices(surface.region(np.array([1])))]


def test_a_loop_may_be_concave_and_go_round_twice():
    hook = np.array([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], float)
    points = np.array([(0.5, 0.5), (2, 0.5), (2, 2), (0.5, 1), (-1, 1), (0.5, 4)])
    for loop in (hook, hook[::-1], np.vstack([hook, hook])):
        assert enclosed(points, loop).tolist() == [True, True, False, True, False, False]


def test_points_are_in_sight_exactly_where_a_ray_reaches_them():
    ball = trimesh.creation.icosphere(2, 0.1).apply_translation((0.05, 0.02, 0.8))
    surface = Surface(mesh_of(box((0.4, 0.4, 0.0005), (0.003, 0.001, 1), 0.04), ball))
    points_m = surface.points_m
    chosen = points_m[:, 0] > -0.1
    seen = in_sight(chosen, 500 * points_m[:, :2] / points_m[:, 2:], points_m[:, 2], surface.faces)
    reached = [np.allclose(surface.boxes.cast(np.zeros(3), each).point_m, each, atol=1e-6) for each in points_m]
    assert np.array_equal(seen, chosen & reached)
    assert 0.2 < seen.sum() / chosen.sum() < 0.5


def test_paint_stops_at_a_crease_but_a_lone_vertex_on_one_shows():
    # Two faces share nodes 1 and 2, and are drawn with corners of their own.
    red, blue = (255, 0, 0), (0, 0, 255)
    tints = Tints(np.array([0, 1, 2, 2, 1, 3]), np.arange(6).reshape(2, 3), pack(np.zeros((4, 3), np.uint8)))

    def channels(*layers):
        return tints.of([(np.array(flags, bool), colour) for flags, colour in layers]).view(np.uint8).reshape(-1, 4).T

    assert np.flatnonzero(channels(((1, 1, 1, 0), red))[0]).tolist() == [0, 1, 2]
    reds, _, blues, _ = channels(((1, 1, 1, 0), red), ((0, 1, 0, 0), blue))
    assert (np.flatnonzero(reds).tolist(), np.flatnonzero(blues).tolist()) == ([0, 2], [1, 4])


@pytest.mark.parametrize(
    ("category", "source", "target", "part", "least_iou"),
    [
        ("bicycle", "road", "bmx", "seat", 0.8),
        ("bench", "park", "two_seater", "backrest", 0.7),
        ("motorcycle", "standard", "sport", "handlebar", 0.5),
        ("laptop", "lid_95", "lid_140", "keyboard", 0.8),
    ],
)
def test_carried_labels_land_on_the_generators_own(library, category, source, target, part, least_iou):
    source, target = library.exemplar(category, source), library.exemplar(category, target)
    surface = Surface(target.display)
    carried = carry_labels(source, replace(target, parts={}))
    ours, true = surface.region(carried[part]), surface.region(target.parts[part])
    assert (ours & true).sum() / (ours | true).sum() >= least_iou
    assert carried.keys() == source.parts.keys()
    assert all(map(len, carried.values()))


def test_a_top_is_carried_to_the_top_of_a_thinner_box_of_twelve_faces():
    def slab(*extents):
        mesh = mesh_of(trimesh.creation.box(extents))
        return for_painting(Shape("table", "slab", mesh, mesh, {}))

    source, target = slab(1, 0.2, 0.5), slab(2, 0.01, 0.6)
    source = replace(source, parts={"top": np.flatnonzero(source.display.vertices_m[:, 1] > 0.099)})
    x, y, z = target.display.vertices_m.T
    carried = np.isin(np.arange(len(x)), carry_labels(source, target)["top"])
    inner = (np.abs(x) < 0.99) & (np.abs(z) < 0.29)
    assert np.array_equal(carried[inner], y[inner] > 0)

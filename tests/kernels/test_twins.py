"""Each kernel against its plain twin."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import twins
from phosa.fitting.targets import search_target
from phosa.kernels.bit_rows import SIZE, pack
from phosa.kernels.probes import closest, pierce
from phosa.kernels.raster import rasterise
from phosa.losses.evidence import Visibility
from phosa.losses.layout import USUAL_UP
from phosa.model.camera import Camera
from twins import WINDOW, climbed


@pytest.fixture(
    params=[("bicycle", 1), ("bench", 2), ("tennis racket", 3), ("motorcycle", 4), ("laptop", 5)], ids=lambda p: p[0]
)
def case(request, library):
    name, seed = request.param
    random = np.random.default_rng(seed)
    shape = library.exemplars(name)[0]
    return shape, twins.random_poses(shape, 12, random), random


def drawn(shape, pose, camera=WINDOW):
    vertices_m = twins.posed_m(shape, pose)
    return rasterise(camera.project(vertices_m), vertices_m[:, 2], shape.proxy.faces, camera.width, camera.height)


def test_rasteriser_matches_ray_casting(case):
    shape, poses, _ = case
    camera = Camera(31, 24, 45.0, 40.0, 10.0, 17.0)
    fragments = drawn(shape, poses[0], camera)
    depths_m, weights = twins.ray_cast(twins.posed_m(shape, poses[0]), shape.proxy.faces, twins.pixel_rays(camera))
    hit = fragments.faces.ravel() >= 0
    assert hit.sum() > 5
    assert_allclose(fragments.depths_m.ravel(), depths_m.min(axis=1), rtol=1e-5)
    assert_allclose(fragments.weights.reshape(-1, 3)[hit], weights[hit, fragments.faces.ravel()[hit]], atol=1e-4)


def test_rasteriser_skips_faces_behind_the_camera_and_survives_wild_ones():
    vertices_px = np.array([[-1e30, -1e30], [1e30, 0.0], [0.0, 1e30], [np.nan, 1.0]])
    assert (rasterise(vertices_px, np.ones(4), np.array([[0, 1, 3], [0, 1, 2]]), 4, 4).faces == 1).all()
    assert (rasterise(vertices_px, np.array([1.0, -1, 1, 1]), np.array([[0, 1, 2]]), 4, 4).faces == -1).all()


def test_bit_rows_put_column_x_in_bit_x():
    pixels = np.eye(SIZE, dtype=bool)
    assert pack(pixels).tolist() == [1 << x for x in range(SIZE)]


def test_pose_costs_match_pixel_by_pixel_sums(case):
    shape, poses, random = case
    mask, hidden = twins.random_visibility(random)
    target = search_target(WINDOW, Visibility(mask, hidden), USUAL_UP)
    _, costs = climbed(shape, target, poses)
    expected = [
        twins.pose_cost(
            drawn(shape, pose).faces >= 0, WINDOW.project(twins.posed_m(shape, pose)), pose, target, mask, hidden
        )
        for pose in poses
    ]
    assert_allclose(costs, expected, rtol=1e-9)


def test_magnets_lower_costs_by_their_attraction(case):
    shape, poses, random = case
    target = search_target(WINDOW, Visibility(*twins.random_visibility(random)), None)
    magnets = twins.random_magnets(random)
    lowered = climbed(shape, target, poses)[1] - climbed(shape, target, poses, magnets=[magnets])[1]
    assert_allclose(lowered, [twins.attraction(pose, magnets) for pose in poses], atol=1e-9)


def test_climbing_reports_the_cost_of_the_pose_it_returns(case):
    shape, poses, random = case
    target = search_target(WINDOW, Visibility(*twins.random_visibility(random)), None)
    limits = np.array([[poses[:, 12:].min(axis=0), poses[:, 12:].max(axis=0)]])
    better, costs = climbed(shape, target, poses, moves=twins.random_moves(40, poses, random), limits=limits)
    assert_array_equal(costs, climbed(shape, target, better)[1])
    assert (costs < climbed(shape, target, poses)[1]).all()
    assert_array_equal(better[:, 12:], better[:, 12:].clip(*limits[0]))
    rotations = better[:, :9].reshape(-1, 3, 3)
    assert_allclose(rotations @ rotations.mT, np.broadcast_to(np.eye(3), rotations.shape), atol=1e-9)


def test_a_pose_behind_the_camera_is_never_chosen(case):
    shape, poses, random = case
    poses[:, 11] = 0.01
    target = search_target(WINDOW, Visibility(*twins.random_visibility(random)), None)
    assert np.isinf(climbed(shape, target, poses)[1]).all()


def test_pierce_matches_ray_casting(case):
    shape, poses, random = case
    vertices_m = twins.posed_m(shape, poses[0])
    points_m = random.choice(vertices_m, 300) + random.normal(0, 0.01, (300, 3))
    points, vertices = (np.column_stack([WINDOW.project(each), each[:, 2]]) for each in (points_m, vertices_m))
    hits, layers = pierce(points, vertices, shape.proxy.faces)
    depths_m, _ = twins.ray_cast(vertices_m, shape.proxy.faces, points_m / points_m[:, 2:])
    assert_allclose(hits.distances_m, depths_m.min(axis=1))
    assert_array_equal(layers % 2, (depths_m < points_m[:, 2:]).sum(axis=1) % 2)
    assert 0 < layers.sum() < len(layers)


def test_closest_matches_trimesh(case):
    shape, _, random = case
    proxy = shape.proxy
    points_m = random.choice(proxy.vertices_m, 40) + random.normal(0, 0.05, (40, 3))
    hits = closest(points_m, proxy.vertices_m, proxy.faces)
    mesh = trimesh.Trimesh(proxy.vertices_m, proxy.faces, process=False)
    assert_allclose(hits.distances_m, trimesh.proximity.closest_point_naive(mesh, points_m)[1], atol=1e-4)
    found_m = (hits.weights[..., None] * proxy.vertices_m[proxy.faces[hits.faces]]).sum(axis=1)
    assert_allclose(np.linalg.norm(found_m - points_m, axis=1), hits.distances_m, atol=1e-9)

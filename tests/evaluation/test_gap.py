import numpy as np
import pytest
import trimesh

from phosa.evaluation.gap import least_signed_distance_m, surface_samples_m
from planted_scenes import standing


def plain_signed_distances_m(triangles_m, points_m):
    """Every triangle for every point, with the winding number as a sum of solid angles."""
    for point_m in points_m:
        nearest_m = trimesh.triangles.closest_point(triangles_m, np.tile(point_m, (len(triangles_m), 1)))
        a, b, c = (trimesh.unitize(corners_m - point_m) for corners_m in triangles_m.transpose(1, 0, 2))
        halves = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
        yield np.linalg.norm(nearest_m - point_m, axis=1).min() * (-1 if abs(halves.sum()) > np.pi else 1)


@pytest.mark.parametrize("gap_m", [0.4, 0.02, -0.03, -0.2])
def test_gap_between_a_block_and_a_slab(gap_m):
    block = trimesh.creation.box((1, 1, 1))
    slab = trimesh.creation.box((0.1, 0.3, 0.3)).apply_translation((0.55 + gap_m, 0, 0))
    samples_m = surface_samples_m(slab.vertices, slab.faces)
    assert len(samples_m) == 20_000
    assert least_signed_distance_m(block.vertices, block.faces, samples_m) == pytest.approx(gap_m, abs=1e-9)


def test_inside_two_limbs_at_once_is_inside():
    first = trimesh.creation.box((1, 1, 1))
    both = first + first.copy().apply_translation((0.2, 0, 0.2))
    assert least_signed_distance_m(both.vertices, both.faces, np.array([[0.1, 0.03, 0.12]])) == pytest.approx(-0.38)


@pytest.mark.parametrize("offset_m", [0.0, 0.2, 0.6])
def test_matches_the_plain_way_on_a_body(library, offset_m):
    person = standing(library.body, "person-1", 0.0, 4.0, yaw_deg=25)
    vertices_m, faces = person.vertices_m(library.body.proxy), library.body.proxy.faces
    points_m = np.add(person.translation_m, (offset_m, 0, 0)) + np.random.default_rng(0).uniform(-0.2, 0.2, (150, 3))
    expected_m = list(plain_signed_distances_m(vertices_m[faces], points_m))
    assert least_signed_distance_m(vertices_m, faces, points_m) == pytest.approx(min(expected_m), abs=1e-6)
    each_m = [least_signed_distance_m(vertices_m, faces, point_m[None]) for point_m in points_m]
    assert each_m == pytest.approx(expected_m, abs=1e-6)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from phosa.model.camera import Camera
from phosa.model.errors import PhosaError
from phosa.model.mask import Box, Mask
from phosa.model.posing import pose_bones, pose_vertices, rotation_matrices
from phosa.model.settings import Settings

seeded = settings(derandomize=True, max_examples=30, deadline=None, database=None)


def test_rotation_matrices_match_scipy():
    vectors = np.vstack([np.zeros(3), np.random.default_rng(0).normal(size=(20, 3))])
    assert_allclose(rotation_matrices(vectors), Rotation.from_rotvec(vectors).as_matrix(), atol=1e-12)


def test_posing_matches_a_chain_of_transforms(library):
    random, skeleton, mesh = np.random.default_rng(0), library.body.skeleton, library.body.proxy
    coefficients, angles_rad = random.normal(size=len(mesh.directions_m)), random.normal(0, 0.4, (24, 3))
    joints_m = skeleton.joints_m + np.tensordot(coefficients, skeleton.directions_m, 1)
    rest_m = mesh.vertices_m + np.tensordot(coefficients, mesh.directions_m, 1)
    expected_m = np.zeros_like(rest_m)
    for bone in range(24):
        moved_m, joint = rest_m, bone
        while joint >= 0:
            moved_m = Rotation.from_rotvec(angles_rad[joint]).apply(moved_m - joints_m[joint]) + joints_m[joint]
            joint = skeleton.parents[joint]
        expected_m += mesh.weights[:, [bone]] * moved_m
    assert_allclose(
        pose_vertices(mesh, coefficients, pose_bones(skeleton, coefficients, angles_rad)), expected_m, atol=1e-6
    )


def test_rays_undo_projection():
    camera, points_m = Camera(640, 480, 500.0, 520.0, 300.0, 250.0), np.array([[0.3, -0.2, 4.0], [-1.0, 0.5, 2.0]])
    assert_allclose(camera.project(points_m), [[337.5, 224.0], [50.0, 380.0]])
    assert_allclose(camera.rays(camera.project(points_m)) * points_m[:, 2:], points_m)


@seeded
@given(st.integers(0, 10_000))
def test_a_mask_answers_alike_for_points_and_for_grids(seed):
    random = np.random.default_rng(seed)
    cells = np.pad(random.random((9, 13)) < 0.5, 2)
    covered, window = (Box(*random.uniform(-20, 20, 2), *random.uniform(10, 90, 2)) for _ in range(2))
    mask = Mask.cropped_from(cells, covered)
    assert_array_equal(mask.on_grid(covered, 17, 13), cells)
    assert_array_equal(mask.on_grid(window, 23, 11), mask.contains(window.cell_centres(23, 11)))


def test_values_cannot_be_changed_in_place(planted):
    with pytest.raises(ValueError, match="read-only"):
        planted.instances[0].translation_m[0] = 1.0


@pytest.mark.parametrize(
    ("choice", "message"),
    [({"without": ("gravity",)}, "no term 'gravity'"), ({"focal_px": float("nan")}, "focal"), ({"seed": -1}, "seed")],
)
def test_bad_settings_are_named(choice, message):
    with pytest.raises(PhosaError, match=message):
        Settings(**choice)

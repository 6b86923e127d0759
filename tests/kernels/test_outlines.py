"""The silhouette term's kernels against plain twins, and the cache of compiled kernels."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import trimesh
from numpy.testing import assert_allclose
from scipy import ndimage
from scipy.spatial import ConvexHull

import phosa
from phosa.kernels.outlines import sample_distances, sample_outline
from phosa.model.shape import Mesh
from twins import WINDOW


def test_the_outline_of_a_convex_mesh_is_the_hull_of_its_picture():
    box = trimesh.creation.box((1.0, 0.5, 2.0), trimesh.transformations.euler_matrix(0.4, 0.7, 0.2))
    mesh = Mesh.rigid(box.vertices + np.array([0.3, -0.2, 2.5]), box.faces)
    vertices_px = WINDOW.project(mesh.vertices_m)
    projected, hull = np.column_stack([vertices_px, mesh.vertices_m[:, 2]]), ConvexHull(vertices_px)
    ends, shares, points_px, outside_px, lengths_px = sample_outline(projected, mesh.faces.copy(), mesh.edges, 2.0)

    def beyond_px(points_px):
        return (points_px @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1)

    assert_allclose(beyond_px(points_px), 0, atol=1e-9)
    assert (beyond_px(outside_px) > 0).all() and lengths_px.max() <= 2
    assert_allclose(lengths_px.sum(), hull.area)
    assert_allclose(WINDOW.project((shares[..., None] * mesh.vertices_m[ends]).sum(axis=1)), points_px)


def test_distances_are_interpolated_within_the_grid_and_carried_on_past_it():
    random = np.random.default_rng(0)
    grid_px, cells = random.normal(size=(7, 9)).astype(np.float32), random.uniform(0, (8, 6), (50, 2))
    sampled = sample_distances(grid_px, 10.0, 20.0, 3.0, (10, 20) + 3 * (cells + 0.5))
    assert_allclose(sampled[:, 0], ndimage.map_coordinates(grid_px, cells.T[::-1], order=1), atol=1e-5)
    ramp_px = np.tile(np.arange(9, dtype=np.float32) + 0.5, (7, 1))
    assert_allclose(sample_distances(ramp_px, 0.0, 0.0, 1.0, np.array([[30.0, -5.0]])), [[30, 1, 0]], atol=1e-5)


def test_a_step_that_runs_wild_reads_and_writes_nothing_out_of_bounds():
    box = trimesh.creation.box()
    mesh = Mesh.rigid(box.vertices + np.array([1.0, 1.0, 3.0]), box.faces)
    for wild in (np.nan, np.inf, -1e300):
        projected = np.column_stack([WINDOW.project(mesh.vertices_m), mesh.vertices_m[:, 2]])
        projected[::3, 0] = wild
        points_px = sample_outline(projected, mesh.faces.copy(), mesh.edges, 2.0)[2]
        assert 0 < len(points_px) <= 100 * len(mesh.edges)
        assert len(sample_distances(np.ones((3, 3), np.float32), 0.0, 0.0, 1.0, points_px)) == len(points_px)


def test_kernels_are_cached_where_the_package_cannot_be_written(tmp_path):
    shutil.copytree(Path(phosa.__file__).parent, tmp_path / "phosa", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "phosa/kernels/__pycache__").touch()  # a file in the folder's place stops even root
    code = (
        "import numpy as np; from phosa.kernels.outlines import sample_distances as kernel;"
        "kernel(np.ones((2, 2)), 0.0, 0.0, 1.0, np.ones((1, 2))); print(len(kernel.stats.cache_hits))"
    )
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "PYTHONPATH"), str(tmp_path))
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | homes
    hits = [subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) for _ in range(2)]
    assert hits == ["0\n", "1\n"]

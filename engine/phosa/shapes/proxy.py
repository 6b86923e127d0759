"""The automatic proxy (the paper's section 6.2): closed, about 1,000 even faces, with holes filled as masks' are."""

from collections.abc import Callable
from typing import Final

import numpy as np
from fast_simplification import simplify
from jaxtyping import Bool, Float, Int
from manifold3d import Manifold, Mesh64
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import marching_cubes

from phosa.model.errors import PhosaError
from phosa.model.shape import Mesh
from phosa.shapes.carving import carve, surface_samples

_VOXELS: Final = 1_200_000
_MOST_VOXELS_ACROSS: Final = 420  # along the diagonal, which is the size of each depth map
_MARGIN: Final = 3  # voxels
_REACH: Final = 2.0  # voxels from which a vertex is drawn back to the surface
_SKIN: Final = 0.15  # voxels that it stays off, so that a sheet keeps two sides
_ROUGHNESS: Final = 0.06  # voxels
_FACES: Final = 1000


def make_proxy(
    vertices_m: Float[np.ndarray, "n 3"],
    faces: Int[np.ndarray, "faces 3"],
    keep_holes: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Mesh:
    """Of any triangles at all. `progress` is told a share from 0 to 1, and may raise to cancel."""
    low_m, high_m = vertices_m.min(axis=0), vertices_m.max(axis=0)
    middle_m, extents_m = (low_m + high_m) / 2, high_m - low_m
    voxel_m = max(np.cbrt(extents_m.prod() / _VOXELS), np.linalg.norm(extents_m) / _MOST_VOXELS_ACROSS)
    grid = tuple((np.ceil(extents_m / voxel_m).astype(int) + 2 * _MARGIN).tolist())
    samples = surface_samples((vertices_m - middle_m) / voxel_m, faces)
    progress(0.15)
    solid = carve(samples, grid, keep_holes, lambda share: progress(0.15 + 0.4 * share))
    progress(0.55)
    points, triangles, normals = _skin(solid)
    progress(0.65)
    points = _tightened(points, normals, samples)
    progress(0.8)
    mesh = _coarse(points, triangles).to_mesh64()
    if not len(mesh.tri_verts):
        raise PhosaError("The mesh is only scattered specks, which make no solid. Export one whole object.")
    progress(1.0)
    return Mesh.rigid(np.array(mesh.vert_properties) * voxel_m + middle_m, np.array(mesh.tri_verts))


def _skin(solid: Bool[np.ndarray, "x y z"]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points, faces and outward normals."""
    # Blurred to smooth the steps, but cut low enough that a part one voxel thick survives.
    density = np.maximum(ndimage.gaussian_filter(np.pad(solid, 1).astype(np.float32), 0.7), np.pad(solid, 1) * 0.6)
    points, triangles, normals, _ = marching_cubes(density, 0.25, gradient_direction="ascent")
    return points - (np.array(density.shape) - 1) / 2, triangles, normals


def _tightened(
    points: Float[np.ndarray, "n 3"], normals: Float[np.ndarray, "n 3"], samples: Float[np.ndarray, "m 3"]
) -> Float[np.ndarray, "n 3"]:
    """Voxels fatten everything. Points go back to the surface, or a step inward where they span a hole."""
    tree = KDTree(samples, balanced_tree=False, compact_nodes=False)
    distances, nearest = tree.query(points, k=3, distance_upper_bound=2 * _REACH, workers=-1)
    near = np.isfinite(distances[:, -1])
    offsets = samples[nearest[near]].mean(axis=1) - points[near]
    gaps = np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-9)
    pull, steps = np.interp(gaps, (_REACH, 2 * _REACH), (1, 0)), -normals
    steps[near] = pull * offsets * (1 - _SKIN / gaps).clip(0) + (1 - pull) * steps[near]
    return points + steps


def _coarse(points: Float[np.ndarray, "n 3"], triangles: Int[np.ndarray, "faces 3"]) -> Manifold:
    # On a flat side every collapse is free, which leaves fans of slivers. With a slight roughness the cost of a
    # collapse grows with its length, so faces come out even, and the roughness itself averages away.
    rough = points + np.random.default_rng(0).normal(0, _ROUGHNESS, points.shape)
    points, triangles = simplify(rough, triangles, target_count=min(_FACES, len(triangles)))
    # Collapses can pinch a thin part until four faces share an edge. Manifold takes those apart.
    return Manifold(Mesh64(np.array(points, float, order="C"), np.array(triangles, np.uint64, order="C")))

"""From MakeHuman's sculpted skin to a mannequin's, and from that to fewer faces."""

from dataclasses import replace
from typing import Final

import numpy as np
import pyvista
import trimesh
from scipy import sparse
from scipy.sparse.linalg import spsolve

from phosa.model.posing import Bones, pose_vertices
from phosa.model.shape import Mesh

_MIRROR: Final = np.array([-1.0, 1.0, 1.0])
_LEAST_WEIGHT: Final = 0.005


def _laplacian(mesh: Mesh) -> sparse.csr_array:
    """With cotangent weights, so that finely and coarsely meshed skin smooth alike."""
    angles = trimesh.triangles.angles(mesh.vertices_m[mesh.faces]).clip(0.05, np.pi / 2)
    opposite = np.roll(mesh.faces, 1, axis=1).ravel(), np.roll(mesh.faces, 2, axis=1).ravel()
    links = sparse.csr_array((0.5 / np.tan(angles.ravel()), opposite))
    return sparse.csr_array(sparse.csgraph.laplacian(links + links.T))


def vertex_areas_m2(vertices_m: np.ndarray, faces: np.ndarray) -> np.ndarray:
    return np.bincount(faces.ravel(), trimesh.triangles.area(vertices_m[faces]).repeat(3) / 3)


def _diffused(mesh: Mesh, rows: np.ndarray, reach_m: np.ndarray) -> np.ndarray:
    """Each vertex's row, blurred along the surface over about its `reach_m`."""
    spreading = sparse.diags_array(reach_m**2 / vertex_areas_m2(mesh.vertices_m, mesh.faces)) @ _laplacian(mesh)
    return spsolve(sparse.csc_array(sparse.eye_array(len(rows)) + spreading), rows)


def _geometry(mesh: Mesh) -> np.ndarray:
    """Each vertex's position and directions in one row, so that one linear map treats every build alike."""
    return np.hstack([mesh.vertices_m, *mesh.directions_m])


def _with_geometry(mesh: Mesh, rows: np.ndarray) -> Mesh:
    vertices_m, *directions_m = np.split(rows, rows.shape[1] // 3, axis=1)
    return replace(mesh, vertices_m=vertices_m, directions_m=np.array(directions_m))


def softened(mesh: Mesh, reach_m: np.ndarray) -> Mesh:
    """Where the reach is far longer than a hollow is deep, the skin pulls tight over it."""
    return _with_geometry(mesh, _diffused(mesh, _geometry(mesh), reach_m))


def with_spread_weights(mesh: Mesh, reach_m: np.ndarray) -> Mesh:
    return replace(mesh, weights=_diffused(mesh, mesh.weights, reach_m))


def _decimated_and_mirrored(vertices_m: np.ndarray, left_faces: np.ndarray, face_count: int) -> trimesh.Trimesh:
    """A whole body from its left half, so that the two sides match exactly."""
    left = pyvista.PolyData.from_regular_faces(vertices_m, left_faces).clean()
    half = left.decimate(1 - face_count / len(left_faces), volume_preservation=True)
    points_m, triangles = np.array(half.points, float), half.regular_faces
    edges = trimesh.geometry.faces_to_edges(triangles)
    points_m[edges[trimesh.grouping.group_rows(np.sort(edges), require_count=1)], 0] = 0
    # A face that lies wholly on the midline would meet its own mirror image.
    triangles = triangles[points_m[triangles, 0].any(axis=1)]
    both = np.vstack([triangles, triangles[:, ::-1] + len(points_m)])
    return trimesh.Trimesh(np.vstack([points_m, points_m * _MIRROR]), both)


def simplified(mesh: Mesh, face_count: int, bones: Bones) -> Mesh:
    """Decimated in the pose of `bones`, which must be symmetric: a joint that is bent there keeps the edges it needs.

    Each new vertex takes its directions and weights from the nearest point of the old surface.
    """
    posed_m = pose_vertices(mesh, np.zeros(len(mesh.directions_m)), bones)
    left = mesh.faces[mesh.vertices_m[mesh.faces, 0].mean(axis=1) > 0]
    coarse = _decimated_and_mirrored(posed_m, left, face_count // 2)
    fine = pyvista.PolyData.from_regular_faces(posed_m, mesh.faces)
    faces, nearest_m = fine.find_closest_cell(coarse.vertices, return_closest_point=True)
    corners = mesh.faces[faces]
    shares = trimesh.triangles.points_to_barycentric(posed_m[corners], nearest_m).clip(0)
    weights = np.einsum("vc,vcj->vj", shares, mesh.weights[corners])
    weights[weights < _LEAST_WEIGHT] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    blended = np.tensordot(weights, bones.rotations, 1)
    rest_m = np.linalg.solve(blended, (coarse.vertices - weights @ bones.offsets_m)[..., None])[..., 0]
    rest_m[coarse.vertices[:, 0] == 0, 0] = 0
    directions_m = np.einsum("vc,dvci->dvi", shares, mesh.directions_m[:, corners])
    return Mesh(np.array(rest_m), np.array(coarse.faces), directions_m, weights)

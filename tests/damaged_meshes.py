"""Meshes damaged as users' are. Each function takes and returns vertices and faces."""

from dataclasses import replace

import numpy as np

from phosa.formats.mesh_file import RawMesh
from phosa.model.shape import Mesh
from phosa.shapes.importing import make_shape
from silhouettes import mean_proxy_iou


def torn(vertices, faces):
    """A twentieth of its faces gone, and three patches."""
    rng, centres = np.random.default_rng(0), vertices[faces].mean(axis=1)
    distances = np.linalg.norm(centres[:, None] - rng.choice(centres, 3), axis=2).min(axis=1)
    return vertices, faces[(rng.random(len(faces)) > 0.05) & (distances > np.quantile(distances, 0.03))]


def flipped(vertices, faces):
    return vertices, np.where(np.random.default_rng(0).random((len(faces), 1)) < 0.4, faces[:, ::-1], faces)


def soup(vertices, faces):
    """Every face by itself, a little out of place, facing either way."""
    corners = vertices[faces].reshape(-1, 3)
    corners = corners + np.random.default_rng(0).normal(0, 0.0005 * np.ptp(vertices, axis=0).max(), corners.shape)
    return flipped(corners, np.arange(len(corners)).reshape(-1, 3))


def open_sheet(vertices, faces):
    """With no underside, as a scan of something that stood on a table."""
    first, second, third = vertices[faces.T]
    normals = np.cross(second - first, third - first)
    return vertices, faces[normals[:, 1] > -0.7 * np.linalg.norm(normals, axis=1)]


DAMAGES = {"whole": lambda *mesh: mesh, "torn": torn, "flipped": flipped, "soup": soup, "open": open_sheet}


def imported(vertices, faces, **options):
    """The shape, and its proxy's IoU with the mesh as it was given."""
    shape = make_shape(RawMesh(vertices, faces), "thing", "mesh", **options)
    return shape, mean_proxy_iou(replace(shape, display=Mesh.rigid(vertices, faces)))


def is_closed(mesh):
    """Whether each edge is used once in each direction."""
    edges = np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=2).reshape(-1, 2).tolist()
    distinct = {tuple(edge) for edge in edges}
    return 0 < len(distinct) == len(edges) and all(start != end and (end, start) in distinct for start, end in edges)

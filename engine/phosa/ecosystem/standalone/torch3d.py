"""Our meshes and camera in PyTorch3D, and its rasteriser. Points are in the camera's frame, in metres."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytorch3d
import torch
from pytorch3d.renderer import PerspectiveCameras, TexturesVertex
from pytorch3d.renderer.mesh.rasterize_meshes import rasterize_meshes
from pytorch3d.structures import Meshes


def to_meshes(vertices_m: Sequence[np.ndarray], faces: Sequence[np.ndarray], colours: Sequence[np.ndarray]) -> Meshes:
    """Colours are each vertex's, from 0 to 255."""
    return Meshes(
        [torch.tensor(each, dtype=torch.float32) for each in vertices_m],
        [torch.tensor(each, dtype=torch.int64) for each in faces],
        TexturesVertex([torch.tensor(each / 255, dtype=torch.float32) for each in colours]) if len(colours) else None,
    )


def to_camera(width: int, height: int, fx: float, fy: float, cx: float, cy: float) -> PerspectiveCameras:
    """PyTorch3D's view has x to the left and y up, and its unit is half of the picture's shorter side."""
    unit_px = min(width, height) / 2
    return PerspectiveCameras(
        focal_length=((fx / unit_px, fy / unit_px),),
        principal_point=(((width / 2 - cx) / unit_px, (height / 2 - cy) / unit_px),),
        R=torch.diag(torch.tensor([-1.0, -1.0, 1.0]))[None],
        image_size=torch.tensor([[height, width]]),
    )


def start() -> dict[str, Any]:
    torch.set_num_threads(1)  # each picture is one pixel
    return {"version": pytorch3d.__version__}


def first_hits(points_px: np.ndarray, vertices: np.ndarray, faces: np.ndarray) -> dict[str, np.ndarray]:
    """What a picture of one pixel, centred on each point, shows. Vertices are x and y in pixels, then depth.

    The terms ask on either side of an outline, a hundredth of a pixel apart, which no one picture could answer.
    """
    count, corners = len(points_px), vertices[faces]
    hits = {"faces": np.full(count, -1), "weights": np.zeros((count, 3)), "distances_m": np.full(count, np.inf)}
    # PyTorch3D takes microseconds over each face of each picture, so a picture gets only those whose box it lies in.
    (left, top), (right, bottom) = corners[..., :2].min(axis=1).T, corners[..., :2].max(axis=1).T
    x, y = points_px.T[..., None]
    point, face = np.nonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
    if not len(point):
        return hits
    drawn, face_counts = np.unique(point, return_counts=True)
    centred = corners[face] - np.pad(points_px, ((0, 0), (0, 1)))[point, None]
    triangles = torch.arange(3 * face_counts.max()).reshape(-1, 3)
    pictures = Meshes(
        list(torch.tensor(centred, dtype=torch.float32).reshape(-1, 3).split((3 * face_counts).tolist())),
        [triangles[:each] for each in face_counts.tolist()],
    )
    fragments = rasterize_meshes(pictures, image_size=1, faces_per_pixel=1, perspective_correct=True)
    nearest, depths_m, weights = (each[:, 0, 0, 0].numpy() for each in fragments[:3])
    for name, values in (("faces", face[nearest]), ("weights", weights), ("distances_m", depths_m)):
        hits[name][drawn[nearest >= 0]] = values[nearest >= 0]
    return hits

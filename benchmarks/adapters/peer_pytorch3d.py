"""Run by PyTorch3D's own Python. Every mesh is 4 m from a camera whose picture is 2.1 m wide there, as in `fit.py`."""

import time

import torch
from pytorch3d.renderer import BlendParams, MeshRasterizer, MeshRenderer, RasterizationSettings, SoftSilhouetteShader
from pytorch3d.structures import Meshes
from pytorch3d.transforms import random_rotations, rotation_6d_to_matrix
from torch3d import to_camera, to_meshes

_PLACE_M = (0.0, 0.0, 4.0)
_SIGMA = 1e-4  # PyTorch3D's default softness, with the blur that its tutorials pair with it


def start():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    return {}


def _rasteriser(size, **settings):
    camera = to_camera(size, size, 1.875 * size, 1.875 * size, size / 2, size / 2)
    return MeshRasterizer(camera, RasterizationSettings(size, **settings))


def _posed(vertices_m, faces, rotations, place_m):
    points_m = torch.tensor(vertices_m, dtype=torch.float32) @ rotations.transpose(1, 2) + place_m
    return Meshes(points_m, torch.tensor(faces).expand(len(rotations), -1, -1))


def draw(vertices_m, faces, size, count):
    """Hard silhouettes in one batch, with no gradient: the least that it can be asked."""
    meshes = _posed(vertices_m, faces, random_rotations(count), torch.tensor(_PLACE_M))
    return {"covered": (_rasteriser(size)(meshes).pix_to_face >= 0).float().mean().item()}


def descend(vertices_m, faces, size, count):
    """Steps of Adam through a soft silhouette, from one start."""
    rasteriser = _rasteriser(size, blur_radius=9.21 * _SIGMA, faces_per_pixel=10)
    renderer = MeshRenderer(rasteriser, SoftSilhouetteShader(BlendParams(sigma=_SIGMA)))
    turn, place_m = torch.randn(1, 6, requires_grad=True), torch.tensor(_PLACE_M, requires_grad=True)
    optimiser, mask = torch.optim.Adam([turn, place_m], lr=1e-3), torch.ones(size, size).tril()
    for _ in range(count):
        optimiser.zero_grad()
        picture = renderer(_posed(vertices_m, faces, rotation_6d_to_matrix(turn), place_m))
        (picture[0, ..., 3] - mask).square().sum().backward()
        optimiser.step()
    return {}


def convert(vertices_m, faces, colours):
    start_s = time.perf_counter()
    to_meshes([vertices_m], [faces], [colours])
    return {"seconds": time.perf_counter() - start_s}

"""Run by PyTorch3D's own Python. It draws as a user of that library would."""

import numpy as np
import pytorch3d
from pytorch3d.renderer import (
    AmbientLights,
    HardPhongShader,
    MeshRasterizer,
    MeshRendererWithFragments,
    RasterizationSettings,
)
from pytorch3d.structures import join_meshes_as_scene
from torch3d import to_camera, to_meshes


def start():
    return {"meshes_of_nothing": len(to_meshes([], [], [])), "folder": pytorch3d.__path__[0]}


def draw(lens, **arrays):
    lists = [[each for name, each in arrays.items() if name.startswith(kind)] for kind in "vfc"]
    meshes, cameras = to_meshes(*lists), to_camera(int(lens[0]), int(lens[1]), *lens[2:].tolist())
    size = tuple(cameras.image_size[0].tolist())
    rasteriser = MeshRasterizer(cameras, RasterizationSettings(size))
    renderer = MeshRendererWithFragments(rasteriser, HardPhongShader(cameras=cameras, lights=AmbientLights()))
    picture, fragments = renderer(join_meshes_as_scene(meshes))
    return {
        "colours": np.rint(255 * picture[0, ..., :3].numpy()),
        "faces": fragments.pix_to_face[0, ..., 0].numpy(),
        "depths_m": fragments.zbuf[0, ..., 0].numpy(),
        "weights": fragments.bary_coords[0, :, :, 0].numpy(),
        "points_px": cameras.transform_points_screen(meshes.verts_packed())[:, :2].numpy(),
    }

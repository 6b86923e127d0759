"""Which of the photo's pixels a mesh covers."""

import numpy as np
from jaxtyping import Bool, Float, Int

from phosa.kernels.raster import rasterise
from phosa.model.camera import Camera
from phosa.pictures.clipping import clip_to_near_plane


def silhouette(
    camera: Camera, vertices_m: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]
) -> Bool[np.ndarray, "height width"]:
    """Of a mesh in the camera's frame, as if nothing hid it."""
    vertices_m, faces = clip_to_near_plane(vertices_m, faces)
    return rasterise(camera.project(vertices_m), vertices_m[:, 2], faces, camera.width, camera.height).faces >= 0

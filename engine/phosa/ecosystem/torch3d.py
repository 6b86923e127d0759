"""Scenes as PyTorch3D's meshes and camera, and its rasteriser in place of ours."""

from typing import Any, Final

import numpy as np
from jaxtyping import Float, Int

from phosa.ecosystem.companion import ADAPTERS, Companion, Package
from phosa.kernels.probes import Hits
from phosa.model.appearance import colours, vertex_colours
from phosa.model.errors import PhosaError
from phosa.model.scene import Scene

PYTORCH3D: Final = Package("PyTorch3D", ADAPTERS / "torch3d.py", "pytorch3d")
RASTERISER: Final = Companion(PYTORCH3D)


def to_pytorch3d(scene: Scene, device: Any = "cpu") -> tuple[Any, Any]:
    """`Meshes`, one for each instance, in the camera's frame, and the `PerspectiveCameras` that took the photo."""
    try:
        from phosa.ecosystem.standalone.torch3d import to_camera, to_meshes
    except ImportError as error:
        raise PhosaError(
            f"PyTorch3D cannot be loaded by this Python ({error}). Build it for your torch with `pip install "
            "--no-build-isolation git+https://github.com/facebookresearch/pytorch3d.git`."
        ) from error
    camera, palette = scene.camera, colours(scene)
    meshes = to_meshes(
        [each.vertices_m() for each in scene.instances],
        [each.shape.display.faces for each in scene.instances],
        [vertex_colours(each.shape, palette[each.id]) for each in scene.instances],
    )
    cameras = to_camera(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy)
    return meshes.to(device), cameras.to(device)


def first_hits(
    points_px: Float[np.ndarray, "n 2"], vertices: Float[np.ndarray, "vertices 3"], faces: Int[np.ndarray, "faces 3"]
) -> Hits:
    """Where the camera's ray through each point first meets a mesh, as `kernels.probes.pierce` finds it."""
    return Hits(**RASTERISER.call("first_hits", points_px=points_px, vertices=vertices, faces=faces))

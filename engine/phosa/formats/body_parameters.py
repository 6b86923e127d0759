"""People as NumPy arrays: each one's parameters, and the body model that they pose. See docs/files.md."""

import io
from typing import Any

import numpy as np

from phosa.library.shape_files import mesh_hash
from phosa.model.errors import PhosaError
from phosa.model.scene import Scene


def encode_bodies(scene: Scene) -> bytes:
    if not (people := [each for each in scene.instances if each.is_person]):
        raise PhosaError("There is no person to export. Choose a format for meshes, such as .glb.")
    arrays: dict[str, Any] = {"ids": [person.id for person in people]}
    # Not by name: a project from an earlier version may hold that version's body beside today's.
    models = list(dict.fromkeys(mesh_hash(person.shape.display) for person in people))
    for person in people:
        mesh, skeleton = person.shape.display, person.shape.skeleton
        body = f"model_{models.index(mesh_hash(mesh)) + 1}"
        arrays |= {
            f"{person.id}/model": body,
            f"{person.id}/coefficients": person.coefficients,
            f"{person.id}/angles_rad": person.angles_rad,
            f"{person.id}/scale": person.scale,
            f"{person.id}/rotation": person.rotation,
            f"{person.id}/translation_m": person.translation_m,
            f"{person.id}/joints_m": person.to_camera(person.bones.joints_m),
            f"{body}/vertices_m": mesh.vertices_m.astype(np.float32),
            f"{body}/vertex_directions_m": mesh.directions_m.astype(np.float32),
            f"{body}/weights": mesh.weights.astype(np.float32),
            f"{body}/faces": mesh.faces.astype(np.int32),
            f"{body}/joint_names": skeleton.names,
            f"{body}/parents": skeleton.parents,
            f"{body}/joints_m": skeleton.joints_m,
            f"{body}/joint_directions_m": skeleton.directions_m,
        }
    camera = scene.camera
    arrays["camera/intrinsics_px"] = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
    arrays["camera/size_px"] = camera.width, camera.height
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()

"""People as NumPy arrays: each one's parameters, and the body model that they pose. See docs/files.md."""

import io
from typing import Any

import numpy as np

from phosa.library.shape_files import mesh_hash
from phosa.model.errors import PhosaError
from phosa.model.scene import Instance, Scene
from phosa.model.shape import Shape


def smplx_arguments(person: Instance) -> dict[str, np.ndarray]:
    """For a model of `smplx` with `use_pca=False, flat_hand_mean=True`, each with a batch axis.

    Its vertices, times the person's `scale`, are ours. Without that factor they still line up with the photo.
    """
    from scipy.spatial.transform import Rotation  # slow to load, and the window starts without it

    if (licensed := person.shape.licensed) is None:
        raise PhosaError(f"{person.id} has the built-in body. Refit the scene with an SMPL model as its body first.")
    # We turn a body about our origin, and `smplx` turns it about its pelvis.
    pelvis_m = person.bones.joints_m[0]
    arguments = {
        "betas": person.coefficients,
        "global_orient": Rotation.from_matrix(person.rotation).as_rotvec(),
        **{name: person.angles_rad[joints] for name, joints in licensed.model.poses.items()},
        "transl": person.to_camera(pelvis_m) / person.scale - (pelvis_m + licensed.origin_m),
    }
    return {name: each.astype(np.float32).reshape(1, -1) for name, each in arguments.items()}


def licensed_fields(body: Shape) -> dict[str, Any]:
    """What names a user's model in an export. Empty for the built-in body."""
    return {name: getattr(body.licensed, name) for name in ("model_type", "file_name", "sha256") if body.licensed}


def _model_arrays(body: Shape) -> dict[str, Any]:
    mesh, skeleton = body.display, body.skeleton
    joints = {"joint_names": skeleton.names, "parents": skeleton.parents}
    if body.licensed:
        return joints | licensed_fields(body)
    return joints | {
        "vertices_m": mesh.vertices_m.astype(np.float32),
        "vertex_directions_m": mesh.directions_m.astype(np.float32),
        "weights": mesh.weights.astype(np.float32),
        "faces": mesh.faces.astype(np.int32),
        "joints_m": skeleton.joints_m,
        "joint_directions_m": skeleton.directions_m,
    }


def encode_bodies(scene: Scene) -> bytes:
    if not (people := [each for each in scene.instances if each.is_person]):
        raise PhosaError("There is no person to export. Choose a format for meshes, such as .glb.")
    arrays: dict[str, Any] = {"ids": [person.id for person in people]}
    # Not by name: a project from an earlier version may hold that version's body beside today's.
    models = list(dict.fromkeys(mesh_hash(person.shape.display) for person in people))
    for person in people:
        shape = person.shape
        body = shape.name if shape.licensed else f"model_{models.index(mesh_hash(shape.display)) + 1}"
        arrays |= {
            f"{person.id}/model": body,
            f"{person.id}/coefficients": person.coefficients,
            f"{person.id}/angles_rad": person.angles_rad,
            f"{person.id}/scale": person.scale,
            f"{person.id}/rotation": person.rotation,
            f"{person.id}/translation_m": person.translation_m,
            f"{person.id}/joints_m": person.to_camera(person.bones.joints_m),
            **{f"{body}/{name}": each for name, each in _model_arrays(shape).items()},
        }
        if shape.licensed:
            arrays |= {f"{person.id}/smplx/{name}": each for name, each in smplx_arguments(person).items()}
    camera = scene.camera
    arrays["camera/intrinsics_px"] = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
    arrays["camera/size_px"] = camera.width, camera.height
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()

"""A shape as two files: its arrays (`.npz`) and its part labels (`.json`). Projects embed the same two."""

import hashlib
import io
from typing import Annotated, Any, Final

import msgspec
import numpy as np

from phosa.model.errors import PhosaError
from phosa.model.shape import Mesh, Shape, Skeleton, Wireframe
from phosa.model.texture import Texture, opened

# The arrays are named "<group>.<name>". Users hold files with these names, so none may ever change.
_MESH: Final = ("vertices_m", "faces", "directions_m", "weights")
_SKELETON: Final = (
    "names", "parents", "joints_m", "directions_m", "lower_rad", "upper_rad", "relaxed_rad", "spread_rad",
)  # fmt: skip
_GROUPS: Final = {"display": (Mesh, _MESH), "proxy": (Mesh, _MESH), "skeleton": (Skeleton, _SKELETON)}
_OPTIONAL: Final = ("colours", "landmark_regressor", "usual_modes")


class LabelFile(msgspec.Struct, omit_defaults=True):
    """PHOSA's form, and what else the library needs to know."""

    labels: dict[str, list[int]]
    mesh_sha256: str | None = None
    name: str | None = None  # where the file's own name cannot say it
    version: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")] | None = None  # in the name of its mesh's file


def mesh_hash(mesh: Mesh) -> str:
    """Of the vertices and faces as they are stored."""
    return hashlib.sha256(mesh.vertices_m.astype("<f4").tobytes() + mesh.faces.astype("<i4").tobytes()).hexdigest()


def _recast(array: np.ndarray, floats: type, integers: type) -> np.ndarray:
    return array.astype({"f": floats, "i": integers}.get(array.dtype.kind, array.dtype))


def _texture_arrays(texture: Texture) -> dict[str, np.ndarray]:
    images = {f"texture.image_{index}": np.frombuffer(image, np.uint8) for index, image in enumerate(texture.images)}
    return {"texture.face_images": texture.face_images, "texture.uvs": texture.uvs, **images}


def _stored_texture(stored: dict[str, Any]) -> Texture | None:
    if "texture.uvs" not in stored:
        return None
    count = sum(name.startswith("texture.image_") for name in stored)
    images = tuple(stored[f"texture.image_{index}"].tobytes() for index in range(count))
    face_images, uvs, faces = stored["texture.face_images"], stored["texture.uvs"], len(stored["display.faces"])
    if (face_images.shape, uvs.shape) != ((faces,), (faces, 3, 2)) or not np.isin(face_images, range(count)).all():
        raise ValueError("a texture does not suit its mesh")
    for image in images:
        opened(image)
    return Texture(images, face_images, uvs)


def _keypoint_arrays(keypoints: Wireframe) -> dict[str, Any]:
    points = {f"keypoints.{name}": getattr(keypoints.points, name) for name in _MESH}
    return {"keypoints.names": keypoints.names, "keypoints.edges": keypoints.edges, **points}


def _stored_keypoints(stored: dict[str, Any]) -> Wireframe | None:
    if "keypoints.names" not in stored:
        return None
    points = Mesh(*(stored[f"keypoints.{name}"] for name in _MESH))
    return Wireframe(tuple(map(str, stored["keypoints.names"])), points, stored["keypoints.edges"])


def encode_arrays(shape: Shape) -> bytes:
    arrays: dict[str, Any] = {
        f"{group}.{name}": getattr(getattr(shape, group), name)
        for group, (_, names) in _GROUPS.items()
        for name in names
    } | {name: getattr(shape, name) for name in _OPTIONAL if getattr(shape, name) is not None}
    if shape.prevalence != 1:
        arrays["prevalence"] = shape.prevalence
    if shape.keypoints:
        arrays |= _keypoint_arrays(shape.keypoints)
    if shape.texture:
        arrays |= _texture_arrays(shape.texture)
    stored: dict[str, Any] = {name: _recast(np.asarray(array), np.float32, np.int32) for name, array in arrays.items()}
    np.savez_compressed(buffer := io.BytesIO(), **stored)
    return buffer.getvalue()


def encode_labels(shape: Shape, name: str | None = None, version: str | None = None) -> bytes:
    labels = {part: vertices.tolist() for part, vertices in shape.parts.items()}
    return msgspec.json.encode(LabelFile(labels, mesh_hash(shape.display), name, version)) + b"\n"


def decode_shape(category: str, name: str, arrays: bytes, labels: bytes = b'{"labels": {}}') -> Shape:
    with np.load(io.BytesIO(arrays), allow_pickle=False) as archive:
        stored: dict[str, Any] = {key: _recast(array, np.float64, np.int64) for key, array in archive.items()}
    stored["skeleton.names"] = tuple(stored["skeleton.names"].tolist())
    groups: dict[str, Any] = {
        group: kind(**{field: stored[f"{group}.{field}"] for field in names})
        for group, (kind, names) in _GROUPS.items()
    }
    label_file = msgspec.json.decode(labels, type=LabelFile)
    if label_file.mesh_sha256 not in (None, mesh_hash(groups["display"])):
        raise PhosaError(f"The part labels of {category} {name!r} were made for another mesh.")
    parts = {part: np.array(vertices, int) for part, vertices in label_file.labels.items()}
    optional: dict[str, Any] = {key: stored[key] for key in _OPTIONAL if key in stored}
    optional["keypoints"] = _stored_keypoints(stored)
    if not 0 < (prevalence := float(stored.get("prevalence", 1.0))) <= 1:
        raise ValueError("prevalence must be above 0 and at most 1")
    return Shape(
        category, name, parts=parts, texture=_stored_texture(stored), prevalence=prevalence, **groups, **optional
    )

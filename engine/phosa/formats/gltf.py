"""`scene.glb`: glTF 2.0 in the level frame, with one named node for each instance, and the photo's camera."""

import math
import struct
from collections import defaultdict
from typing import Any, Final

import numpy as np
from jaxtyping import Float

from phosa.formats.normals import smooth_normals, split_at_creases
from phosa.formats.scene_json import camera_fields, strict_json
from phosa.model.appearance import Colour, colours, world_from_camera
from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.posing import pose_vertices
from phosa.model.scene import Instance, Scene

# The specification's codes.
_FLOAT: Final = 5126
_UNSIGNED_INT: Final = 5125
_VERTEX_BUFFER: Final = 34962
_INDEX_BUFFER: Final = 34963

# A glTF camera looks along its -Z with +Y up; ours looks along +Z with +Y down.
_CAMERA_FROM_GLTF_CAMERA: Final = np.diag((1.0, -1.0, -1.0, 1.0))
_FAR_PLANE_M: Final = 1000.0


class _Document:
    """glTF forbids empty lists, so each appears with its first item."""

    def __init__(self) -> None:
        self.lists: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self.binary = bytearray()

    def add(self, kind: str, **fields: Any) -> int:
        self.lists[kind].append(fields)
        return len(self.lists[kind]) - 1

    def add_vectors(self, vectors: Float[np.ndarray, "n 3"]) -> int:
        stored = vectors.astype("<f4")
        bounds = {"min": stored.min(axis=0), "max": stored.max(axis=0)}
        return self._add_accessor(stored, _VERTEX_BUFFER, componentType=_FLOAT, type="VEC3", **bounds)

    def add_indices(self, faces: np.ndarray) -> int:
        stored = faces.astype("<u4").ravel()
        return self._add_accessor(stored, _INDEX_BUFFER, componentType=_UNSIGNED_INT, type="SCALAR")

    def add_node(self, name: str, world_from_node: Float[np.ndarray, "4 4"], **fields: Any) -> int:
        return self.add("nodes", name=name, matrix=world_from_node.ravel(order="F"), **fields)

    def encode(self) -> bytes:
        if self.binary:
            self.add("buffers", byteLength=len(self.binary))
        text = strict_json({"asset": {"version": "2.0", "generator": "PHOSA Studio"}, "scene": 0, **self.lists})
        chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self.binary)))
        body = b"".join(struct.pack("<I4s", len(content), kind) + content for kind, content in chunks if content)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _add_accessor(self, array: np.ndarray, target: int, **fields: Any) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=array.nbytes, target=target)
        self.binary += array.tobytes()
        return self.add("accessors", bufferView=view, count=len(array), **fields)


def _linear(colour: Colour) -> np.ndarray:
    """glTF's colours are linear, and ours are sRGB."""
    shares = np.array(colour) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def _add_mesh(document: _Document, instance: Instance, colour: Colour) -> int:
    """In the instance's own frame at its true size, so that it turns about its own origin in an editor."""
    mesh = instance.shape.display
    vertices_m = instance.scale * pose_vertices(mesh, instance.coefficients, instance.bones)
    if instance.is_person:
        kept, faces, normals = np.arange(len(vertices_m)), mesh.faces, smooth_normals(vertices_m, mesh.faces)
    else:
        kept, faces, normals = split_at_creases(vertices_m, mesh.faces)
    # No vertex colours: VTK's importer, for one, shows them in place of the material's.
    surface = {"baseColorFactor": [*_linear(colour), 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.6}
    primitive = {
        "attributes": {"POSITION": document.add_vectors(vertices_m[kept]), "NORMAL": document.add_vectors(normals)},
        "indices": document.add_indices(faces),
        "material": document.add("materials", name=instance.id, pbrMetallicRoughness=surface, doubleSided=True),
    }
    return document.add("meshes", name=instance.id, primitives=[primitive])


def _add_camera(document: _Document, camera: Camera) -> int:
    half_width, half_height = camera.width / 2, camera.height / 2
    perspective = {
        "yfov": 2 * math.atan(half_height / camera.fy),
        "aspectRatio": (half_width / camera.fx) / (half_height / camera.fy),
        "znear": NEAR_PLANE_M,
        "zfar": _FAR_PLANE_M,
    }
    return document.add(
        "cameras", name="camera", type="perspective", perspective=perspective, extras=camera_fields(camera)
    )


def encode_glb(scene: Scene) -> bytes:
    document, palette, level = _Document(), colours(scene), world_from_camera(scene)
    nodes = []
    for instance in scene.instances:
        camera_from_object = np.eye(4)
        camera_from_object[:3, :3], camera_from_object[:3, 3] = instance.rotation, instance.translation_m
        mesh = _add_mesh(document, instance, palette[instance.id])
        extras = {"category": instance.category}
        nodes.append(document.add_node(instance.id, level @ camera_from_object, mesh=mesh, extras=extras))
    camera = _add_camera(document, scene.camera)
    nodes.append(document.add_node("camera", level @ _CAMERA_FROM_GLTF_CAMERA, camera=camera))
    document.add("scenes", name="scene", nodes=nodes)
    return document.encode()

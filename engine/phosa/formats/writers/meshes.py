"""Display meshes as PLY and OBJ: metres, in the camera's frame, with each shape's own order of vertices."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np
from jaxtyping import Int

from phosa.formats.geometry.surface import posed_m
from phosa.formats.geometry.welding import welded
from phosa.model.appearance import colours, vertex_colours
from phosa.model.scene import Instance, Scene
from phosa.model.texture import Texture, image_kind

_FRAME_NOTE: Final = "PHOSA Studio. Metres, in the camera's frame: x right, y down, z forward."
_PLY_VERTEX: Final = np.dtype([("position", "<f4", 3), ("colour", "u1", 3)])
_PLY_FACE: Final = np.dtype([("count", "u1"), ("vertices", "<i4", 3)])
_PLY_HEADER: Final = """\
ply
format binary_little_endian 1.0
comment {note}
element vertex {vertices}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face {faces}
property list uchar int vertex_indices
end_header
"""


def _with_joined_faces(instances: Sequence[Instance]) -> Iterator[tuple[Instance, Int[np.ndarray, "faces 3"]]]:
    """Each instance, with faces that index the vertices of them all, laid end to end."""
    first = 0
    for instance in instances:
        yield instance, instance.shape.display.faces + first
        first += len(instance.shape.display.vertices_m)


def encode_ply(scene: Scene, only: Instance | None = None) -> bytes:
    """The whole scene as one mesh, or one of its instances."""
    vertex_blocks, face_blocks, palette = [], [], colours(scene)
    for instance, faces in _with_joined_faces([only] if only else scene.instances):
        vertex_blocks.append(vertex_rows := np.empty(len(instance.shape.display.vertices_m), _PLY_VERTEX))
        vertex_rows["position"] = posed_m(instance)
        vertex_rows["colour"] = vertex_colours(instance.shape, palette[instance.id])
        face_blocks.append(face_rows := np.empty(len(faces), _PLY_FACE))
        face_rows["count"], face_rows["vertices"] = 3, faces
    header = _PLY_HEADER.format(
        note=_FRAME_NOTE, vertices=sum(map(len, vertex_blocks)), faces=sum(map(len, face_blocks))
    )
    return header.encode() + b"".join(block.tobytes() for block in (*vertex_blocks, *face_blocks))


def _named(content: bytes, extension: str) -> str:
    """After its content, so that it never replaces another file, and with no space, at which readers would split it."""
    return f"phosa-{hashlib.sha256(content).hexdigest()[:12]}.{extension}"


def _image_name(image: bytes) -> str:
    return _named(image, image_kind(image))


def obj_materials(scene: Scene) -> dict[str, bytes]:
    """The files that belong beside the OBJ, by name: its materials first, then their images. None without textures."""
    textures = [each.shape.texture for each in scene.instances if each.shape.texture]
    if not (images := {_image_name(image): image for texture in textures for image in texture.images}):
        return {}
    materials = "newmtl plain\nKd 0.8 0.8 0.8\n" + "".join(
        f"newmtl {name}\nKd 1 1 1\nmap_Kd {name}\n" for name in images
    )
    return {_named(materials.encode(), "mtl"): materials.encode(), **images}


def encode_obj(scene: Scene) -> bytes:
    """One named object for each instance."""
    text, uv_count = io.StringIO(), 0
    text.write(f"# {_FRAME_NOTE}\n")
    if materials := next(iter(obj_materials(scene)), None):
        text.write(f"mtllib {materials}\n")
    for instance, faces in _with_joined_faces(scene.instances):
        text.write(f"o {instance.id}\n")
        np.savetxt(text, instance.vertices_m(), fmt="v %.6f %.6f %.6f")
        if texture := instance.shape.texture:
            uv_count += _write_textured_faces(text, faces, texture, uv_count)
        else:
            text.write("usemtl plain\n" if materials else "")
            np.savetxt(text, faces + 1, fmt="f %d %d %d")
    return text.getvalue().encode()


def _write_textured_faces(text: io.StringIO, faces: Int[np.ndarray, "faces 3"], texture: Texture, first: int) -> int:
    """Returns how many texture coordinates it wrote. `first` have been written before."""
    uvs = texture.uvs.reshape(-1, 2)
    kept, numbers = welded(uvs)
    np.savetxt(text, uvs[kept] * (1, -1) + (0, 1), fmt="vt %.6f %.6f")  # OBJ's start at the bottom
    corners = np.stack([faces, first + numbers.reshape(-1, 3)], axis=2).reshape(-1, 6) + 1
    for index in np.unique(texture.face_images):
        text.write(f"usemtl {_image_name(texture.images[index])}\n")
        np.savetxt(text, corners[texture.face_images == index], fmt="f %d/%d %d/%d %d/%d")
    return len(kept)

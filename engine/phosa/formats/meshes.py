"""Display meshes as PLY and OBJ: metres, in the camera's frame, with each shape's own order of vertices."""

import io
from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np
from jaxtyping import Int

from phosa.model.appearance import colours, vertex_colours
from phosa.model.scene import Instance, Scene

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
        vertex_rows["position"] = instance.vertices_m()
        vertex_rows["colour"] = vertex_colours(instance.shape, palette[instance.id])
        face_blocks.append(face_rows := np.empty(len(faces), _PLY_FACE))
        face_rows["count"], face_rows["vertices"] = 3, faces
    header = _PLY_HEADER.format(
        note=_FRAME_NOTE, vertices=sum(map(len, vertex_blocks)), faces=sum(map(len, face_blocks))
    )
    return header.encode() + b"".join(block.tobytes() for block in (*vertex_blocks, *face_blocks))


def encode_obj(scene: Scene) -> bytes:
    """One named object for each instance."""
    text = io.StringIO()
    text.write(f"# {_FRAME_NOTE}\n")
    for instance, faces in _with_joined_faces(scene.instances):
        text.write(f"o {instance.id}\n")
        np.savetxt(text, instance.vertices_m(), fmt="v %.6f %.6f %.6f")
        np.savetxt(text, faces + 1, fmt="f %d %d %d")
    return text.getvalue().encode()

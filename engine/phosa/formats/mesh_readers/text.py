"""OBJ and OFF. Loaders split and renumber an OBJ's vertices at seams and materials, which would scramble labels."""

import re
from array import array
from contextlib import suppress
from typing import Final

import numpy as np

from phosa.formats.mesh_readers.materials import WHITE, Folder, Material, as_bytes, texture_of
from phosa.formats.mesh_readers.raw import CUT_OFF, RawMesh, UnusableError, check_counts, triangles

# Such as "-bm 0.5" and "-clamp on", before the name of a picture.
_MAP_OPTIONS: Final = re.compile(r"^(-[a-z]+(\s+([-+.\d]+|on|off)(?=\s))+\s+)+")


def _lines(content: bytes) -> list[bytes]:
    """Without comments, and with continued lines joined."""
    return re.sub(rb"#(?<!\S#)[^\r\n]*|\\\r?\n", b" ", content.removeprefix(b"\xef\xbb\xbf")).splitlines()


def _text(words: list[bytes]) -> str:
    return b" ".join(words).decode(errors="replace")


def read_obj(content: bytes, folder: Folder) -> RawMesh:
    check_counts(0, content.count(b"\nf "))
    check_counts(content.count(b"\nv "), 0)
    positions, tints, uvs = array("d"), array("d"), array("d", (0, 0))  # the first serves corners that name none
    corners, corner_uvs, polygons = array("q"), array("q"), array("q")
    defined: dict[str, Material] = {}
    used, material = {"": 0}, 0
    for line in _lines(content):
        match line.split():
            case [b"v", x, y, z, *rest]:
                positions.extend((float(x), float(y), float(z)))
                if len(rest) >= 3:
                    tints.extend(map(float, rest[:3]))
            case [b"f", _, _, _, *_] as words:
                for word in words[1:]:
                    vertex, uv, *_ = (word + b"/").split(b"/")
                    corners.append(int(vertex))
                    corner_uvs.append(int(uv or 0))
                polygons.extend((len(words) - 1, material, len(positions) // 3, len(uvs) // 2))
            case [b"vt", u, *rest]:
                uvs.extend((float(u), float(rest[0]) if rest else 0))
            case [b"usemtl", *name]:
                material = used.setdefault(_text(name), len(used))
            case [b"mtllib", *names]:
                # One name with spaces in it, or several.
                for file in re.split(r"(?i)(?<=\.mtl) ", _text(names)):
                    with suppress(OSError, ValueError):
                        defined |= _read_mtl(folder.get(file), folder)
            case [b"v" | b"f", *_]:
                raise UnusableError(CUT_OFF)

    vertices, coordinates = np.array(positions).reshape(-1, 3), np.array(uvs).reshape(-1, 2)
    rows = np.array(polygons, int).reshape(-1, 4)
    _, materials, vertices_so_far, uvs_so_far = rows.repeat(rows[:, 0], axis=0).T
    # Numbers start at 1, and negative ones count back from where they stand.
    indices, uv_indices = np.array(corners, int), np.array(corner_uvs, int)
    indices += np.where(indices < 0, vertices_so_far, -1)
    uv_indices += np.where(uv_indices < 0, uvs_so_far, 0)
    places = triangles(vertices, indices, rows[:, 0])
    surfaces = [defined.get(name, Material()) for name in used]
    texture = texture_of(surfaces, materials[places[:, 0]], coordinates.take(uv_indices[places], axis=0, mode="clip"))
    if len(tints) == len(positions) and not any(each.picture for each in surfaces):
        return RawMesh(vertices, indices[places], colours=as_bytes(np.array(tints).reshape(-1, 3)))
    return RawMesh(vertices, indices[places], texture=texture)


def _read_mtl(content: bytes, folder: Folder) -> dict[str, Material]:
    materials, name = {"": Material()}, ""
    for line in _lines(content):
        match line.split():
            case [b"newmtl", *words]:
                materials[name := _text(words)] = Material()
            # Editors show a picture in place of the colour, which is often a leftover grey or black.
            case [b"Kd", red, green, blue] if not materials[name].picture:
                materials[name] = Material(tuple(as_bytes(np.array([red, green, blue], float)).tolist()))
            case [b"map_Kd", *words] if picture := folder.picture(_MAP_OPTIONS.sub("", _text(words))):
                materials[name] = Material(WHITE, picture)
    return materials


def read_off(content: bytes, folder: Folder) -> RawMesh:
    # ModelNet's files have no line break after the keyword.
    keyword, _, body = content.partition(b"OFF")
    rows = (words for line in _lines(body) if (words := line.split()))
    vertex_count, face_count = map(int, next(rows)[:2])
    check_counts(vertex_count, face_count)
    table = np.array([next(rows) for _ in range(vertex_count)], float).reshape(vertex_count, -1 if vertex_count else 3)
    corners, sides = array("q"), array("q")
    for _ in range(face_count):
        count, *words = next(rows)
        sides.append(int(count))
        corners.extend(int(words[corner]) for corner in range(sides[-1]))
    vertices, indices = table[:, :3], np.array(corners, int)
    colours = as_bytes(table[:, 3:6]) if keyword.endswith(b"C") and table.shape[1] >= 6 else None
    return RawMesh(vertices, indices[triangles(vertices, indices, np.array(sides, int))], colours)

"""PLY. trimesh cannot read a binary one that mixes triangles and quads, which is what Blender writes."""

import re
import struct
from array import array
from typing import Final, NamedTuple

import numpy as np

from phosa.formats.mesh_readers.materials import WHITE, Folder, Material, as_bytes, texture_of
from phosa.formats.mesh_readers.raw import RawMesh, check_counts, triangles

_CODES: Final = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d",
    "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I", "float32": "f", "float64": "d",
    "int64": "q", "uint64": "Q",
}  # fmt: skip
_RGB: Final = ("red", "green", "blue")


class _Element(NamedTuple):
    name: str
    rows: int
    properties: dict[str, str]  # the `struct` code of each; a list has two, for its length and its items


def _columns(element: _Element, body: bytes, offset: int, order: str) -> tuple[dict[str, np.ndarray], int]:
    """Each property's values, and where the element ends. Lists are laid end to end, with "<name> lengths" beside."""
    if all(len(codes) == 1 for codes in element.properties.values()):
        layout = np.dtype([(name, order + code) for name, code in element.properties.items()])
        table = np.frombuffer(body, layout, element.rows, offset)
        return {name: table[name] for name in element.properties}, offset + table.nbytes
    readers = [
        (struct.Struct(order + each[0]), each[1:], array("d"), array("d")) for each in element.properties.values()
    ]
    for _ in range(element.rows):
        for head, item_code, heads, items in readers:
            heads.extend(head.unpack_from(body, offset))
            offset += head.size
            if item_code:
                items.extend(struct.unpack_from(row := f"{order}{int(heads[-1])}{item_code}", body, offset))
                offset += struct.calcsize(row)
    columns: dict[str, np.ndarray] = {}
    for name, (_, item_code, heads, items) in zip(element.properties, readers, strict=True):
        columns |= {name: np.array(items), f"{name} lengths": np.array(heads)} if item_code else {name: np.array(heads)}
    return columns, offset


def _tables(header: str, body: bytes) -> dict[str, dict[str, np.ndarray]]:
    order, as_text = ">" if "format binary_big_endian" in header else "<", "format ascii" in header
    elements: list[_Element] = []
    for line in header.splitlines():
        match line.split():
            case ["element", name, rows]:
                check_counts(*((0, int(rows)) if name == "face" else (int(rows), 0)))
                elements.append(_Element(name, max(int(rows), 0), {}))
            case ["property", "list", *types, name] | ["property", *types, name]:
                elements[-1].properties[name] = "".join("d" if as_text else _CODES[each] for each in types)
    if as_text:  # it is then read as a binary file of doubles
        body = np.fromstring(body, "<f8", sep=" ").tobytes()
    tables, offset = {}, 0
    for element in elements:
        tables[element.name], offset = _columns(element, body, offset, order)
    return tables


def read_ply(content: bytes, folder: Folder) -> RawMesh:
    head, body = re.split(rb"end_header *\r?\n", content, maxsplit=1)
    tables = _tables(header := head.decode(errors="replace"), body)
    vertex, face = tables["vertex"], tables.get("face", {})
    vertices = np.column_stack([vertex[axis] for axis in "xyz"]).astype(float)
    key = "vertex_index" if "vertex_index" in face else "vertex_indices"
    corners, sides = (np.array(face.get(name, ()), int) for name in (key, f"{key} lengths"))
    faces = corners[places := triangles(vertices, corners, sides)]

    uvs = face["texcoord"].reshape(-1, 2)[places] if len(face.get("texcoord", ())) == 2 * len(corners) > 0 else None
    for names in ("s", "t"), ("u", "v"), ("texture_u", "texture_v"):
        if uvs is None and vertex.keys() >= set(names):
            uvs = np.column_stack([vertex[name] for name in names])[faces]
    named = re.search(r"(?i)comment +TextureFile +(.*\S)", header)
    if uvs is not None and named and (picture := folder.picture(named[1])):
        return RawMesh(vertices, faces, texture=texture_of([Material(WHITE, picture)], np.zeros(len(faces), int), uvs))
    colours = as_bytes(np.column_stack([vertex[name] for name in _RGB])) if vertex.keys() >= set(_RGB) else None
    return RawMesh(vertices, faces, colours)

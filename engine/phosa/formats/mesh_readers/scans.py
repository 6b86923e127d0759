"""PLY and STL, as scanners and CAD programs write them."""

import io
import re

import numpy as np
from trimesh.exchange.ply import load_ply
from trimesh.exchange.stl import load_stl

from phosa.formats.mesh_readers.materials import WHITE, Folder, Material, as_bytes, texture_of
from phosa.formats.mesh_readers.raw import CUT_OFF, RawMesh, UnusableError, check_counts, triangles
from phosa.formats.welding import welded


def read_ply(content: bytes, folder: Folder) -> RawMesh:
    header = content[: content.index(b"end_header")].decode(errors="replace")
    stated = {name: int(count) for name, count in re.findall(r"element\s+(\w+)\s+(\d+)", header)}
    check_counts(stated.get("vertex", 0), stated.get("face", 0))
    loaded = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
    vertices = np.array(loaded.get("vertices", ()), float).reshape(-1, 3)
    polygons = np.array(loaded.get("faces", np.zeros((0, 3))), int)
    if len(vertices) < stated.get("vertex", 0) or len(polygons) < stated.get("face", 0):
        raise UnusableError(CUT_OFF)
    places = triangles(vertices, polygons.ravel(), np.full(len(polygons), polygons.shape[1]))
    faces, named = polygons.ravel()[places], re.search(r"(?i)comment\s+TextureFile\s+(.*\S)", header)
    if "visual" in loaded and named and (picture := folder.picture(named[1])):
        # Only by renumbering vertices does trimesh give each corner its own coordinates.
        split = load_ply(io.BytesIO(content), skip_materials=True)
        uvs = split["visual"].uv[np.ravel(split["faces"])[places]]
        return RawMesh(vertices, faces, texture=texture_of([Material(WHITE, picture)], np.zeros(len(faces), int), uvs))
    colours = loaded.get("vertex_colors")
    return RawMesh(vertices, faces, None if colours is None else as_bytes(colours[:, :3]))


def read_stl(content: bytes, folder: Folder) -> RawMesh:
    """It lists each face's corners anew, so equal ones are joined, in the order in which they first appear."""
    check_counts(0, content.count(b"endfacet") or (len(content) - 84) // 50)
    loaded = load_stl(io.BytesIO(content))
    if not (solids := list(loaded.get("geometry", {"": loaded}).values())):
        raise UnusableError(CUT_OFF)
    corners = np.vstack([solid["vertices"] for solid in solids]).astype(float)
    kept, numbers = welded(corners)
    return RawMesh(corners[kept], numbers.reshape(-1, 3))

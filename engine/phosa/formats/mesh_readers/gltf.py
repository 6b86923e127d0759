"""GLB and glTF: every mesh of the scene, where its node puts it."""

import io
import json
import struct
from typing import Any, Final

import numpy as np

from phosa.formats.mesh_readers.materials import GREY, WHITE, Folder, Material, as_bytes, texture_of
from phosa.formats.mesh_readers.raw import CUT_OFF, RawMesh, UnusableError, check_counts, check_indices

_COMPRESSIONS: Final = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def _srgb(linear: np.ndarray) -> np.ndarray:
    shares = (linear / np.iinfo(linear.dtype).max if linear.dtype.kind == "u" else linear)[..., :3].clip(0, 1)
    return as_bytes(np.where(shares <= 0.0031308, 12.92 * shares, 1.055 * shares ** (1 / 2.4) - 0.055))


def _check_header(header: dict[str, Any]) -> None:
    if _COMPRESSIONS & set(header.get("extensionsRequired", ())):
        raise UnusableError("is compressed with Draco or meshopt. Export it again without compression.")
    if not str(header["asset"]["version"]).startswith("2"):
        raise UnusableError("is not glTF 2. Export it again as that.")
    check_counts(max((each["count"] for each in header.get("accessors", ())), default=0), 0)
    children = [child for node in header.get("nodes", ()) for child in node.get("children", ())]
    if len(set(children)) < len(children):  # nodes must form trees
        raise UnusableError(CUT_OFF)


def _base_colour(material: dict[str, Any]) -> dict[str, Any]:
    """Given an older kind of material, trimesh would decode its pictures, in whatever format they claim to be."""
    older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
    given = {key.replace("diffuse", "baseColor"): value for key, value in older.items()}
    given |= material.get("pbrMetallicRoughness", {})
    return {"pbrMetallicRoughness": {key: value for key, value in given.items() if key.startswith("baseColor")}}


def _loaded(content: bytes, folder: Any) -> dict[str, Any]:
    end = 20 + struct.unpack_from("<I", content, 12)[0] if content.startswith(b"glTF") else None
    _check_header(header := json.loads(content[20:end] if end else content))
    from trimesh.exchange.gltf import load_glb, load_gltf  # slow to load, and no refusal should wait for it

    header["materials"] = [_base_colour(each) for each in header.get("materials", ())]
    text = json.dumps(header).encode()
    if not end:
        return load_gltf(io.BytesIO(text), resolver=folder)
    start = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(content) - end, len(text), b"JSON")
    return load_glb(io.BytesIO(start + text + content[end:]), resolver=folder)


def _material(piece: dict[str, Any]) -> Material:
    visual = piece.get("visual")
    tints = piece.get("vertex_colors", visual and visual.vertex_attributes.get("color"))
    if visual is None:
        return Material(GREY if tints is None else tuple(_srgb(tints).mean(axis=0).astype(int).tolist()))
    factor = visual.material.baseColorFactor
    colour = WHITE if factor is None else tuple(_srgb(factor).tolist())
    return Material(colour, None if visual.uv is None else visual.material.baseColorTexture)


def read_gltf(content: bytes, folder: Folder) -> RawMesh:
    loaded = _loaded(content, folder)
    from trimesh.scene.transforms import SceneGraph

    graph = SceneGraph(loaded["base_frame"])
    for edge in loaded["graph"]:
        graph.update(**edge)
    placed = [(graph[node][0], loaded["geometry"][graph[node][1]]) for node in graph.nodes_geometry]
    if not (solid := [(matrix, piece) for matrix, piece in placed if "faces" in piece]):
        return RawMesh(placed[0][1]["vertices"] if placed else np.zeros((0, 3)), np.zeros((0, 3), int))
    check_counts(*(sum(len(piece[name]) for _, piece in solid) for name in ("vertices", "faces")))

    vertices, faces, uvs, tints, face_materials, first = [], [], [], [], [], 0
    materials: dict[tuple[object, int], Material] = {}
    for matrix, piece in solid:
        count, visual, material = len(piece["vertices"]), piece.get("visual"), _material(piece)
        own = piece["faces"].astype(int)[:, :: -1 if np.linalg.det(matrix) < 0 else 1]  # a mirror turns faces over
        check_indices(own, count)
        vertices.append(piece["vertices"] @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(own + first)
        uvs.append(visual.uv[own] if material.picture else np.zeros((len(own), 3, 2)))
        materials.setdefault(key := (material.colour, id(material.picture)), material)
        face_materials.append(np.full(len(own), list(materials).index(key)))
        tints.append(piece.get("vertex_colors", visual and visual.vertex_attributes.get("color")))
        first += count
    joined = np.vstack(vertices), np.vstack(faces)
    if any(each is not None for each in tints) and not any(each.picture for each in materials.values()):
        colours = [
            np.full((len(piece["vertices"]), 3), _material(piece).colour, np.uint8) if tint is None else _srgb(tint)
            for (_, piece), tint in zip(solid, tints, strict=True)
        ]
        return RawMesh(*joined, colours=np.vstack(colours))
    return RawMesh(*joined, texture=texture_of([*materials.values()], np.concatenate(face_materials), np.vstack(uvs)))

"""Putting a user's display mesh right: faces that agree on which side is out, and not too many of them."""

from dataclasses import replace
from typing import Final

import numpy as np
from fast_simplification import simplify
from jaxtyping import Bool, Float, Int
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from phosa.formats.geometry.welding import welded
from phosa.formats.mesh_file import RawMesh
from phosa.model.texture import Texture

DENSE_FACES: Final = 300_000
_SIMPLIFIED_FACES: Final = 200_000


def oriented(raw: RawMesh) -> RawMesh:
    """With flipped faces turned back, so that they shade and paint like their neighbours. No vertex changes."""
    kept, places = welded(raw.vertices)
    wrong = _wrong_way(raw.vertices[kept], places[raw.faces])
    texture = raw.texture
    if texture:
        texture = replace(texture, uvs=np.where(wrong[:, None, None], texture.uvs[:, ::-1], texture.uvs))
    return replace(raw, faces=np.where(wrong[:, None], raw.faces[:, ::-1], raw.faces), texture=texture)


def _wrong_way(vertices: Float[np.ndarray, "n 3"], faces: Int[np.ndarray, "faces 3"]) -> Bool[np.ndarray, "faces"]:
    """A closed piece faces outward. An open one follows most of its faces."""
    count, start, end = len(faces), faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(start, end) * len(vertices) + np.maximum(start, end)
    order = keys.argsort()
    _, firsts, uses = np.unique(keys[order], return_index=True, return_counts=True)
    one, other = order[firsts[uses == 2]], order[firsts[uses == 2] + 1]
    # Each face is two nodes, as it is and turned over, and each is linked to the neighbours that agree with it.
    rows, columns = one // 3, other // 3 + count * (start[one] == start[other])
    links = np.concatenate([rows, rows + count]), np.concatenate([columns, (columns + count) % (2 * count)])
    _, sides = connected_components(coo_array((np.ones(2 * len(rows)), links), (2 * count, 2 * count)), directed=False)
    as_is, turned = sides.reshape(2, -1)
    piece, signs = np.minimum(as_is, turned), np.where(as_is <= turned, 1, -1)
    is_open = np.bincount(piece, 3 - np.bincount(np.concatenate([one, other]) // 3, minlength=count)) > 0
    votes = np.where(is_open[piece], 1, np.linalg.det(vertices[faces]))
    return signs * np.where(np.bincount(piece, signs * votes) < 0, -1, 1)[piece] < 0


def simplified(raw: RawMesh) -> RawMesh:
    kept, places = welded(raw.vertices)
    # The library's thresholds are absolute, and suit a mesh about this long.
    scale = 100 / np.ptp(raw.vertices, axis=0).max()
    vertices, faces = simplify(scale * raw.vertices[kept], places[raw.faces], target_count=_SIMPLIFIED_FACES)
    vertices, faces = vertices / scale, faces.astype(int)
    colours = None if raw.colours is None else raw.colours[KDTree(raw.vertices).query(vertices)[1]]
    texture = raw.texture and _laid_on(vertices[faces], raw.texture, raw.vertices[raw.faces])
    return replace(raw, vertices=vertices, faces=faces, colours=colours, texture=texture)


def _laid_on(corners: Float[np.ndarray, "f 3 3"], texture: Texture, old_corners: Float[np.ndarray, "g 3 3"]) -> Texture:
    """Each face extends the mapping of the old face under its middle, so that none straddles a seam."""
    under = KDTree(old_corners.mean(axis=1), balanced_tree=False).query(corners.mean(axis=1))[1]
    old, nearest = old_corners[under], texture.of_faces(under)
    shares = (corners - old[:, :1]) @ np.linalg.pinv(old[:, 1:] - old[:, :1], rcond=1e-3)
    return replace(nearest, uvs=nearest.uvs[:, :1] + shares @ (nearest.uvs[:, 1:] - nearest.uvs[:, :1]))

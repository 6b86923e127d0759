"""Splitting long edges, so that labels on vertices are as fine on a box as on a scan."""

from dataclasses import replace
from typing import Final

import numpy as np
from jaxtyping import Float, Int

from phosa.model.shape import Mesh, Shape
from phosa.model.texture import Texture

_PAINTING_SHARE: Final = 0.015  # of the length, for the longest edge; the usual edge is then about 1%
_PAINTING_SQUARES: Final = 10_000  # a bulky shape gets longer edges, so that this many squares would cover it
_TOUCHING_SHARE: Final = 0.06
_MOST_FACES: Final = 250_000


def for_painting(shape: Shape) -> Shape:
    """The original vertices come first. The same object, if it is fine enough already."""
    first, second, third = shape.display.vertices_m[shape.display.faces.T]
    area_m2 = np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2
    return _subdivided(shape, max(_PAINTING_SHARE * _length_m(shape), np.sqrt(area_m2 / _PAINTING_SQUARES)))


def for_touching(shape: Shape) -> Shape:
    """Fine enough for contacts, which are measured at vertices."""
    return _subdivided(shape, _TOUCHING_SHARE * _length_m(shape))


def _length_m(shape: Shape) -> float:
    return float(np.ptp(shape.display.vertices_m, axis=0).max())


def _subdivided(shape: Shape, edge_m: float) -> Shape:
    """Whether an edge is split depends on its length alone, so both sides of a seam agree and no crack opens."""
    fine = shape
    while True:
        faces = fine.display.faces
        corners_m = fine.display.vertices_m[faces]
        lengths_m = np.linalg.norm(corners_m - np.roll(corners_m, -1, axis=1), axis=2)
        # The longest go first, so that the mesh is even wherever the limit on faces stops it.
        long = lengths_m > max(edge_m, lengths_m.max() / 1.5) * (1 + 1e-4)
        if not long.any() or len(faces) + long.sum() > _MOST_FACES:
            break
        fine = _split(fine, np.where(long, lengths_m, 0))
    if fine is shape or fine.texture is None:
        return fine
    return replace(fine, colours=fine.texture.sampled(fine.display.faces, len(fine.display.vertices_m)))


def _split(shape: Shape, lengths_m: Float[np.ndarray, "faces 3"]) -> Shape:
    """At the middle of each edge that is given a length. Edge k runs from corner k to the next."""
    mesh, count, long = shape.display, len(shape.display.vertices_m), lengths_m > 0
    start, end = mesh.faces[long], np.roll(mesh.faces, -1, axis=1)[long]
    keys, numbers = np.unique(np.minimum(start, end) * count + np.maximum(start, end), return_inverse=True)
    one, other = np.divmod(keys, count)
    middles = np.zeros_like(mesh.faces)
    middles[long] = count + numbers
    faces, parents, blends = _bisected(mesh.faces, middles, lengths_m)

    def extended(values: np.ndarray) -> np.ndarray:
        return np.concatenate([values, (values[..., one, :] + values[..., other, :]) / 2], axis=-2)

    def widened(part: Int[np.ndarray, "_"]) -> Int[np.ndarray, "_"]:
        return np.concatenate([part, count + np.flatnonzero(np.isin(one, part) & np.isin(other, part))])

    texture, regressor = shape.texture, shape.landmark_regressor
    return replace(
        shape,
        display=Mesh(extended(mesh.vertices_m), faces, extended(mesh.directions_m), extended(mesh.weights)),
        parts={name: widened(part) for name, part in shape.parts.items()},
        colours=None if shape.colours is None else np.rint(extended(shape.colours.astype(float))).astype(np.uint8),
        landmark_regressor=None if regressor is None else np.pad(regressor, ((0, 0), (0, len(keys)))),
        texture=texture and Texture(texture.images, texture.face_images[parents], blends @ texture.uvs[parents]),
    )


def _bisected(
    faces: Int[np.ndarray, "f 3"], middles: Int[np.ndarray, "f 3"], lengths_m: Float[np.ndarray, "f 3"]
) -> tuple[Int[np.ndarray, "g 3"], Int[np.ndarray, "g"], Float[np.ndarray, "g 3 3"]]:
    """The new faces, the face that each came from, and its corners as blends of that face's."""
    faces, middles, lengths_m = faces.copy(), middles.copy(), lengths_m.copy()
    parents: np.ndarray = np.arange(len(faces))
    blends: np.ndarray = np.tile(np.eye(3, dtype=np.float32), (len(faces), 1, 1))
    while (cut := np.flatnonzero(lengths_m.any(axis=1))).size:
        start = lengths_m[cut].argmax(axis=1)
        end, opposite, halves = (start + 1) % 3, (start + 2) % 3, len(faces) + np.arange(len(cut))
        middle, blend = middles[cut, start], (blends[cut, start] + blends[cut, end]) / 2
        faces, middles, lengths_m, parents, blends = (
            np.concatenate([each, each[cut]]) for each in (faces, middles, lengths_m, parents, blends)
        )
        # Each half moves one end of the edge to its middle, and loses the other edge that met there.
        for half, moved, lost in ((cut, end, end), (halves, start, opposite)):
            faces[half, moved], blends[half, moved] = middle, blend
            lengths_m[half, start] = lengths_m[half, lost] = 0
    return faces, parents, blends

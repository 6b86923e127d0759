"""What every reader returns, its limits, and the triangles of polygons."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from jaxtyping import Float, Int, UInt8
from manifold3d import triangulate

from phosa.model.texture import Texture
from phosa.model.value import Value

MOST_BYTES: Final = 500_000_000
MOST_FACES: Final = 5_000_000
MOST_VERTICES: Final = 3 * MOST_FACES


@dataclass(frozen=True, eq=False)
class RawMesh(Value):
    vertices: Float[np.ndarray, "vertices 3"]  # in the file's own order
    faces: Int[np.ndarray, "faces 3"]
    colours: UInt8[np.ndarray, "vertices 3"] | None = None  # sRGB
    texture: Texture | None = None
    suffix: str = ""  # of its file, which hints at its axes and unit
    missing: tuple[str, ...] = ()  # the materials' and textures' files that could not be used


class UnusableError(Exception):
    """Its text follows the file's name: "has no faces. Do this."."""


CUT_OFF: Final = "is cut off or damaged. Copy or export it again."


def check_counts(vertices: int, faces: int) -> None:
    if faces > MOST_FACES or vertices > MOST_VERTICES:
        raise UnusableError(f"has more than {MOST_FACES:,} faces or {MOST_VERTICES:,} vertices. Simplify it first.")


def check_indices(indices: np.ndarray, vertex_count: int) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < vertex_count:
        raise UnusableError("has faces that name vertices which it lacks. Export it again.")


def triangles(
    vertices: Float[np.ndarray, "n 3"], corners: Int[np.ndarray, "corners"], sides: Int[np.ndarray, "polygons"]
) -> Int[np.ndarray, "faces 3"]:
    """Of polygons whose vertices are laid end to end in `corners`, as places in that list."""
    check_indices(corners, len(vertices))
    starts, counts = np.cumsum(sides) - sides, (sides - 2).clip(0)
    check_counts(len(vertices), counts.sum() // 2)  # a quad counts once, as it did in the header
    polygon, firsts = np.repeat(np.arange(len(sides)), counts), np.cumsum(counts) - counts
    step = np.arange(len(polygon)) - firsts[polygon]
    fans = starts[polygon, None] + np.column_stack([0 * step, step + 1, step + 2])
    # A fan folds over itself where its polygon is concave.
    first, second, third = vertices[corners[fans].T]
    normals = np.cross(second - first, third - first)
    folded = (polygon[1:] == polygon[:-1]) & (np.einsum("ij,ij->i", normals[1:], normals[:-1]) <= 0)
    for each in np.unique(polygon[1:][folded]):
        rows, outline = slice(firsts[each], firsts[each] + counts[each]), corners[starts[each] :][: sides[each]]
        normal = normals[rows].sum(axis=0)
        axis = np.abs(normal).argmax()
        flat = vertices[outline][:, [(axis + 1) % 3, (axis + 2) % 3]] * (np.sign(normal[axis]), 1)
        if np.isfinite(flat).all() and len(ears := triangulate([np.ascontiguousarray(flat)])) == counts[each]:
            fans[rows] = starts[each] + ears
    return fans

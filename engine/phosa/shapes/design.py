"""What every generator shares: its pieces become a display mesh, part labels and a proxy."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Final

import numpy as np
from manifold3d import Manifold, OpType

from phosa.formats.normals import split_at_creases
from phosa.model.shape import Mesh, Shape
from phosa.shapes.kit import BLACK, Kit
from phosa.shapes.solid import Solid

# The first removes the slivers that uniting leaves. Only large objects with many pieces need the others.
_PROXY_TOLERANCES_M: Final = (0.001, 0.002, 0.003, 0.004)
_PROXY_MOST_FACES: Final = 1300
_PROXY_LEAST_FACES: Final = 600


class Design(ABC):
    """An object's real dimensions. Subclasses are frozen dataclasses."""

    category: ClassVar[str]

    @abstractmethod
    def pieces(self, kit: Kit) -> Iterable[Solid]:
        """With a coarse kit, without the details and with plates across the holes that a mask would fill."""

    def shape(self, name: str) -> Shape:
        whole = _joined(list(self.pieces(Kit(fine=True))))
        centre_m = (whole.vertices_m.min(axis=0) + whole.vertices_m.max(axis=0)) / 2
        vertices_m, faces = _split(whole)
        _, corners = np.unique(faces, return_index=True)
        proxy = _united(self.pieces(Kit(fine=False)))
        return Shape(
            self.category,
            name,
            display=Mesh.rigid(vertices_m - centre_m, faces),
            proxy=Mesh.rigid(proxy.vertices_m - centre_m, proxy.faces),
            parts={str(part): np.unique(faces[whole.parts == part]) for part in np.unique(whole.parts) if part},
            colours=whole.colours[corners // 3],
        )


def _united(solids: Iterable[Solid]) -> Solid:
    union = Manifold.batch_boolean([solid.to_manifold() for solid in solids], OpType.Add)
    # Pieces can enclose small voids, which come out as shells of negative volume.
    shells = [shell for shell in union.decompose() if shell.volume() > 0]
    whole = Manifold.batch_boolean(shells, OpType.Add).as_original()
    for tolerance_m in _PROXY_TOLERANCES_M:
        plain = refined = whole.simplify(tolerance_m)
        if plain.num_tri() <= _PROXY_MOST_FACES:
            break
    # A flat object needs few faces, but its vertices also serve as samples of its surface.
    edge_m = np.sqrt(plain.surface_area())
    while refined.num_tri() < _PROXY_LEAST_FACES:
        edge_m *= 0.9
        refined = plain.refine_to_length(edge_m)
    return Solid.from_manifold(BLACK, refined)


def _joined(solids: list[Solid]) -> Solid:
    starts = np.cumsum([0, *(len(solid.vertices_m) for solid in solids[:-1])])
    return Solid(
        np.vstack([solid.vertices_m for solid in solids]),
        np.vstack([solid.faces + start for solid, start in zip(solids, starts, strict=True)]),
        np.vstack([solid.colours for solid in solids]),
        np.concatenate([solid.parts for solid in solids]),
    )


def _split(solid: Solid) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces, with a vertex repeated wherever colours or hard edges meet."""
    corners = np.column_stack([solid.faces.ravel(), solid.colours.repeat(3, axis=0)])
    distinct, renumbered = np.unique(corners, axis=0, return_inverse=True)
    vertices_m = solid.vertices_m[distinct[:, 0]]
    sources, faces, _ = split_at_creases(vertices_m, renumbered.reshape(-1, 3))
    return vertices_m[sources], faces

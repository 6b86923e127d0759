"""What every generator shares: its pieces become a display mesh, part labels and a proxy."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar, Final

import numpy as np
from manifold3d import Manifold, OpType

from phosa.formats.geometry.normals import split_at_creases
from phosa.model.shape import Mesh, Shape, Wireframe
from phosa.model.topology import TOPOLOGIES
from phosa.shapes.kit import BLACK, Kit
from phosa.shapes.rigging import Pivot, Stretches, hinged, skeleton, stretchable, stretches_of
from phosa.shapes.solid import Solid

# The first removes the slivers that uniting leaves. Only large objects with many pieces need the others.
_PROXY_TOLERANCES_M: Final = (0.001, 0.002, 0.003, 0.004, 0.006)
_PROXY_MOST_FACES: Final = 1300
_PROXY_LEAST_FACES: Final = 600


class Design(ABC):
    """An object's real dimensions. Subclasses are frozen dataclasses."""

    category: ClassVar[str]
    stretches: ClassVar[Stretches | None] = None  # by default, those of any mesh

    @abstractmethod
    def pieces(self, kit: Kit) -> Iterable[Solid]:
        """With a coarse kit, without the details and with plates across the holes that a mask would fill."""

    @property
    def pivot(self) -> Pivot | None:
        """Of the pieces that swing, in their frame."""
        return None

    @property
    def left_keypoints_m(self) -> np.ndarray | None:
        """In the pieces' frame and the order of the category's `Topology`, if it has one."""
        return None

    def _wireframe(self, centre_m: np.ndarray, stretches: Stretches) -> Wireframe | None:
        if (left_m := self.left_keypoints_m) is None:
            return None
        topology = TOPOLOGIES[self.category]
        points = Mesh.rigid(topology.both_sides(left_m) - centre_m, np.empty((0, 3), int))
        return Wireframe(topology.names, stretchable(points, stretches), topology.edges)

    def shape(self, name: str) -> Shape:
        pieces, shells = list(self.pieces(Kit(fine=True))), _shells(self.pieces(Kit(fine=False)))
        whole = _joined(pieces)
        centre_m = (whole.vertices_m.min(axis=0) + whole.vertices_m.max(axis=0)) / 2
        stretches = stretches_of(whole.vertices_m) if self.stretches is None else self.stretches
        pivot = self.pivot and self.pivot._replace(point_m=self.pivot.point_m - centre_m)

        def rigged(solids: list[Solid], sources: np.ndarray | slice, faces: np.ndarray) -> Mesh:
            mesh = Mesh.rigid(_joined(solids).vertices_m[sources] - centre_m, faces)
            mesh = stretchable(mesh, stretches, np.vstack([_followed_m(each) for each in solids])[sources] - centre_m)
            swings = np.concatenate([np.full(len(each.vertices_m), each.swings) for each in solids])
            return hinged(mesh, swings[sources]) if pivot else mesh

        sources, faces = _split(whole)
        _, corners = np.unique(faces, return_index=True)
        return Shape(
            self.category,
            name,
            display=rigged(pieces, sources, faces),
            proxy=rigged(shells, slice(None), _joined(shells).faces),
            parts={str(part): np.unique(faces[whole.parts == part]) for part in np.unique(whole.parts) if part},
            skeleton=skeleton(stretches, pivot),
            colours=whole.colours[corners // 3],
            keypoints=self._wireframe(centre_m, stretches),
        )


def _followed_m(solid: Solid) -> np.ndarray:
    return np.where((True, False, False), solid.vertices_m, (0.0, *solid.axle_m)) if solid.axle_m else solid.vertices_m


def _united(solids: list[Solid]) -> Manifold:
    union = Manifold.batch_boolean([solid.to_manifold() for solid in solids], OpType.Add)
    # Pieces can enclose small voids, which come out as shells of negative volume.
    shells = [shell for shell in union.decompose() if shell.volume() > 0]
    return Manifold.batch_boolean(shells, OpType.Add).as_original()


def _shells(solids: Iterable[Solid]) -> list[Solid]:
    """A closed surface for each set of pieces that move as one."""
    sets = defaultdict(list)
    for solid in solids:
        sets[solid.swings, solid.axle_m].append(solid)
    unions = [_united(each) for each in sets.values()]
    for tolerance_m in _PROXY_TOLERANCES_M:
        plain = refined = [union.simplify(tolerance_m) for union in unions]
        if sum(each.num_tri() for each in plain) <= _PROXY_MOST_FACES:
            break
    # A flat object needs few faces, but its vertices also serve as samples of its surface.
    edge_m = np.sqrt(sum(each.surface_area() for each in plain))
    while sum(each.num_tri() for each in refined) < _PROXY_LEAST_FACES:
        edge_m *= 0.9
        refined = [each.refine_to_length(edge_m) for each in plain]
    return [
        replace(Solid.from_manifold(BLACK, shell), swings=swings, axle_m=axle_m)
        for (swings, axle_m), shell in zip(sets, refined, strict=True)
    ]


def _joined(solids: list[Solid]) -> Solid:
    starts = np.cumsum([0, *(len(solid.vertices_m) for solid in solids[:-1])])
    return Solid(
        np.vstack([solid.vertices_m for solid in solids]),
        np.vstack([solid.faces + start for solid, start in zip(solids, starts, strict=True)]),
        np.vstack([solid.colours for solid in solids]),
        np.concatenate([solid.parts for solid in solids]),
    )


def _split(solid: Solid) -> tuple[np.ndarray, np.ndarray]:
    """Which vertex each new one is, and the faces, with a vertex repeated wherever colours or hard edges meet."""
    corners = np.column_stack([solid.faces.ravel(), solid.colours.repeat(3, axis=0)])
    distinct, renumbered = np.unique(corners, axis=0, return_inverse=True)
    sources, faces, _ = split_at_creases(solid.vertices_m[distinct[:, 0]], renumbered.reshape(-1, 3))
    return distinct[sources, 0], faces

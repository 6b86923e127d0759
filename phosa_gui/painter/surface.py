"""A mesh as one continuous surface, and the regions of it that a dab, a fill or a mirror reaches.

Vertices that were split for a hard edge or a UV seam are one *node* here, and a region is a flag for each node.
"""

from functools import cached_property
from typing import Final

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from phosa.model.shape import Mesh
from phosa_gui.painter.boxes import Boxes, Touch, Vector

Region = Bool[np.ndarray, "nodes"]

_SEAM_WIDTH: Final = 1e-6  # of the mesh's size
_MIRROR_SLACK: Final = 0.01  # likewise: a scan is only roughly symmetric
_EDGE_ON: Final = 1e-6  # the cosine at which a face counts as turned away


class Surface:
    def __init__(self, mesh: Mesh) -> None:
        self._in_use = np.bincount(mesh.faces.ravel(), minlength=len(mesh.vertices_m)) > 0
        # A file may hold vertices that no face uses. They are never painted, and must not count towards the size.
        vertices_m = np.where(self._in_use[:, None], mesh.vertices_m, mesh.vertices_m[mesh.faces[0, 0]])
        self.size_m = float(np.ptp(vertices_m, axis=0).max())
        self.node_of = _weld(mesh, _SEAM_WIDTH * self.size_m)
        _, self.vertex_of = np.unique(self.node_of, return_index=True)
        self.points_m = vertices_m[self.vertex_of]
        faces = self.node_of[mesh.faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        one, other = _sides_that_meet(faces)
        self._neighbours = one // 3, other // 3
        flipped = _flipped(len(faces), *self._neighbours, faces.ravel()[one] == faces.ravel()[other])
        self.faces = np.where(flipped[:, None], faces[:, ::-1], faces)  # wound alike within each piece
        corners_m = self.points_m[self.faces]
        self._areas_m2 = np.cross(corners_m[:, 1] - corners_m[:, 0], corners_m[:, 2] - corners_m[:, 0]) / 2
        self.area_m2 = float(np.linalg.norm(self._areas_m2, axis=1).sum())
        self._normals = _unit(self._areas_m2)
        self._heights_m = np.einsum("fi,fi->f", self._normals, corners_m[:, 0])
        self.boxes = Boxes(corners_m)

    def region(self, vertices: Int[np.ndarray, "_"]) -> Region:
        return self._flags(self.node_of[vertices])

    def vertices(self, region: Region) -> Int[np.ndarray, "_"]:
        return np.flatnonzero(region[self.node_of] & self._in_use)

    def relabelled(self, vertices: Int[np.ndarray, "_"], region: Region) -> Int[np.ndarray, "_"]:
        """Where the region has not changed, a label stays on just the side of a seam that it was on."""
        return np.union1d(vertices[region[self.node_of[vertices]]], self.vertices(region & ~self.region(vertices)))

    def dab(self, touch: Touch, radius_m: float, eye_m: Vector | None) -> Region:
        """What can be reached from the touch without leaving the ball, or the side that faces an eye if given."""
        near = self._facing(self.boxes.near(touch.point_m, radius_m), touch, eye_m)
        nodes = np.flatnonzero(self._flags(corners := self.faces.take(near, axis=0)))
        offsets_m = self.points_m.take(nodes, axis=0) - touch.point_m
        inside = self._flags(nodes[np.einsum("ni,ni->n", offsets_m, offsets_m) <= radius_m**2])
        start = self.faces[touch.face]
        # A brush finer than the mesh still leaves a mark.
        inside[start[np.linalg.norm(self.points_m[start] - touch.point_m, axis=1).argmin()]] = True
        corners = corners.compress(_any_corner(inside, corners), axis=0)
        local = np.zeros(len(inside), np.int32)
        local[nodes] = np.arange(1, len(nodes) + 1)
        pieces = _pieces(len(nodes) + 1, local[corners])
        return inside & self._flags(np.append(nodes[pieces[1:] == pieces[local[start[0]]]], start))

    def normal_near(self, touch: Touch, radius_m: float, eye_m: Vector) -> Vector:
        """Averaged, so that a cursor lies calmly on a rough scan."""
        near = np.append(self._facing(self.boxes.near(touch.point_m, radius_m), touch, eye_m), touch.face)
        close = np.linalg.norm(self.points_m[self.faces[near, 0]] - touch.point_m, axis=1) <= radius_m
        return _unit(self._areas_m2[near[close | (near == touch.face)]].sum(axis=0))

    def smooth_patch(self, face: int, sharp_rad: float) -> Region:
        """Up to the edges where the surface bends by more than the angle."""
        one, other = self._neighbours
        smooth = self._bend_cosines >= np.cos(sharp_rad)
        patches = _components(len(self.faces), one[smooth], other[smooth])
        return self._flags(self.faces[patches == patches[face]])

    def piece(self, face: int) -> Region:
        return self.pieces == self.pieces[self.faces[face, 0]]

    def mirrored(self, region: Region) -> Region:
        """Left for right. Each node asks its image, so a finer mesh on the far side is left with no gaps."""
        mirrored = np.append(region, False)[self.images]
        if not mirrored.any():  # a mark too small for a coarser one
            images = self.images[region]
            mirrored[images[images >= 0]] = True
        return mirrored

    def reflect(self, points_m: Float[np.ndarray, "*n 3"]) -> Float[np.ndarray, "*n 3"]:
        return points_m * (-1, 1, 1) + (2 * self._middle_m, 0, 0)

    @cached_property
    def pieces(self) -> Int[np.ndarray, "nodes"]:
        return _pieces(len(self.points_m), self.faces)

    @cached_property
    def images(self) -> Int[np.ndarray, "nodes"]:
        """Each node's counterpart across the middle plane, or -1."""
        spacing_m = np.zeros(len(self.points_m))
        sides_m = np.linalg.norm(self.points_m[self.faces] - self.points_m[np.roll(self.faces, 1, axis=1)], axis=2)
        np.maximum.at(spacing_m, self.faces.ravel(), sides_m.max(axis=1).repeat(3))
        # With a step along the normal, the two sides of a thin wall are far apart.
        steps_m = np.median(sides_m) * self.node_normals
        reflected_m = self.reflect(self.points_m)
        tree = KDTree(np.hstack([self.points_m, steps_m]))
        reach_m = spacing_m.max() + _MIRROR_SLACK * self.size_m + 2 * np.median(sides_m)
        _, images = tree.query(np.hstack([reflected_m, steps_m * (-1, 1, 1)]), distance_upper_bound=reach_m)
        found = images < len(images)
        images[~found] = 0
        gaps_m = np.linalg.norm(self.points_m[images] - reflected_m, axis=1)
        return np.where(found & (gaps_m <= np.maximum(spacing_m[images], _MIRROR_SLACK * self.size_m)), images, -1)

    @cached_property
    def node_normals(self) -> Float[np.ndarray, "nodes 3"]:
        sums = [np.bincount(self.faces.ravel(), each.repeat(3), len(self.points_m)) for each in self._areas_m2.T]
        return _unit(np.column_stack(sums))

    @cached_property
    def _middle_m(self) -> float:
        return float(self.points_m[:, 0].min() + self.points_m[:, 0].max()) / 2

    @cached_property
    def _bend_cosines(self) -> Float[np.ndarray, "pairs"]:
        one, other = self._normals[self._neighbours[0]], self._normals[self._neighbours[1]]
        return np.einsum("ni,ni->n", one, other)

    def _facing(self, faces: Int[np.ndarray, "_"], touch: Touch, eye_m: Vector | None) -> Int[np.ndarray, "_"]:
        """Those that show the eye the same side as the touched one, which on an open sheet may be the back."""
        if eye_m is None:
            return faces
        side = np.sign(self._normals[touch.face] @ eye_m - self._heights_m[touch.face])
        above_m = side * (self._normals.take(faces, axis=0) @ eye_m - self._heights_m[faces])
        return faces[(above_m > _EDGE_ON * self.size_m) | (faces == touch.face)]

    def _flags(self, nodes: np.ndarray) -> Region:
        flags = np.zeros(len(self.points_m), bool)
        flags[nodes] = True
        return flags


def _any_corner(flags: Region, faces: Int[np.ndarray, "faces 3"]) -> Bool[np.ndarray, "faces"]:
    at_corners = flags[faces]
    return at_corners[:, 0] | at_corners[:, 1] | at_corners[:, 2]  # several times quicker than `any`


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def _components(count: int, one: np.ndarray, other: np.ndarray) -> Int[np.ndarray, "count"]:
    return connected_components(coo_array((np.ones(len(one)), (one, other)), (count, count)), directed=False)[1]


def _pieces(count: int, faces: Int[np.ndarray, "faces 3"]) -> Int[np.ndarray, "count"]:
    return _components(count, faces[:, :2].ravel(), faces[:, 1:].ravel())


def _sides_that_meet(faces: Int[np.ndarray, "faces 3"]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of sides on one edge. Side `3 * face + corner` runs from that corner to the next."""
    start, end = faces.ravel().astype(np.int64), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(start, end) * (start.max() + 1) + np.maximum(start, end)
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    return order[:-1][same], order[1:][same]


def _weld(mesh: Mesh, width_m: float) -> Int[np.ndarray, "vertices"]:
    """Only along open edges, so that closed pieces that touch stay apart."""
    is_open = np.ones(mesh.faces.size, bool)
    is_open[np.concatenate(_sides_that_meet(mesh.faces))] = False
    rim = np.union1d(mesh.faces.ravel()[is_open], np.roll(mesh.faces, -1, axis=1).ravel()[is_open])
    pairs = rim[KDTree(mesh.vertices_m[rim]).query_pairs(width_m, output_type="ndarray")]
    return _components(len(mesh.vertices_m), *pairs.T).astype(np.intp)


def _flipped(count: int, one: np.ndarray, other: np.ndarray, disagree: np.ndarray) -> Bool[np.ndarray, "count"]:
    """The faces that are wound against most of their piece. Each has two sides, which neighbours join in sheets."""
    fronts, backs = other + count * disagree, other + count * ~disagree
    sheets = _components(2 * count, np.append(one, one + count), np.append(fronts, backs))
    front, back = sheets[:count], sheets[count:]
    votes = np.bincount(front, minlength=2 * count)
    return (votes[front] < votes[back]) | ((votes[front] == votes[back]) & (front > back))

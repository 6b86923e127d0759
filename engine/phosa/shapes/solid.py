"""A closed, painted piece of an object, and the three ways to make one: loft, lathe and extrusion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final, Self, TypeAlias

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from manifold3d import CrossSection, Manifold, Mesh64
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from phosa.model.appearance import Colour

Points: TypeAlias = np.ndarray | Sequence[Any]  # each an array or a tuple of x, y and z

LEFT: Final = np.array([1.0, 0.0, 0.0])
UP: Final = np.array([0.0, 1.0, 0.0])
FORWARD: Final = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Solid:
    vertices_m: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    colours: UInt8[np.ndarray, "faces 3"]
    parts: np.ndarray  # each face's part name, or ""
    swings: bool = False  # with the design's hinge
    axle_m: tuple[float, float] | None = None  # y and z, if a stretch must move it with an axle and leave it round

    @classmethod
    def of(cls, colour: Colour, vertices_m: np.ndarray, faces: np.ndarray) -> Self:
        """With its faces turned outward."""
        inside_out = np.linalg.det(vertices_m[faces]).sum() < 0
        colours = np.full((len(faces), 3), colour, np.uint8)
        return cls(vertices_m, faces[:, ::-1] if inside_out else faces, colours, np.full(len(faces), ""))

    @classmethod
    def from_manifold(cls, colour: Colour, manifold: Manifold) -> Self:
        mesh = manifold.to_mesh64()
        return cls.of(colour, np.array(mesh.vert_properties), np.array(mesh.tri_verts, int))

    def to_manifold(self) -> Manifold:
        return Manifold(Mesh64(np.array(self.vertices_m, order="C"), np.array(self.faces, np.uint64, order="C")))

    @property
    def centres_m(self) -> Float[np.ndarray, "faces 3"]:
        return self.vertices_m[self.faces].mean(axis=1)

    @property
    def normals(self) -> Float[np.ndarray, "faces 3"]:
        first, second, third = self.vertices_m[self.faces.T]
        return unit(np.cross(second - first, third - first))

    def facing(self, direction: ArrayLike, within_deg: float = 50.0) -> Bool[np.ndarray, "faces"]:
        return self.normals @ np.asarray(direction) > np.cos(np.radians(within_deg))

    def painted(self, colour: Colour, where: Bool[np.ndarray, "faces"] | bool = True) -> Self:
        return replace(self, colours=np.where(np.reshape(where, (-1, 1)), np.array(colour, np.uint8), self.colours))

    def labelled(self, part: str, where: Bool[np.ndarray, "faces"] | bool = True) -> Self:
        return replace(self, parts=np.where(where, part, self.parts))

    def topped(self, part: str) -> Self:
        """With its upper surface labelled."""
        return self.labelled(part, self.facing(UP))

    def moved(self, offset_m: ArrayLike) -> Self:
        return replace(self, vertices_m=self.vertices_m + np.asarray(offset_m))

    def turned(self, axis: ArrayLike, angle_deg: float) -> Self:
        """About the origin."""
        rotation = Rotation.from_rotvec(np.asarray(axis) * angle_deg, degrees=True)
        return replace(self, vertices_m=self.vertices_m @ rotation.as_matrix().T)

    def swinging(self) -> Self:
        return replace(self, swings=True)

    def on_axle(self, axle_m: Float[np.ndarray, "3"]) -> Self:
        """Moved there from the origin."""
        return replace(self.moved(axle_m), axle_m=(axle_m[1], axle_m[2]))

    def mirrored(self) -> Self:
        return replace(self, vertices_m=self.vertices_m * (-1, 1, 1), faces=self.faces[:, ::-1])


def unit(vectors: ArrayLike) -> np.ndarray:
    return np.asarray(vectors) / np.linalg.norm(np.asarray(vectors), axis=-1, keepdims=True)


def both_sides(*solids: Solid) -> Iterable[Solid]:
    return (*solids, *(solid.mirrored() for solid in solids))


def loft(colour: Colour, rings_m: Float[np.ndarray, "rings sides 3"], loop: bool = False) -> Solid:
    """A skin over rings, capped at both ends or else joined into a loop. An end ring may be a single point."""
    ends_m = rings_m[[0, -1]].mean(axis=1)
    pointed = np.ptp(rings_m[[0, -1]], axis=1).max(axis=1) < 1e-9
    rings_m = rings_m[int(pointed[0]) : len(rings_m) - int(pointed[1])]
    vertices_m = rings_m.reshape(-1, 3)
    index = np.arange(len(vertices_m)).reshape(rings_m.shape[:2])
    near, far = (index, np.roll(index, -1, axis=0)) if loop else (index[:-1], index[1:])
    quads = np.stack([near, np.roll(near, -1, axis=1), np.roll(far, -1, axis=1), far], axis=-1).reshape(-1, 4)
    # The other diagonal on the right, so that a symmetric skin has symmetric triangles and labels.
    quads = np.where(vertices_m[quads, 0].mean(axis=1, keepdims=True) < -1e-9, np.roll(quads, 1, axis=1), quads)
    faces = [quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]]
    if not loop:
        for end, ring in enumerate((index[0, ::-1], index[-1])):
            faces.append(np.column_stack([ring, np.roll(ring, -1), np.full_like(ring, len(vertices_m) + end)]))
        vertices_m = np.vstack([vertices_m, ends_m])
    return Solid.of(colour, vertices_m, np.vstack(faces))


def circle(sides: int) -> Float[np.ndarray, "sides 2"]:
    """A unit polygon that is symmetric in its first coordinate."""
    angles_rad = np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([np.sin(angles_rad), np.cos(angles_rad)])


def lathe(colour: Colour, profile_m: ArrayLike, sides: int, axis: ArrayLike = LEFT, loop: bool = False) -> Solid:
    """Turned about the X or the Z axis from rows of (distance along it, radius)."""
    along_m, radii_m = np.asarray(profile_m, float).T[..., None, None]
    rim = circle(sides) @ np.array([np.cross(UP, np.asarray(axis)), UP])
    return loft(colour, along_m * np.asarray(axis) + radii_m * rim, loop)


def plate(colour: Colour, outline_m: Points, thickness_m: float) -> Solid:
    """An outline of 3D points, flattened onto the plane x = 0 and extruded evenly to both sides."""
    points_m = np.asarray(outline_m, float)[:, 1:]
    # Only an anticlockwise contour has any area, so one of these two is empty.
    section = CrossSection([points_m.copy()]) + CrossSection([points_m[::-1].copy()])
    flat = Solid.from_manifold(colour, section.extrude(thickness_m))
    return Solid.of(colour, flat.vertices_m[:, [2, 0, 1]] - LEFT * thickness_m / 2, flat.faces)


def hull(colour: Colour, points_m: ArrayLike) -> Solid:
    return Solid.from_manifold(colour, Manifold.hull_points(np.array(points_m, float)))

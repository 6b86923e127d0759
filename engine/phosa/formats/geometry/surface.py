"""An instance as triangles ready to draw, with a normal and a colour at each vertex."""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Float, Int

from phosa.formats.geometry.normals import smooth_normals, split_at_creases
from phosa.model.appearance import Colour, vertex_colours
from phosa.model.scene import Instance
from phosa.model.shape import Mesh


@lru_cache(maxsize=64)
def creased(mesh: Mesh) -> tuple[Int[np.ndarray, "_"], Int[np.ndarray, "faces 3"]]:
    """The mesh's vertex behind each vertex that is drawn, and the faces among those."""
    return split_at_creases(mesh.vertices_m, mesh.faces)[:2]


@lru_cache(maxsize=64)
def posed_m(instance: Instance) -> Float[np.ndarray, "vertices 3"]:
    """Its `vertices_m()`, which several of a result's files need."""
    (vertices_m := instance.vertices_m()).flags.writeable = False
    return vertices_m


class Surface(NamedTuple):
    vertices_m: Float[np.ndarray, "vertices 3"]
    faces: Int[np.ndarray, "faces 3"]
    normals: Float[np.ndarray, "vertices 3"]
    colours: Float[np.ndarray, "vertices 3"]  # sRGB, from 0 to 255

    @classmethod
    def of(cls, instance: Instance, colour: Colour) -> Self:
        """In the camera's frame."""
        sources, faces = creased(instance.shape.display)
        vertices_m, tints = posed_m(instance)[sources], vertex_colours(instance.shape, colour)[sources]
        return cls(vertices_m, faces, smooth_normals(vertices_m, faces), tints.astype(float))

    def moved(self, rotation: Float[np.ndarray, "3 3"], shift_m: Float[np.ndarray, "3"]) -> Self:
        return self._replace(vertices_m=self.vertices_m @ rotation.T + shift_m, normals=self.normals @ rotation.T)

"""Reading a user's mesh, and standing it up in our frame."""

import codecs
import re
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final, Literal, TypeAlias

import numpy as np
from jaxtyping import Float

from phosa.formats.limited import read_limited
from phosa.formats.mesh_readers import gltf, ply, stl, text
from phosa.formats.mesh_readers.materials import Folder
from phosa.formats.mesh_readers.raw import CUT_OFF, MOST_BYTES, UnusableError
from phosa.formats.mesh_readers.raw import RawMesh as RawMesh
from phosa.model.errors import PhosaError

Axis: TypeAlias = Literal["+x", "-x", "+y", "-y", "+z", "-z"]

AXES: Final[tuple[Axis, ...]] = ("+x", "-x", "+y", "-y", "+z", "-z")
_GLTF: Final = (".glb", ".gltf")
_READERS: Final = {
    **{".obj": text.read_obj, ".off": text.read_off, ".ply": ply.read_ply, ".stl": stl.read_stl},
    **dict.fromkeys(_GLTF, gltf.read_gltf),
}
MESH_SUFFIXES: Final = frozenset(_READERS)
_PLAUSIBLE_M: Final = (0.03, 5.0)
_LARGEST_NUMBER: Final = 1e30  # whose products still fit a float
# All that a parser raises when its input is not what it should be.
_MALFORMED: Final = (
    ValueError, LookupError, TypeError, AttributeError, AssertionError, StopIteration, ArithmeticError, RuntimeError,
    NameError, MemoryError, struct.error,
)  # fmt: skip


def read_mesh(path: Path) -> RawMesh:
    """With its vertices in the file's own order and unit. Only files in or under the mesh's folder are read."""
    suffix, folder, content = path.suffix.lower(), Folder(path), b""
    try:
        if suffix not in MESH_SUFFIXES:
            raise UnusableError("is not a mesh that can be read. Export it as OBJ, PLY, STL, GLB, glTF or OFF.")
        if not (content := read_limited(path, MOST_BYTES, "Simplify it first.")):
            raise UnusableError("is empty. Copy or export it again.")
        with np.errstate(all="ignore"):
            raw = _checked(_READERS[suffix](content, folder))
    except UnusableError as error:
        raise PhosaError(f"{path.name} {_slip(content) or error}") from error
    except OSError as error:
        if folder.missing:
            raise PhosaError(f"{path.name} needs {folder.missing[-1]!r}. Put that in the same folder.") from error
        raise PhosaError(f"Cannot read {path}: {error.strerror}.") from error
    except _MALFORMED as error:
        raise PhosaError(f"{path.name} {_slip(content) or CUT_OFF}") from error
    return replace(raw, suffix=suffix, missing=tuple(dict.fromkeys(folder.missing)))


def _slip(content: bytes) -> str | None:
    """Why a text file could not be read, where exporting it again in the same way would not help."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is saved as UTF-16. Save it as UTF-8."
    if found := re.search(rb"(?m)^[ \t]*(?:v |vertex )?[-\d \t]{0,80}?(-?\d{1,20},\d+)\s", content[:100_000]):
        return f"has decimal commas, as in {found[1][:30].decode()}. Replace them with points."
    return None


def _checked(raw: RawMesh) -> RawMesh:
    if not len(raw.vertices):
        raise UnusableError("holds no mesh. Export it again.")
    if not len(raw.faces):
        raise UnusableError("has only points or lines, and no faces. Make a surface from them first.")
    used = raw.vertices[np.bincount(raw.faces.ravel(), minlength=len(raw.vertices)) > 0]
    if not (np.abs(used) < _LARGEST_NUMBER).all():
        raise UnusableError("has vertices that are not numbers (NaN or infinite). Export it again.")
    first, second, third = raw.vertices[raw.faces.T]
    if np.abs(np.cross(second - first, third - first)).sum() <= 1e-9 * np.ptp(used, axis=0).max() ** 2:
        raise UnusableError("has zero size: its faces have no area. Check the scale of its export.")
    # A vertex that no face uses keeps its number, but must not stretch the bounding box.
    vertices = np.nan_to_num(raw.vertices).clip(used.min(axis=0), used.max(axis=0))
    whole = (raw.faces != np.roll(raw.faces, 1, axis=1)).all(axis=1)
    faces, texture = raw.faces[whole], raw.texture and raw.texture.of_faces(whole)
    return RawMesh(vertices, faces, texture.sampled(faces, len(vertices)) if texture else raw.colours, texture)


@dataclass(frozen=True)
class Placement:
    """Which of the file's axes point up and forward, and the real length of its longest side."""

    up: Axis = "+y"
    forward: Axis = "+z"
    length_m: float | None = None  # None if the file is in metres


def _direction(axis: Axis) -> Float[np.ndarray, "3"]:
    return np.eye(3)["xyz".index(axis[1])] * (1 if axis[0] == "+" else -1)


def placed(raw: RawMesh, placement: Placement) -> RawMesh:
    """In metres, with +Y up and +Z forward, and its origin in the middle of its bounding box."""
    if placement.up[1] == placement.forward[1]:
        raise PhosaError("Up and forward lie along the same axis. Choose another for one of them.")
    if placement.length_m is not None and not 0 < placement.length_m < np.inf:
        raise PhosaError("A mesh's length must be a number above zero.")
    up, forward = _direction(placement.up), _direction(placement.forward)
    low, high = raw.vertices.min(axis=0), raw.vertices.max(axis=0)
    scale = placement.length_m / (high - low).max() if placement.length_m else 1
    own_from_file = np.stack([np.cross(up, forward), up, forward])
    return replace(raw, vertices=scale * (raw.vertices - (low + high) / 2) @ own_from_file.T)


def guess_placement(raw: RawMesh) -> Placement:
    """From the habits of its format, the plane that it rests on, and its symmetry."""
    low, length = raw.vertices.min(axis=0), float(np.ptp(raw.vertices, axis=0).max())
    _, rests_on_y, rests_on_z = np.abs(low) < 0.005 * length
    z_up = rests_on_z if rests_on_y != rests_on_z else raw.suffix in (".stl", ".off")
    up: Axis = "+z" if z_up and raw.suffix not in _GLTF else "+y"
    forward: Axis = "-y" if up == "+z" else "+z"
    # Most things have a left like their right, and a front unlike their back.
    if _asymmetry(raw.vertices, "+x") > 2 * _asymmetry(raw.vertices, forward) + 0.002 * length:
        forward = "+x"
    units_m = (1, 0.001, 0.01) if raw.suffix == ".stl" else (1, 0.01, 0.001)
    lengths_m = (length * unit_m for unit_m in units_m)
    return Placement(up, forward, next((each for each in lengths_m if _PLAUSIBLE_M[0] <= each <= _PLAUSIBLE_M[1]), 1.0))


def _asymmetry(vertices: Float[np.ndarray, "n 3"], axis: Axis) -> float:
    """How far its mirror image along that axis lies from it, on average."""
    from scipy.spatial import KDTree  # slow to load, and the window starts without it

    centred = vertices[:: 1 + len(vertices) // 50_000] - (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    mirrored = centred[:: 1 + len(centred) // 500] * (1 - 2 * np.abs(_direction(axis)))
    return float(KDTree(centred).query(mirrored)[0].mean())

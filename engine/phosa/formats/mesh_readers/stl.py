"""STL, as text or binary."""

import re
from typing import Final

import numpy as np

from phosa.formats.geometry.welding import welded
from phosa.formats.mesh_readers.materials import Folder
from phosa.formats.mesh_readers.raw import CUT_OFF, RawMesh, UnusableError, check_counts

_HEADER_BYTES: Final = 84
_FACET: Final = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read_stl(content: bytes, folder: Folder) -> RawMesh:
    """It lists each face's corners anew, so equal ones are joined, in the order in which they first appear."""
    # Either kind may begin with "solid", but a binary one's count of faces always has a zero byte.
    corners = _binary_corners(content) if 0 in content[:_HEADER_BYTES] else _text_corners(content.lower())
    kept, numbers = welded(corners)
    return RawMesh(corners[kept], numbers.reshape(-1, 3))


def _binary_corners(content: bytes) -> np.ndarray:
    check_counts(0, count := int.from_bytes(content[_HEADER_BYTES - 4 : _HEADER_BYTES], "little"))
    return np.frombuffer(content, _FACET, count, _HEADER_BYTES)["corners"].reshape(-1, 3).astype(float)


def _text_corners(text: bytes) -> np.ndarray:
    if text.rfind(b"endsolid") <= text.rfind(b"endfacet"):
        raise UnusableError(CUT_OFF)
    return np.fromstring(b" ".join(re.findall(rb"\svertex(\s+\S+\s+\S+\s+\S+)", text)), sep=" ").reshape(-1, 3)

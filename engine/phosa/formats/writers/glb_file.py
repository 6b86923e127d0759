"""The GLB container: glTF's JSON lists, and the one buffer that their accessors read."""

import struct
from collections import defaultdict
from typing import Any, Final

import numpy as np
from jaxtyping import Float, Int

from phosa.formats.json_text import strict_json

# The specification's codes.
_COMPONENT_TYPES: Final = {"<f4": 5126, "<u4": 5125, "<u2": 5123}
_VERTEX_BUFFER: Final = 34962
_INDEX_BUFFER: Final = 34963


class GlbFile:
    """Each `add` returns the new item's index. glTF forbids empty lists, so each appears with its first item."""

    def __init__(self) -> None:
        self._lists: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._binary = bytearray()
        self._images: dict[bytes, int] = {}

    def add(self, kind: str, **fields: Any) -> int:
        self._lists[kind].append(fields)
        return len(self._lists[kind]) - 1

    def add_node(self, name: str, parent_from_node: Float[np.ndarray, "4 4"], **fields: Any) -> int:
        return self.add("nodes", name=name, matrix=parent_from_node.ravel(order="F"), **fields)

    def add_attribute(self, values: np.ndarray, dtype: str = "<f4") -> int:
        """A row for each vertex."""
        stored = values.astype(dtype)
        columns = stored.T.copy()  # NumPy finds the extremes of a few long rows many times faster
        bounds = {"min": columns.min(axis=1), "max": columns.max(axis=1)}
        return self._add_accessor(stored, {"target": _VERTEX_BUFFER}, type=f"VEC{values.shape[1]}", **bounds)

    def add_indices(self, faces: Int[np.ndarray, "faces 3"]) -> int:
        return self._add_accessor(faces.astype("<u4").ravel(), {"target": _INDEX_BUFFER}, type="SCALAR")

    def add_matrices(self, matrices: Float[np.ndarray, "n 4 4"]) -> int:
        return self._add_accessor(matrices.mT.astype("<f4"), {}, type="MAT4")

    def add_image(self, content: bytes, media_type: str) -> int:
        """Once, however many instances show it."""
        if content not in self._images:
            self._images[content] = self.add("images", bufferView=self._add_view(content), mimeType=media_type)
        return self._images[content]

    def encode(self) -> bytes:
        if self._binary:
            self.add("buffers", byteLength=len(self._binary))
        text = strict_json({"asset": {"version": "2.0", "generator": "PHOSA Studio"}, "scene": 0, **self._lists})
        chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._binary)))
        body = b"".join(struct.pack("<I4s", len(content), kind) + content for kind, content in chunks if content)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _add_view(self, content: bytes, **use: int) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self._binary), byteLength=len(content), **use)
        self._binary += content + bytes(-len(content) % 4)
        return view

    def _add_accessor(self, array: np.ndarray, use: dict[str, int], **fields: Any) -> int:
        view, component = self._add_view(array.tobytes(), **use), _COMPONENT_TYPES[array.dtype.str]
        return self.add("accessors", bufferView=view, count=len(array), componentType=component, **fields)

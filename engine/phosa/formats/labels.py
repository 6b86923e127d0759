"""Part labels as PHOSA's users have them: `{"labels": {"seat": [0-based vertex indices]}}`, beside an OBJ."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

import msgspec
import numpy as np

from phosa.formats.limited import read_limited
from phosa.library.atomic import replacing, writing
from phosa.library.checks import checked_labels
from phosa.library.edited_json import decode_edited
from phosa.library.folder import cause_of
from phosa.library.shape_files import mesh_hash
from phosa.model.errors import PhosaError
from phosa.model.labelling import with_proxy_labels
from phosa.model.shape import Mesh, Shape

MAX_FILE_BYTES: Final = 100 * 10**6
_FORM: Final = '{"labels": {"seat": [0, 1, 2]}}'
_OBJ_HEADER: Final = b"# A PHOSA Studio exemplar, in metres: +X is its left, +Y up, +Z forward.\n"


class _Labels(msgspec.Struct):
    labels: dict[str, Any]  # lists of vertices, checked one by one so that a message can name its part
    mesh_sha256: str | None = None
    vertex_count: int | None = None  # unlike the hash, it survives being read in another unit or frame


def read_labels(path: Path, vertex_count: int) -> dict[str, np.ndarray]:
    """Each part's vertices, in rising order. `vertex_count` is that of the mesh as its file has it."""
    return _parts(_read(path), path, vertex_count)


def with_labels_from(path: Path, shape: Shape) -> Shape:
    """With the file's parts added. They are on its display mesh, unless the file records that they are on its proxy."""
    file, display, proxy = _read(path), shape.display, shape.proxy
    on_proxy = file.vertex_count == len(proxy.vertices_m) and (
        file.vertex_count != len(display.vertices_m) or file.mesh_sha256 == mesh_hash(proxy) != mesh_hash(display)
    )
    parts = _parts(file, path, len((proxy if on_proxy else display).vertices_m))
    return replace(shape, parts={**shape.parts, **(with_proxy_labels(shape, parts).parts if on_proxy else parts)})


def write_labels(shape: Shape, path: Path) -> None:
    """With the display mesh beside it, as an OBJ of the same name."""
    if path.suffix.lower() != ".json":
        raise PhosaError(f"Labels are written as JSON. End {path.name} with .json.")
    mesh, obj = shape.display, path.with_suffix(".obj")
    _refuse_foreign(obj)
    labels = {part: vertices.tolist() for part, vertices in shape.parts.items()}
    with replacing(path) as labels_file, replacing(obj) as mesh_file:
        labels_file.write(msgspec.json.encode(_Labels(labels, mesh_hash(mesh), len(mesh.vertices_m))) + b"\n")
        mesh_file.write(_obj(mesh))


def _read(path: Path) -> _Labels:
    try:
        file = decode_edited(read_limited(path, MAX_FILE_BYTES, "Export the labels again."), _Labels, strict=False)
        file.labels = {part: _vertices(part, given) for part, given in file.labels.items()}
        return file
    except ValueError as error:
        raise PhosaError(f"{path} holds no part labels ({cause_of(error)}). They look like {_FORM}.") from error


def _vertices(part: str, given: Any) -> list[int]:
    try:
        return msgspec.convert(given, list[int], strict=False)  # a script may well have written 12.0 for 12
    except ValueError as error:
        raise ValueError(f"for {part!r}, {error}") from None


def _parts(file: _Labels, path: Path, vertex_count: int) -> dict[str, np.ndarray]:
    if file.vertex_count not in (None, vertex_count):
        raise PhosaError(
            f"{path} is for a mesh of {file.vertex_count:,} vertices, and this one has {vertex_count:,}. "
            "Use the OBJ that was exported with it."
        )
    try:
        return {part: np.unique(vertices) for part, vertices in checked_labels(file.labels, vertex_count).items()}
    except ValueError as error:
        raise PhosaError(f"{path} does not suit this mesh: {error}. Correct it, or choose its own mesh.") from error


def _refuse_foreign(obj: Path) -> None:
    """The user named only the JSON file, and an OBJ of its name may be the very one that they imported."""
    with writing(obj):
        if obj.exists():
            with obj.open("rb") as file:
                if file.read(len(_OBJ_HEADER)) != _OBJ_HEADER:
                    raise PhosaError(f"The labels' mesh would replace {obj}. Choose another name for them.")


def _obj(mesh: Mesh) -> bytes:
    """Positions and faces alone: given normals or texture coordinates, some readers renumber the vertices."""
    (text := io.BytesIO()).write(_OBJ_HEADER)
    np.savetxt(text, mesh.vertices_m.astype(np.float32), "v %.9g %.9g %.9g")
    np.savetxt(text, mesh.faces + 1, "f %d %d %d")
    return text.getvalue()

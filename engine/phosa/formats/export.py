"""One file from a project, in the format that its extension names."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Final, NamedTuple

from phosa.formats.atomic import write_atomically
from phosa.formats.gltf import encode_glb
from phosa.formats.meshes import encode_obj, encode_ply
from phosa.formats.project_file import PROJECT_SUFFIX, encode_project
from phosa.formats.scene_json import encode_scene_json
from phosa.model.errors import PhosaError
from phosa.model.project import Project


class Format(NamedTuple):
    label: str
    encode: Callable[[Project], bytes]


FORMATS: Final[Mapping[str, Format]] = {
    ".glb": Format("glTF scene with camera", lambda project: encode_glb(project.scene)),
    ".obj": Format("Wavefront OBJ meshes", lambda project: encode_obj(project.scene)),
    ".ply": Format("PLY mesh", lambda project: encode_ply(project.scene)),
    ".json": Format("Scene description", encode_scene_json),
    PROJECT_SUFFIX: Format("PHOSA project", encode_project),
}
EXPORT_FORMATS: Final[Mapping[str, str]] = {suffix: each.label for suffix, each in FORMATS.items()}


def export_scene(project: Project, path: Path, formats: Mapping[str, Format] = FORMATS) -> None:
    if not (chosen := formats.get(path.suffix.lower())):
        raise PhosaError(f"Cannot tell the format of {path}. End its name with one of {', '.join(formats)}.")
    write_atomically(path, chosen.encode(project))

"""One file from a project, in the format that its extension names. `results.export` adds those that are drawn."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Final

from phosa.formats.project_file import PROJECT_SUFFIX, encode_project
from phosa.formats.writers.blender import blender_files
from phosa.formats.writers.body_parameters import encode_bodies
from phosa.formats.writers.excerpt import Excerpt
from phosa.formats.writers.gltf import encode_glb
from phosa.formats.writers.meshes import encode_obj, encode_ply, obj_materials
from phosa.formats.writers.page import encode_page
from phosa.formats.writers.scene_json import encode_scene_json
from phosa.library.atomic import write_atomically
from phosa.model.errors import PhosaError
from phosa.model.project import Project

ALL_FORMATS: Final[Mapping[str, str]] = {
    ".glb": "glTF scene with camera",
    ".obj": "Wavefront OBJ meshes",
    ".ply": "PLY mesh",
    ".json": "Scene description",
    ".npz": "Body parameters",
    ".png": "Overlay as PNG",
    ".jpg": "Overlay as JPEG",
    ".mp4": "Turntable video",
    ".html": "Web page with the 3D scene",
    PROJECT_SUFFIX: "PHOSA project",
}
_ENCODERS: Final[Mapping[str, Callable[[Excerpt], bytes]]] = {
    ".glb": lambda excerpt: encode_glb(excerpt.drawn),
    ".obj": lambda excerpt: encode_obj(excerpt.drawn),
    ".ply": lambda excerpt: encode_ply(excerpt.drawn),
    ".json": lambda excerpt: encode_scene_json(excerpt.project),
    ".npz": lambda excerpt: encode_bodies(excerpt.drawn),
    ".html": encode_page,
    PROJECT_SUFFIX: lambda excerpt: encode_project(excerpt.project),
}
# Those that need no rasteriser, so that the window can write them itself.
EXPORT_FORMATS: Final[Mapping[str, str]] = {suffix: ALL_FORMATS[suffix] for suffix in _ENCODERS}


def suffix_among(formats: Collection[str], path: Path) -> str:
    if (suffix := path.suffix.lower().replace(".jpeg", ".jpg")) not in formats:
        raise PhosaError(f"Cannot tell the format of {path}. End its name with one of {', '.join(formats)}.")
    return suffix


def export_scene(project: Project, path: Path, only: Collection[str] | None = None) -> None:
    """In one of `EXPORT_FORMATS`. With `only`, just the instances that have those ids."""
    suffix, excerpt = suffix_among(EXPORT_FORMATS, path), Excerpt.of(project, only)
    contents = {**_files_beside(path, suffix, excerpt), path.name: _ENCODERS[suffix](excerpt)}
    for name, content in contents.items():
        write_atomically(path.with_name(name), content)


def _files_beside(path: Path, suffix: str, excerpt: Excerpt) -> Mapping[str, bytes]:
    if suffix == ".glb":
        return blender_files(path.name, excerpt.project.photo)
    return obj_materials(excerpt.drawn) if suffix == ".obj" else {}

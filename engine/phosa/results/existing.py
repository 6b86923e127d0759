"""What a result folder already holds, and what a run may do about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import msgspec

from phosa.formats.project_file import PROJECT_SUFFIX, read_manifest
from phosa.formats.project_schema import Name, Provenance
from phosa.library.atomic import writing
from phosa.model.errors import PhosaError
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.model.settings import Settings
from phosa.results.provenance import differences

SCENE_JSON: Final = "scene.json"
SCENE_GLB: Final = "scene.glb"
OVERLAY: Final = "overlay.png"
VIEWS: Final = "views.png"
MESHES: Final = "meshes"


def photo_stem(photo_name: str) -> str:
    # Windows drops final dots and spaces, and the stem of "...jpg" is the parent folder.
    return Path(photo_name).stem.rstrip(". ") or "photo"


def project_file(photo_name: str) -> str:
    return photo_stem(photo_name) + PROJECT_SUFFIX


def mesh_file(instance_id: str) -> str:
    return f"{MESHES}/{instance_id}.ply"


@dataclass(frozen=True)
class Result:
    provenance: Provenance
    project: str
    files: frozenset[str]  # all that the run wrote, relative to the folder; anything else is the user's


class _Identified(msgspec.Struct):
    id: Name


class _SceneFile(msgspec.Struct):
    provenance: Provenance
    instances: list[_Identified]


def read_result(folder: Path) -> Result | None:
    """The result that `folder` holds, by its `scene.json`. None if it holds none of ours."""
    try:
        scene = msgspec.json.decode((folder / SCENE_JSON).read_bytes(), type=_SceneFile)
    except (OSError, ValueError):
        return None
    project, meshes = project_file(scene.provenance.photo_name), (mesh_file(each.id) for each in scene.instances)
    return Result(scene.provenance, project, frozenset({SCENE_JSON, SCENE_GLB, OVERLAY, VIEWS, project, *meshes}))


def refuse_if_corrected(project: Path) -> None:
    """A project that cannot be read may hold corrections too, so it is refused as well."""
    try:
        corrected = project.exists() and read_manifest(project).provenance.corrected
    except PhosaError as error:
        raise PhosaError(
            f"{project} cannot be opened and may hold corrections, so it is kept. Move it, or use another --out."
        ) from error
    if corrected:
        raise PhosaError(f"{project} has been corrected, so nothing replaces it. Move it, or use another --out.")


def refuse_unless_replaceable(folder: Path) -> None:
    """A run may take a new or empty folder, or an uncorrected result."""
    if result := read_result(folder):
        refuse_if_corrected(folder / result.project)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PhosaError(f"{folder} is in the way, and holds no {SCENE_JSON} of ours. Move it, or use another --out.")


def is_up_to_date(
    folder: Path, photo: Photo, settings: Settings, annotations: Sequence[Annotation] | None, *, force: bool
) -> bool:
    """Whether `folder` holds the whole of what this run would write. If not, raises unless the run may write there."""
    result = read_result(folder)
    changes = differences(result.provenance, photo, settings, annotations) if result else []
    if result and not changes and all((folder / name).is_file() for name in result.files):
        return True
    with writing(folder):
        refuse_unless_replaceable(folder)
    if changes and not force:
        raise PhosaError(
            f"{folder} was made with {'; '.join(changes)}. Add --force to replace it, or use another --out."
        )
    return False

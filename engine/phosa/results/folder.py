"""The files of a result folder, from a project."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Final

from PIL import Image

from phosa.formats import result_folder
from phosa.formats.placing import place
from phosa.formats.png import png_bytes
from phosa.formats.project_file import encode_project
from phosa.formats.writers.blender import blender_files
from phosa.formats.writers.gltf import encode_glb
from phosa.formats.writers.meshes import encode_ply
from phosa.formats.writers.scene_json import encode_scene_json
from phosa.model.errors import PhosaError
from phosa.model.project import Project
from phosa.results.existing import refuse_if_corrected, refuse_unless_replaceable

_THUMBNAIL_PX: Final = 480


def result_files(project: Project, corrects: result_folder.Origin | None = None) -> dict[str, bytes]:
    """Each file's content, by its name in the folder."""
    scene = project.scene
    return {
        result_folder.SCENE_JSON: encode_scene_json(project, corrects),
        result_folder.SCENE_GLB: encode_glb(scene),
        **blender_files(result_folder.SCENE_GLB, project.photo),
        **_pictures(project),
        result_folder.project_file(project.photo.name): encode_project(project),
        **{result_folder.mesh_file(instance.id): encode_ply(scene, instance) for instance in scene.instances},
    }


def _pictures(project: Project) -> dict[str, bytes]:
    from phosa.pictures.overlay import draw_overlay  # loads Numba, which a run that draws nothing does not need
    from phosa.pictures.views import draw_views

    overlay = draw_overlay(project.photo, project.scene)
    full_size = png_bytes(overlay)
    overlay.thumbnail((_THUMBNAIL_PX, _THUMBNAIL_PX), Image.Resampling.BILINEAR)
    overlay.save(small := io.BytesIO(), "JPEG", quality=85)
    return {
        result_folder.OVERLAY: full_size,
        result_folder.THUMBNAIL: small.getvalue(),
        result_folder.VIEWS: png_bytes(draw_views(project.scene)),
    }


def write_result(project: Project, folder: Path) -> None:
    """Replaces an earlier result, but never a corrected or accepted one, a user's own files or some other folder."""
    place(result_files(project), folder, refuse_unless_replaceable)


def rewrite_result(project: Project, folder: Path) -> None:
    """Replaces all of a result's files with those of a user's correction. Its verdict and the user's files stay."""

    def of_this_photo(folder: Path) -> result_folder.Result:
        result = result_folder.read_result(folder)
        if not result or result.provenance.photo_sha256 != project.photo.sha256:
            raise PhosaError(f"{folder} holds no result for {project.photo.name}. Save the project somewhere else.")
        if project.handwork is not None:
            refuse_if_corrected(result.project, project)
        return result

    place(result_files(replace(project, corrected=True), of_this_photo(folder).origin), folder, of_this_photo)

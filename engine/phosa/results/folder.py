"""Writing a result folder whole or not at all.

The files are written beside the folder and moved into place by one rename. An earlier result first steps aside into
`_SET_ASIDE`, where it stays until the user's own files have left it. Wherever a run is killed, the next carries on.
"""

import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

from phosa.formats import result_folder
from phosa.formats.gltf import encode_glb
from phosa.formats.meshes import encode_ply
from phosa.formats.project_file import encode_project
from phosa.formats.project_packing import png_bytes
from phosa.formats.scene_json import encode_scene_json
from phosa.library.atomic import write_durably, writing
from phosa.model.errors import PhosaError
from phosa.model.project import Project
from phosa.results import existing

_SET_ASIDE: Final = ".phosa-replaced"


def encode_overlay(project: Project) -> bytes:
    from phosa.pictures.overlay import draw_overlay  # loads Numba, which a run that draws nothing does not need

    return png_bytes(draw_overlay(project.photo, project.scene))


def _encode_views(project: Project) -> bytes:
    from phosa.pictures.views import draw_views

    return png_bytes(draw_views(project.scene))


def _contents(project: Project, corrects: str | None = None) -> dict[str, bytes]:
    scene = project.scene
    return {
        result_folder.SCENE_JSON: encode_scene_json(project, corrects),
        result_folder.SCENE_GLB: encode_glb(scene),
        result_folder.OVERLAY: encode_overlay(project),
        result_folder.VIEWS: _encode_views(project),
        result_folder.project_file(project.photo.name): encode_project(project),
        **{result_folder.mesh_file(instance.id): encode_ply(scene, instance) for instance in scene.instances},
    }


def prepare_out(out: Path) -> None:
    """Readies the folder of results for a run, before any time is spent on a fit."""
    if out.exists() and not out.is_dir():
        raise PhosaError(f"{out} is a file. Give --out a folder.")
    out.mkdir(parents=True, exist_ok=True)
    _recover(out)


def write_result(project: Project, folder: Path) -> None:
    """Replaces an earlier result, but never a corrected project, a user's own files or some other folder."""
    _put(_contents(project), folder, existing.refuse_unless_replaceable)


def rewrite_result(project: Project, folder: Path) -> None:
    """Replaces all of a result's files with those of a user's correction. Its verdict and the user's files stay."""

    def of_this_photo(folder: Path) -> result_folder.Result:
        result = result_folder.read_result(folder)
        if not result or result.provenance.photo_sha256 != project.photo.sha256:
            raise PhosaError(f"{folder} holds no result for {project.photo.name}. Save the project somewhere else.")
        return result

    _put(_contents(replace(project, corrected=True), of_this_photo(folder).identity), folder, of_this_photo)


def _put(contents: dict[str, bytes], folder: Path, check: Callable[[Path], object]) -> None:
    with writing(folder):
        folder = folder.resolve()
        with _recovered(folder.parent), _workspace(folder) as workspace:
            staged = Path(workspace) / "result"
            (staged / result_folder.MESHES).mkdir(parents=True)
            for name, content in contents.items():
                write_durably(staged / name, content)
            # Checked last, since a user may have corrected the project while the fit ran.
            check(folder)
            if taken := sorted(contents.keys() & set(_users_files(folder))):
                raise PhosaError(f"{folder / taken[0]} is not ours to replace. Rename it, or use another --out.")
            if folder.exists():
                (folder.parent / _SET_ASIDE).mkdir(exist_ok=True)
                folder.rename(folder.parent / _SET_ASIDE / folder.name)
            staged.rename(folder)


@contextmanager
def _recovered(out: Path) -> Iterator[None]:
    _recover(out)
    try:
        yield
    finally:
        _recover(out)


def _recover(out: Path) -> None:
    """Finishes each replacement in `out` whose new result is in place, and undoes the others."""
    for earlier in list((out / _SET_ASIDE).glob("*/")):
        folder = out / earlier.name
        if not folder.exists():
            earlier.rename(folder)
            continue
        for name in list(_users_files(earlier)):
            if (folder / name).exists():
                raise PhosaError(f"A stopped run left your file in {earlier / name}. Move it somewhere safe.")
            (earlier / name).rename(folder / name)
        with _workspace(folder) as workspace:
            earlier.rename(Path(workspace) / "replaced")
    with suppress(OSError):
        (out / _SET_ASIDE).rmdir()


def _users_files(folder: Path) -> Iterator[str]:
    """The files and whole folders in a result that the run did not write."""
    ours = result.files if (result := result_folder.read_result(folder)) else frozenset()
    for entry in folder.glob("*"):
        holds_meshes = entry.name == result_folder.MESHES and entry.is_dir() and not entry.is_symlink()
        names = [f"{entry.name}/{mesh.name}" for mesh in entry.iterdir()] if holds_meshes else [entry.name]
        yield from (name for name in names if name not in ours)


def _workspace(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """On the same disk as `folder`, so that renames are atomic."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".phosa-partial-{zlib.crc32(ascii(folder.name).encode()):08x}-"
    leftovers = list(folder.parent.glob(f"{prefix}*"))
    workspace = tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent)
    for leftover in leftovers:  # of a killed run; they go when this one does
        leftover.rename(Path(workspace.name) / leftover.name)
    return workspace

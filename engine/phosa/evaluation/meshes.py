"""Results against a data set's own 3D truth: a folder for each photo, holding a person's mesh and an object's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import msgspec
import numpy as np

from phosa.evaluation.chamfer import MISSING, Errors, Summary, Triangles, aligned_errors, by_group
from phosa.evaluation.exported import Exported
from phosa.formats.json_text import indented
from phosa.formats.mesh_file import MESH_SUFFIXES, read_mesh
from phosa.library.names import folded
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON

_BODY_SPAN_M: Final = (0.4, 3.0)
_LAYOUT: Final = "one folder for each photo, named as its result is, with person.ply and a mesh such as chair.ply"


@dataclass(frozen=True)
class TrueFiles:
    name: str
    category: str
    person: Path
    thing: Path


@dataclass(frozen=True)
class ScoredMeshes:
    name: str
    category: str
    errors: Errors
    problem: str | None = None  # why it counts as missing


def list_truth(folder: Path) -> list[TrueFiles]:
    try:
        photos = sorted(each for each in folder.iterdir() if each.is_dir() and not each.name.startswith("."))
        listed = [_true_files(each) for each in photos]
    except OSError as error:
        raise PhosaError(f"Cannot read {error.filename}: {error.strerror}. The truth is {_LAYOUT}.") from None
    if not listed:
        raise PhosaError(f"{folder} holds no folders. Give it {_LAYOUT}.")
    return listed


def _true_files(folder: Path) -> TrueFiles:
    meshes = [each for each in folder.iterdir() if each.suffix.lower() in MESH_SUFFIXES and each.name[0] != "."]
    things = [each for each in meshes if folded(each.stem) != PERSON]
    if (len(meshes), len(things)) != (2, 1):
        raise PhosaError(f"{folder} must hold two meshes: person.ply, and one named for its category, as chair.ply is.")
    meshes.remove(things[0])
    return TrueFiles(folder.name, folded(things[0].stem), meshes[0], things[0])


def score_meshes(files: TrueFiles, results: Path) -> ScoredMeshes:
    """A result that is missing or damaged counts as a failure. Truth that is unusable raises."""
    truth = _read_truth(files.person), _read_truth(files.thing)
    span_m = np.ptp(truth[0][0], axis=0).max()
    if not _BODY_SPAN_M[0] < span_m < _BODY_SPAN_M[1]:
        raise PhosaError(f"The body in {files.person} is {span_m:.3g} units long. Write the truth in metres.")
    if truth[0][0][:, 2].min() <= 0:
        raise PhosaError(f"{files.person} reaches behind the camera. Write the truth with x right, y down, z forward.")
    try:
        result = Exported.read(results / files.name)
        fitted = _counterpart(result, PERSON, truth[0]), _counterpart(result, files.category, truth[1])
    except PhosaError as error:
        return ScoredMeshes(files.name, files.category, MISSING, str(error))
    return ScoredMeshes(files.name, files.category, aligned_errors(fitted, truth)[0])


def summaries(scored: Sequence[ScoredMeshes]) -> dict[str, Summary]:
    return by_group((each.category, each.errors) for each in scored)


def encode_figures(scored: Sequence[ScoredMeshes]) -> bytes:
    photos = {each.name: {"category": each.category, **each.errors._asdict()} for each in scored}
    return indented(msgspec.json.encode({"figures": summaries(scored), "photos": photos}))


def _read_truth(path: Path) -> Triangles:
    try:
        mesh = read_mesh(path)
    except PhosaError as error:
        raise PhosaError(f"In {path.parent}: {error}") from None
    return mesh.vertices, mesh.faces


def _counterpart(result: Exported, category: str, truth: Triangles) -> Triangles:
    """The instance that lies nearest to it in the photo: not the one that would score best."""

    def corners_px(vertices_m: np.ndarray) -> np.ndarray:
        return np.percentile(result.camera.project(vertices_m), (0, 100), axis=0)

    if not (candidates := [each for each in result.instances if folded(each.category) == category]):
        raise PhosaError(f"The result has no {category}.")
    wanted_px = corners_px(truth[0])
    nearest = min(candidates, key=lambda each: abs(corners_px(each.vertices_m) - wanted_px).sum())
    return nearest.vertices_m, nearest.faces

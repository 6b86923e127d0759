"""Runs the engine for the Python interface. The one engine lives as long as the process, so models load once."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from phosa.api.arrays import as_array
from phosa.api.options import Options, TermFunction, weighted_terms
from phosa.library.resources import home_folder
from phosa.model.errors import PhosaError
from phosa.model.observation import Annotation
from phosa.model.paths import optional_path
from phosa.model.project import Project
from phosa.model.recipe import RECIPES
from phosa.model.scene import Scene
from phosa.model.settings import DeviceName
from phosa.model.snapshot import Download, Notice, Snapshot
from phosa.model.terms import OwnTerm
from phosa.results.provenance import OWN_TERMS, finished_project

if TYPE_CHECKING:
    from phosa.fitting.pipeline import Engine

_LOG: Final = logging.getLogger("phosa")


@lru_cache
def _announce_download(name: str, total_bytes: int) -> None:
    _LOG.warning("Downloading %s (%d MB). It is kept for next time.", name, total_bytes / 1e6)


def _report(event: Download | Notice) -> None:
    if isinstance(event, Notice):
        _LOG.warning("%s", event.text)
    else:
        _announce_download(event.name, event.total_bytes)


@lru_cache(maxsize=1)
def _engine(device: DeviceName, models_folder: Path | None, _home: Path) -> "Engine":
    from phosa.fitting.pipeline import Engine  # loads Numba, which opening and exporting a project do not need

    if models_folder and not models_folder.is_dir():
        raise PhosaError(f"There is no folder {models_folder}. Give models_folder the folder that holds the weights.")
    engine = Engine(_report, device, models_folder)
    for problem in engine.library.problems():
        _report(Notice(problem))
    return engine


def _residuals(name: str, function: TermFunction, shown: Callable[[Scene], Any], scene: Scene) -> np.ndarray:
    given = function(shown(scene))
    pieces = given if isinstance(given, Iterable) and not hasattr(given, "shape") else [given]
    values = np.concatenate([[], *(as_array(f"What the term {name} gives", each).ravel() for each in pieces)])
    if not np.isfinite(values).all():
        raise PhosaError(f"The term {name} gave NaN or infinity. It must be finite for any pose.")
    return values


class Run:
    """One fit of a project. `shown` makes what a user's term is given."""

    def __init__(self, project: Project, options: Options, shown: Callable[[Project], Any]) -> None:
        self._project = project
        self._terms = [
            OwnTerm(name, partial(_residuals, name, term, lambda scene: shown(replace(project, scene=scene))), weight)
            for name, (term, weight) in weighted_terms(options).items()
        ]
        if self._terms and not RECIPES[project.settings.recipe].arranges:
            raise PhosaError("Terms are part of the arrangement, which that recipe leaves out. Choose another recipe.")
        self._engine = _engine(project.settings.device, optional_path(options.get("models_folder")), home_folder())

    def from_photo(self, annotations: Sequence[Annotation] | None) -> Iterator[tuple[Snapshot, Project]]:
        project, engine = self._project, self._engine
        if doubt := project.photo.doubt_about(project.settings.focal_px):
            _report(Notice(doubt))
        fingerprint, stage = engine.library.fingerprint(), None
        for snapshot in engine.reconstruct(project.photo, project.settings, annotations, self._terms):
            if snapshot.stage is not stage:  # another network may have run
                stage, used = snapshot.stage, engine.perceiver.models_used
                project = finished_project(project.photo, snapshot, project.settings, annotations, used, fingerprint)
            yield snapshot, self._at(project, snapshot)

    def onwards(self) -> Iterator[tuple[Snapshot, Project]]:
        project = self._project
        for snapshot in self._engine.resume(project.photo, project.scene, project.settings, self._terms):
            yield snapshot, self._at(project, snapshot)

    def _at(self, project: Project, snapshot: Snapshot) -> Project:
        versions: Mapping[str, str] = {name: each for name, each in project.versions.items() if name != OWN_TERMS}
        if self._terms:
            versions = {**versions, OWN_TERMS: " ".join(f"{term.name}={term.weight:g}" for term in self._terms)}
        return replace(
            project, scene=snapshot.scene, losses=snapshot.losses, seconds=snapshot.seconds, versions=versions
        )

"""Runs photos into result folders, with progress. One photo's failure does not stop the others."""

import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from phosa.cli import summary
from phosa.cli.console import complain, note, say, stderr
from phosa.cli.progress import Bars
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.atomic import writing
from phosa.library.library import Library
from phosa.model.errors import PhosaError
from phosa.model.scene import Scene
from phosa.model.settings import Settings
from phosa.results.existing import is_up_to_date
from phosa.results.folder import prepare_out, write_result
from phosa.results.naming import assign_folders
from phosa.results.provenance import finished_project

if TYPE_CHECKING:
    from phosa.fitting.pipeline import Engine


class Status(StrEnum):
    RECONSTRUCTED = "reconstructed"
    SKIPPED = "already done"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    photo: Path
    folder: Path
    status: Status


def reconstruct_photos(
    photos: Sequence[Path],
    out: Path,
    settings: Settings,
    *,
    annotations_file: Path | None = None,
    models_folder: Path | None = None,
    force: bool = False,
) -> list[Outcome]:
    """Prints a summary or an error for each photo. Raises only for what would fail them all."""
    coco = CocoFile.read(annotations_file) if annotations_file else None
    if models_folder and not models_folder.is_dir():
        raise PhosaError(f"There is no folder {models_folder}. Give --models the folder that holds the weights.")
    with writing(out):
        prepare_out(out)
        folders = assign_folders(photos, out)
    for problem in Library().problems():
        note(problem)
    batch = _Batch(len(folders), settings, coco, models_folder, force)
    try:
        return [
            Outcome(path, folder, batch.run(index, path, folder))
            for index, (path, folder) in enumerate(folders.items())
        ]
    except KeyboardInterrupt:
        note("Stopped. Finished results are kept, and the same command carries on from here.")
        raise


class _CannotStartError(PhosaError):
    """The engine failed before it saw a photo, so it would fail for each."""


class _Batch:
    def __init__(
        self, photo_count: int, settings: Settings, coco: CocoFile | None, models_folder: Path | None, force: bool
    ) -> None:
        self._photo_count, self._settings, self._coco = photo_count, settings, coco
        self._models_folder, self._force = models_folder, force
        self._bars = Bars(photo_count)
        self._engine: Engine | None = None

    def run(self, index: int, path: Path, folder: Path) -> Status:
        try:
            with self._bars.photo(index, path.name):
                fitted = self._reconstruct(path, folder)
        except _CannotStartError:
            raise
        except PhosaError as error:
            complain(str(error) if str(path) in str(error) else f"{path}: {error}")
            return Status.FAILED
        except Exception:
            stderr.print(traceback.format_exc(), end="")
            complain(f"{path} ran into a bug of ours. Please report it, with the lines above.")
            return Status.FAILED
        title = f"[{index + 1}/{self._photo_count}] {path}" if self._photo_count > 1 else str(path)
        if not fitted:
            say(f"{title}: skipped, already done in {folder}", style="dim")
            return Status.SKIPPED
        scene, seconds = fitted
        say(f"{title}: {summary.headline(scene)}", style="bold")
        for line in (*summary.omissions(scene), f"Wrote {folder} in {seconds:.1f} s."):
            say(f"  {line}")
        return Status.RECONSTRUCTED

    def _reconstruct(self, path: Path, folder: Path) -> tuple[Scene, float] | None:
        """The scene and the seconds that it took, or None if `folder` has it already."""
        photo = read_photo(path)
        annotations = self._coco.annotations_for(path, photo) if self._coco else None
        if is_up_to_date(folder, photo, self._settings, annotations, force=self._force):
            return None
        engine = self._started_engine()
        start, fingerprint = time.perf_counter(), Library().fingerprint()
        for snapshot in engine.reconstruct(photo, self._settings, annotations):
            self._bars.show(snapshot)
        project = finished_project(
            photo, snapshot, self._settings, annotations, engine.perceiver.models_used, fingerprint
        )
        write_result(project, folder)
        return snapshot.scene, time.perf_counter() - start

    def _started_engine(self) -> "Engine":
        """Started for the first photo that needs it, so a run with nothing to do loads no torch."""
        if self._engine is None:
            with self._bars.waiting("Starting the engine"):
                from phosa.fitting.pipeline import Engine

                try:
                    engine = Engine(self._bars.report, self._settings.device, self._models_folder)
                    # With annotations, each network loads only if a photo turns out to need it.
                    engine.warm_up(networks=self._coco is None)
                except PhosaError as error:
                    raise _CannotStartError(str(error)) from error
            self._engine = engine
        return self._engine

"""Runs photos into result folders. One photo's failure does not stop the others, and only this module writes."""

import hashlib
import os
import time
import traceback
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import Final

from phosa.batches import TIME_LIMIT_S
from phosa.batches.inputs import find_inputs
from phosa.batches.making import Made, Workers, this_machine
from phosa.batches.messages import BugError, CannotStartError, Job, Listener, PassedOver
from phosa.batches.outcomes import Outcome, Status
from phosa.batches.passed_over import PassedOverLog
from phosa.batches.report import write_report
from phosa.formats.photo import read_photo_file, upright_size
from phosa.formats.placing import place, prepare_out, tidy, workspace
from phosa.formats.result_folder import read_result
from phosa.library.atomic import DiskFullError, explained, writing
from phosa.library.library import Library
from phosa.library.names import folded
from phosa.model.errors import PhosaError, shown
from phosa.model.paths import AnyPath, as_path, optional_path
from phosa.model.settings import Settings
from phosa.model.snapshot import Notice
from phosa.results.existing import earlier_observations, is_up_to_date, refuse_unless_replaceable
from phosa.results.naming import assign_folders

_RECOUNT_S: Final = 1.0  # workers may join a cluster at any time


class Batch:
    """Making one finds the photos, and raises for whatever would fail them all. The options are the command's."""

    def __init__(
        self,
        paths: AnyPath | Sequence[AnyPath],
        out: AnyPath,
        settings: Settings | None = None,
        *,
        annotations: AnyPath | None = None,
        images: AnyPath | None = None,
        categories: str | Collection[str] = (),
        time_limit_s: float = TIME_LIMIT_S,
        scheduler: str | None = None,
        models_folder: AnyPath | None = None,
        force: bool = False,
        observed_in: AnyPath | None = None,
    ) -> None:
        """`observed_in` is another batch's `out`. Its masks and landmarks are used where they are of the same input."""
        if not isinstance(settings, Settings | None):
            raise PhosaError(f"The settings must be a phosa.Settings, not {shown(settings)}.")
        self.out, self._settings = as_path(out), settings or Settings()
        self._time_limit_s, self._scheduler, self._force = time_limit_s, scheduler, force
        self._models_folder, self._observed_in = optional_path(models_folder), optional_path(observed_in)
        self._categories = frozenset(map(folded, [categories] if isinstance(categories, str) else categories))
        if not (isinstance(time_limit_s, int | float) and time_limit_s > 0):
            raise PhosaError(f"The time limit must be a positive number of seconds, or inf, not {shown(time_limit_s)}.")
        if self._models_folder and not scheduler and not self._models_folder.is_dir():
            raise PhosaError(f"There is no folder {models_folder}. Give --models the folder that holds the weights.")
        given = [as_path(each) for each in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        self._inputs = find_inputs(given, self.out, optional_path(annotations), optional_path(images), self._categories)
        self._library = Library()

    def __len__(self) -> int:
        """How many outcomes a run has."""
        return len(self._inputs.photos) + len(self._inputs.problems)

    def run(self, listen: Listener = lambda _: None) -> list[Outcome]:
        return list(self.outcomes(listen))

    def outcomes(self, listen: Listener = lambda _: None) -> Generator[Outcome, None, None]:
        """Each as it comes. Closing the iterator stops the batch. `listen` hears of progress, from any thread."""
        prepare_out(self.out)
        with writing(self.out):
            folders = assign_folders(list(self._inputs.photos), self.out)
            self._passed_over = PassedOverLog(self.out, self._settings, self._observed_in)
            self._observed = assign_folders(list(folders), self._observed_in) if self._observed_in else {}
        for problem in self._library.problems():
            listen(Notice(problem))
        if unknown := [each.category for each in self._settings.sizes if each.category not in self._library.categories]:
            listen(Notice(f"The library has no {' or '.join(unknown)}, so those sizes are not used."))
        told = [Outcome(path, self.out, Status.FAILED, problem=text) for path, text in self._inputs.problems.items()]
        yield from told
        with closing(self._worked_through(folders, listen)) as coming:
            for outcome in coming:
                told.append(outcome)
                yield outcome
        for problem in write_report(self.out, told, self._inputs):
            listen(Notice(problem))

    def _workers(self, listen: Listener) -> AbstractContextManager[Workers]:
        if not self._scheduler:
            return this_machine(listen)
        from phosa.batches.cluster import cluster

        return cluster(self._scheduler, listen)

    def _worked_through(self, folders: dict[Path, Path], listen: Listener) -> Generator[Outcome, None, None]:
        under_way: dict[Future[Made | PassedOver], tuple[Path, str]] = {}

        def finished() -> Iterator[Outcome]:
            done, _ = wait(under_way, _RECOUNT_S, FIRST_COMPLETED)
            for future in [each for each in under_way if each in done]:
                path, sha256 = under_way.pop(future)
                try:
                    yield self._finish(path, folders[path], sha256, future.result())
                except Exception as error:
                    yield _failure(path, folders[path], error)

        with ExitStack() as stack:
            workers = None  # a run with nothing to do needs none
            for path, folder in folders.items():
                try:
                    sha256, job = self._plan(path, folder)
                except Exception as error:
                    yield _failure(path, folder, error)
                    continue
                if isinstance(job, Outcome):
                    yield job
                    continue
                if not workers:
                    with writing(self.out), workspace(folder):  # or every photo would be fitted in vain
                        pass
                    workers = stack.enter_context(self._workers(listen))
                under_way[workers.submit(job)] = path, sha256
                while len(under_way) >= workers.capacity():
                    yield from finished()
            while workers and under_way and workers.capacity():
                yield from finished()

    def _plan(self, path: Path, folder: Path) -> tuple[str, Job | Outcome]:
        """The photo's hash, and its job if it needs one."""
        content, coco = read_photo_file(path), self._inputs.coco
        sha256, settings, annotations = hashlib.sha256(content).hexdigest(), self._settings, None
        if coco:
            annotations = coco.annotations_at(path, upright_size(content, path), sha256)
            settings = coco.settings_for(path, settings, sha256)
        tidy(folder.resolve())
        fingerprint, looked_for = self._library.fingerprint(), frozenset() if coco else self._categories
        if looked_for and self._passed_over.lacks(sha256, looked_for):
            return sha256, Outcome(path, folder, Status.PASSED_OVER)
        if is_up_to_date(folder, sha256, settings, annotations, fingerprint, force=self._force):
            return sha256, Outcome(path, folder, Status.SKIPPED, read_result(folder))
        earlier = self._observed.get(path)
        seen = earlier_observations(earlier, sha256, settings, annotations) if earlier else None
        return sha256, Job(
            path, content, settings, annotations, seen, looked_for, fingerprint, self._models_folder, self._time_limit_s
        )

    def _finish(self, path: Path, folder: Path, sha256: str, made: Made | PassedOver) -> Outcome:
        if isinstance(made, PassedOver):
            self._passed_over.add(sha256, made.categories)
            return Outcome(path, folder, Status.PASSED_OVER)
        started = time.perf_counter()
        place(made.files, folder, refuse_unless_replaceable)
        seconds = made.seconds | {"files": made.seconds["files"] + time.perf_counter() - started}
        return Outcome(path, folder, Status.RECONSTRUCTED, read_result(folder), seconds)


def _failure(path: Path, folder: Path, error: Exception) -> Outcome:
    if isinstance(error, OSError):
        error = explained(error)
    if isinstance(error, CannotStartError | DiskFullError):
        raise error
    if isinstance(error, PhosaError):
        problem = str(error) if str(path) in str(error) else f"{path}: {error}"
        return Outcome(path, folder, Status.FAILED, problem=problem)
    lines = str(error) if isinstance(error, BugError) else "".join(traceback.format_exception(error))
    problem = f"{path} ran into a bug of ours. Please report it, with its traceback."
    return Outcome(path, folder, Status.FAILED, problem=problem, traceback=lines)

"""Progress bars for the photos, the stages of one fit, downloads and exports. They show only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final

from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from phosa.cli.console import note, one_line, stderr
from phosa.model.snapshot import Download, Notice, Snapshot, Stage

_STAGE_LABELS: Final = {
    Stage.DETECT: "Finding people and objects",
    Stage.SEGMENT: "Outlining them",
    Stage.LANDMARKS: "Finding body landmarks",
    Stage.PEOPLE: "Fitting bodies",
    Stage.OBJECTS: "Searching for object poses",
    Stage.ARRANGE: "Arranging the scene",
    Stage.DONE: "Writing the result",
}


def _progress() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=44)),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        disable=not stderr.is_interactive,
    )


@contextmanager
def fraction_bar(label: str) -> Iterator[Callable[[float], None]]:
    """One bar, which pulses until it is told what share is done."""
    with _progress() as progress:
        task = progress.add_task(one_line(label), total=None)
        yield lambda share: progress.update(task, total=1, completed=share)


class Bars:
    def __init__(self, photo_count: int) -> None:
        self._progress = _progress()
        self._photo_count = photo_count
        self._photos = self._progress.add_task("", total=photo_count)
        self._steps: dict[str, TaskID] = {}
        self._downloads: set[str] = set()

    @contextmanager
    def photo(self, index: int, name: str) -> Iterator[None]:
        """Shows the bars for as long as one photo takes, and clears them so that its summary can be printed."""
        description = f"Photo {index + 1} of {self._photo_count}: {one_line(name)}"
        self._progress.update(self._photos, completed=index, description=description)
        with self._progress:
            try:
                yield
            finally:
                # When the bars start again, they erase as many lines as they last had.
                while self._steps:
                    self._progress.remove_task(self._steps.popitem()[1])

    @contextmanager
    def waiting(self, label: str) -> Iterator[None]:
        task = self._progress.add_task(label, total=None)
        try:
            yield
        finally:
            self._progress.remove_task(task)

    def show(self, snapshot: Snapshot) -> None:
        label = _STAGE_LABELS[snapshot.stage]
        if label not in self._steps:
            for earlier in self._steps.values():
                self._progress.update(earlier, completed=1)
        self._advance(label, 0.0 if snapshot.stage is Stage.DONE else snapshot.progress)

    def report(self, event: Download | Notice) -> None:
        if isinstance(event, Notice):
            note(event.text)
            return
        if event.name not in self._downloads:
            self._downloads.add(event.name)
            size = f" ({event.total_bytes / 1e6:.0f} MB)" if event.total_bytes >= 1e6 else ""
            note(f"Downloading {event.name}{size}, this once.")
        self._advance(f"Downloading {event.name}", event.done_bytes / event.total_bytes if event.total_bytes else 0.0)

    def _advance(self, label: str, share: float) -> None:
        if label not in self._steps:
            self._steps[label] = self._progress.add_task(label, total=1)
        self._progress.update(self._steps[label], completed=share)

"""A batch's progress bar, which shows only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, Self

from phosa.batches.messages import Event
from phosa.cli.console import one_line
from phosa.cli.news import new_report
from phosa.cli.progress import new_progress
from phosa.model.snapshot import Download, Notice, Stage

_STAGE_LABELS: Final = {
    Stage.DETECT: "Finding people and objects",
    Stage.SEGMENT: "Outlining them",
    Stage.LANDMARKS: "Finding body landmarks",
    Stage.PEOPLE: "Fitting bodies",
    Stage.OBJECTS: "Searching for object poses",
    Stage.ARRANGE: "Arranging the scene",
    Stage.DONE: "Writing the result",
}


class BatchBar:
    """One line: how many photos are done, and what is happening to the next."""

    def __init__(self, photo_count: int) -> None:
        self._progress, self._done = new_progress(), 0
        self._task = self._progress.add_task("", total=photo_count)
        self._tell = new_report()

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    @contextmanager
    def one_more(self) -> Iterator[None]:
        """Counts a photo, and clears the line while its summary is printed."""
        self._done += 1
        self._progress.update(self._task, completed=self._done)
        self._progress.stop()
        yield
        self._progress.start()

    def listen(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._tell(event)
        elif isinstance(event, Download):
            self._tell(event)
            share = f"{event.done_bytes / event.total_bytes:.0%} of " if event.total_bytes else ""
            self._progress.update(self._task, description=one_line(f"Downloading {share}{event.name}"))
        elif event.stage:
            share_done = min((list(Stage).index(event.stage) + event.progress) / (len(Stage) - 1), 0.99)
            label = one_line(f"{_STAGE_LABELS[event.stage]}: {event.photo_name}")
            self._progress.update(self._task, description=label, completed=self._done + share_done)
        else:
            self._progress.update(self._task, description="Starting the engine")

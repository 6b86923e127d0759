"""Progress bars. They show only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from phosa.cli.console import one_line, stderr


def new_progress() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, width=44)),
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
    with new_progress() as progress:
        task = progress.add_task(one_line(label), total=None)
        yield lambda share: progress.update(task, total=1, completed=share)

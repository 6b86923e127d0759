"""`phosa learn-sizes`: each category's size, from the people who use it."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.text import Text
from typer import Argument, Option

from phosa.cli.console import counted, note, one_line, plain_table, say, stdout
from phosa.cli.progress import fraction_bar
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings

if TYPE_CHECKING:
    from phosa.evaluation.sizes import Estimate
    from phosa.model.scene import Scene


def learn_sizes(
    results: Annotated[Path, Argument(metavar="DIR", readable=False, help="The --out of phosa reconstruct.")],
    out: Annotated[Path, Option("--out", metavar="SIZES.json", help="The plot goes beside it, as SIZES.png.")],
    sizes: Annotated[
        Path | None, Option(metavar="SIZES.json", readable=False, help="Start from these, not from the library's.")
    ] = None,
    rounds: Annotated[
        int, Option(metavar="N", min=0, help="Fit again at most this often. With 0, take the results as they stand.")
    ] = 6,
    force: Annotated[bool, Option("--force", help="Replace the two files if they exist.")] = False,
) -> None:
    """Learn each category's size from the people who use it, until the means settle. DIR is left as it is."""
    from phosa.formats.sizes_file import read_sizes

    plot = out.with_suffix(".png") if out.suffix.lower() == ".json" else None
    if not plot:
        raise PhosaError(f"{out} does not end in .json. Give --out a name such as sizes.json.")
    for path in (out, plot):
        if path.exists() and not force:
            raise PhosaError(f"{path} exists already. Choose another --out, or replace it with --force.")
    settings, projects, numbers = Settings(sizes=read_sizes(sizes) if sizes else ()), _projects(results), count(1)

    from phosa.evaluation import sizes as learning
    from phosa.library.atomic import writing
    from phosa.library.library import Library

    with writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
    estimates: Mapping[str, Estimate] = {}
    for estimates in learning.learn_sizes(lambda: _scenes(projects, next(numbers)), Library(), settings, rounds):
        if not estimates:
            raise PhosaError(
                f"No category in {results} has {learning.FEWEST_INSTANCES} instances that someone touches. "
                "Reconstruct more photos of people using things."
            )
        _write(settings, estimates, out, plot)  # each round, so that a long run can be stopped
    _print(estimates)
    if rounds and (moving := [name for name, each in estimates.items() if not each.settled]):
        note(f"Still moving after {counted(rounds, 'round')}: {', '.join(moving)}. To go on, give {out} to --sizes.")
    say(f"Wrote {out} and {plot}. A category needs {learning.FEWEST_INSTANCES} instances in use to be learned.")


def _projects(results: Path) -> list[Path]:
    from phosa.formats.result_folder import list_results
    from phosa.formats.verdicts import Verdict, read_review

    projects = sorted(each.project for each in list_results(results) if read_review(each).verdict != Verdict.REJECTED)
    if not projects:
        raise PhosaError(f"{results} holds no results, or only rejected ones. Give the --out of phosa reconstruct.")
    return projects


def _scenes(projects: list[Path], round_number: int) -> Iterator["Scene"]:
    """One that cannot be read is reported, and taken off the list."""
    from phosa.formats.project_file import load_project

    with fraction_bar(f"Round {round_number}: {counted(len(projects), 'photo')}") as progress:
        for done, path in enumerate(waiting := tuple(projects), start=1):
            try:
                yield load_project(path).scene
            except PhosaError as error:
                note(f"Leaving out one photo. {error}")
                projects.remove(path)
            progress(done / len(waiting))


def _write(start: Settings, estimates: Mapping[str, "Estimate"], out: Path, plot: Path) -> None:
    from phosa.evaluation.size_plot import plot_sizes
    from phosa.formats.sizes_file import SizeRecord, write_sizes
    from phosa.library.atomic import write_atomically

    # The learned sizes hold only together with the rest of their start, such as the people's stature.
    kept = {each.category: SizeRecord(each.length_m, each.spread) for each in start.sizes}
    write_sizes(kept | {name: each.record for name, each in estimates.items()}, out)
    write_atomically(plot, plot_sizes(estimates))


def _print(estimates: Mapping[str, "Estimate"]) -> None:
    table = plain_table("instances", "start (m)", "learned (m)", "change", "spread")
    for name, each in estimates.items():
        lengths_m = f"{each.start.length_m:.2f}", f"{each.size.length_m:.2f}"
        change = f"{each.factor - 1:+.0%} ± {each.standard_error:.0%}"
        table.add_row(Text(one_line(name)), str(len(each.measures)), *lengths_m, change, f"{each.size.spread:.2f}")
    stdout.print(table, soft_wrap=False)

"""`phosa compare`: the paper's forced choice."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

from typer import Argument, Exit, Option

from phosa.cli.console import counted, one_line, say, stdout
from phosa.model.errors import PhosaError

if TYPE_CHECKING:
    from phosa.evaluation.preference import Preference, Row
    from phosa.formats.choices import Study

_COLUMNS: Final = 10  # to a block of the table: the paper's eight categories and both means


def compare(
    first: Annotated[Path, Argument(metavar="A", readable=False, help="A run's --out folder.")],
    others: Annotated[list[Path], Argument(metavar="B", readable=False, help="One or more runs to set against it.")],
    category: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only photos with a person beside this; repeat for more.")
    ] = None,
    choices: Annotated[
        Path | None, Option(metavar="FILE", help="Where one judge's choices are kept. Otherwise A/choices.jsonl.")
    ] = None,
    table: Annotated[bool, Option("--table", help="Only print the table. It needs no display.")] = False,
) -> None:
    """Judge two runs' results blind, photo by photo, and print how often A's were preferred.

    Close the window at any time: the same command carries on.
    """
    from phosa.evaluation.preference import preferences
    from phosa.formats.choices import CHOICES_FILE, Study, read_choices, trials_of
    from phosa.library.names import folded

    # `phosa compare DIR/full DIR/*` names A twice.
    distinct = {each.resolve(): each for each in others if each.resolve() != first.resolve()}
    if not (runs := list(distinct.values())):
        raise PhosaError(f"{first} cannot be compared with itself. Give another run's --out folder as B.")
    study = Study(trials_of(first, runs, [folded(each) for each in category or ()]), choices or first / CHOICES_FILE)
    read_choices(study.file)  # so that a damaged file is reported here, and not by the window
    window_failed = not table and not _judge(study)
    made = read_choices(study.file)
    judged = sum(each.key in made for each in study.trials)
    if judged:
        names = [each.name for each in distinct]
        titles = names if len(set(names)) == len(names) else map(str, runs)
        rows = (preferences([each for each in study.trials if each.against == run], made) for run in runs)
        _print_table(first.resolve().name, dict(zip(titles, rows, strict=True)))
    say(f"{judged} of {counted(len(study.trials), 'pair')} judged, in {study.file}.")
    if window_failed:
        raise Exit(1)


def _judge(study: "Study") -> bool:
    """False if the window failed, in which case it has said why."""
    import pickle
    import subprocess
    import sys

    # -P keeps the current folder, which may hold anything, off the window's import path.
    return subprocess.run([sys.executable, "-P", "-m", "phosa_gui.judging"], input=pickle.dumps(study)).returncode == 0


def _print_table(first: str, rows: Mapping[str, "Row"]) -> None:
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    def cell(found: "Preference | None") -> str:
        if found is None:
            return "-"
        return f"{100 * found.share:.0f}\n{100 * found.low:.0f}-{100 * found.high:.0f}\nn={found.photos}"

    names = sorted({name for row in rows.values() for name in row.by_category})
    columns = [(name, [row.by_category.get(name) for row in rows.values()]) for name in names]
    columns += [("Avg.", [row.average for row in rows.values()]), ("All", [row.overall for row in rows.values()])]
    for start in range(0, len(columns), _COLUMNS):
        block = columns[start : start + _COLUMNS]
        headers = (Column(Text(one_line(name).replace(" ", "\n")), justify="right") for name, _ in block)
        made = Table(Column(Text(f"{one_line(first)} vs.")), *headers, box=box.SIMPLE_HEAD, show_lines=True)
        made.padding = (0, 1, 0, 0)
        for place, title in enumerate(rows):
            made.add_row(Text(one_line(title)), *(cell(values[place]) for _, values in block))
        # At its own width, since a narrow terminal would otherwise cut figures short.
        made.width = stdout.measure(made, options=stdout.options.update_width(10_000)).maximum
        stdout.print(made, crop=False)
    say(f"Percent of photos where {first} was preferred, equal counting half; its 95% interval; photos judged.")
    say("Avg. weighs each category the same, and All each photo.")

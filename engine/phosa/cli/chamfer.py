"""`phosa evaluate synthetic` and `phosa evaluate meshes`: aligned chamfer distances to a 3D truth."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, get_args

from rich.table import Table
from rich.text import Text
from typer import Argument, Exit, Option

from phosa.cli import options
from phosa.cli.console import complain, counted, note, one_line, plain_table, say, stdout
from phosa.cli.progress import fraction_bar
from phosa.model.errors import PhosaError
from phosa.model.recipe import Recipe
from phosa.model.settings import RecipeName, Settings

if TYPE_CHECKING:
    from phosa.evaluation.chamfer import Summary

_FIGURES_FILE: Final = "figures.json"
_UNITS: Final = "Chamfer distances in cm after one alignment, both directions summed"


def synthetic(
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the figures and the sheets of worst cases go.")],
    recipe: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Only this recipe; repeat for more. One of {', '.join(get_args(RecipeName))}."),
    ] = None,
    scenes: Annotated[int, Option(metavar="N", min=1, max=2000, help="Each 40 are an even mix.")] = 200,
    tuning: Annotated[bool, Option("--tuning", help="The scenes for tuning, not those for reporting.")] = False,
    each_term: Annotated[
        bool, Option("--each-term", help="Also run the first recipe once without each of its terms.")
    ] = False,
    without: options.Without = None,
    weight: options.Weight = None,
    seed: options.Seed = 0,
) -> None:
    """Fit generated scenes whose truth is known. It needs no data and no download."""
    weights = tuple(map(options.term_and_factor, weight or ()))
    names: list = recipe or list(get_args(RecipeName))
    recipes = {name: Settings(name, tuple(without or ()), seed, "cpu", weights=weights) for name in names}
    first = recipes[names[0]]
    terms = [term for term in Recipe.chosen_by(first).weights if each_term and term != "pins"]  # no scene has pins
    ablations = {f"without {term}": replace(first, without=(*first.without, term)) for term in terms}

    from phosa.evaluation.benchmark import encode_figures, run_benchmark, summaries
    from phosa.evaluation.worst_cases import draw_worst
    from phosa.formats.png import png_bytes
    from phosa.library.atomic import write_atomically, writing
    from phosa.library.library import Library

    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    runs = recipes | ablations
    with fraction_bar(f"Fitting {counted(scenes, 'scene')}, {counted(len(runs), 'way')}") as progress:
        scored = run_benchmark("tuning" if tuning else "report", scenes, runs, Library(), progress)
    write_atomically(out / _FIGURES_FILE, encode_figures(runs, scored))
    for name in recipes:
        write_atomically(out / f"worst-{name}.png", png_bytes(draw_worst(scored[name])))
    figures = {name: summaries(each) for name, each in scored.items()}
    stdout.print(_by_recipe({name: figures[name] for name in recipes}), soft_wrap=False)
    if ablations:
        stdout.print("", _listed({name: figures[name]["all"] for name in (names[0], *ablations)}), soft_wrap=False)
    say(f"{_UNITS}: person / object.")
    for name in recipes:
        if missing := figures[name]["all"].missing:
            note(f"With {name}, {counted(missing, 'scene')} lacked the person or the object, and counted as 100 cm.")
    say(f"Wrote {_FIGURES_FILE} and {counted(len(recipes), 'sheet')} of worst cases in {out}.")


def meshes(
    results: Annotated[Path, Argument(metavar="RESULTS", readable=False, help="The --out of phosa reconstruct.")],
    truth: Annotated[
        Path, Argument(metavar="TRUTH", readable=False, help="A folder for each photo: person.ply and CATEGORY.ply.")
    ],
    out: Annotated[
        Path | None, Option("--out", metavar="FILE.json", help="Also write the figures, with each photo's.")
    ] = None,
) -> None:
    """Score results against true meshes, as BEHAVE's and InterCap's figures do."""
    from phosa.evaluation.meshes import encode_figures, list_truth, score_meshes, summaries
    from phosa.library.atomic import write_atomically

    if not results.is_dir():
        raise PhosaError(f"There is no folder {results}. Give the --out of phosa reconstruct.")
    photos, scored = list_truth(truth), []
    with fraction_bar(f"Scoring {counted(len(photos), 'photo')}") as progress:
        for files in photos:
            scored.append(score_meshes(files, results))
            progress(len(scored) / len(photos))
    for each in scored:
        if each.problem:
            note(f"{each.name} counts as 100 cm. {each.problem}")
    stdout.print(_listed(summaries(scored)), soft_wrap=False)
    say(f"{_UNITS}.")
    if out:
        write_atomically(out, encode_figures(scored))
        say(f"Wrote {out}.")
    if all(each.problem for each in scored):
        complain("No photo was scored. Name the folders of TRUTH as the results are, and objects by category.")
        raise Exit(1)


def _by_recipe(figures: Mapping[str, Mapping[str, "Summary"]]) -> Table:
    table = plain_table("scenes", *figures)
    for group, summary in next(iter(figures.values())).items():
        cells = (f"{each[group].person_cm:.1f} / {each[group].object_cm:4.1f}" for each in figures.values())
        table.add_row(group, str(summary.count), *cells, style="bold" if group == "all" else None)
    return table


def _listed(rows: Mapping[str, "Summary"]) -> Table:
    table = plain_table("scenes", "missing", "person", "object", "its median")
    for place, (name, row) in enumerate(rows.items()):
        object_cm = f"{row.object_cm:.1f} ± {row.object_standard_error_cm:.1f}"
        cells = str(row.count), str(row.missing), f"{row.person_cm:.1f}", object_cm, f"{row.median_object_cm:.1f}"
        table.add_row(Text(one_line(name)), *cells, style=None if place else "bold")
    return table
